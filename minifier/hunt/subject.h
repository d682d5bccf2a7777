#pragma once

#include "core/reference/reference.h"
#include "minifier/cut/cut.h"
#include "minifier/search/space.h"
#include "minifier/trials/candidate.h"

namespace fxsleuth::minifier {

/// The model under hunt. Its nodes are numbered in one row, method after method.
class Subject {
public:
    /// Candidates are written for `release`. The reference must outlive it, and it its candidates.
    Subject(const Model& model, Reference& reference, TorchRelease release, Limits limits);

    const SearchSpace& space() const { return m_space; }
    TorchRelease release() const { return m_release; }
    /// For the runs of the reference that are still to come.
    void setLimits(Limits limits) { m_limits = std::move(limits); }
    const Node& node(size_t position) const;
    std::vector<std::string> namesOf(const NodeSet& nodes) const;
    std::vector<std::string> operatorsOf(const NodeSet& nodes) const;
    /// Those with these names among the first method of `nodes`, which is the only one that can be blamed.
    NodeSet find(const std::vector<std::string>& names, const NodeSet& nodes) const;

    /// The first cut of a method has the reference record it, which may throw ReferenceError.
    Candidate candidate(const NodeSet& nodes);
    /// Those of the nodes recorded so far whose results had to be made up.
    NodeSet seededNodes() const;

private:
    struct Method {
        Model model;
        NodeSet nodes;
        std::unique_ptr<Recording> recording;
        std::unique_ptr<Cutter> cutter;
    };

    Model cut(const NodeSet& nodes);
    Model cut(Method& method, NodeSet nodes);

    std::vector<Method> m_methods;
    SearchSpace m_space;
    Reference& m_reference;
    TorchRelease m_release;
    Limits m_limits;
};

} // namespace fxsleuth::minifier
