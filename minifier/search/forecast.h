#pragma once

#include "minifier/search/search.h"

#include <map>

namespace fxsleuth::minifier {

/// Whether each set of nodes failed the same way.
using Answers = std::map<PackedNodes, bool>;

/// Up to `count` sets that a search with these answers so far may ask about after `pending`, the soonest
/// first. Trying them early changes no question, so the result does not depend on how many run at once.
std::vector<NodeSet> forecastQuestions(const SearchSpace& space, const SearchPlan& plan,
                                       const Answers& answers, const NodeSet& pending, size_t count);

} // namespace fxsleuth::minifier
