#pragma once

#include "minifier/hunt.h"

/// Hunts for faults that a test plants in a converter of its own.
namespace fxsleuth::test {

/// It may be called from several threads at once.
using Fault = std::function<std::optional<Failure>(const Graph&)>;

inline const Failure kRejected{.stage = "lower", .message = "rejected"};

/// Fails if all these nodes are there.
Fault faultAt(const std::vector<std::string>& names, const Failure& failure = kRejected);
/// Fails as the first of them does.
Fault firstOf(const std::vector<Fault>& faults);

/// neg, neg_1, ... neg_19.
Model chain();

/// Settings that look only for nodes, one trial at a time.
minifier::HuntSettings nodesOnly();

minifier::HuntResult huntWith(const Fault& fault, const minifier::HuntSettings& settings,
                              const Model& model = chain(), const minifier::HuntObserver& observer = {},
                              const std::stop_token& stop = {});

} // namespace fxsleuth::test
