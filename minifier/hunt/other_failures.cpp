#include "minifier/hunt/other_failures.h"

#include <algorithm>

namespace fxsleuth::minifier {

void OtherFailures::note(const Failure& failure, const NodeSet& nodes) {
    Entry entry{.signature = m_signer.sign(failure), .failure = failure, .nodes = nodes};
    const auto known = std::ranges::find(m_entries, entry.signature, &Entry::signature);
    if (known == m_entries.end())
        m_entries.push_back(std::move(entry));
    else if (nodes.size() < known->nodes.size())
        *known = std::move(entry);
}

const NodeSet* OtherFailures::findWithin(const Failure& failure, const NodeSet& nodes) const {
    const auto known = std::ranges::find(m_entries, m_signer.sign(failure), &Entry::signature);
    return known != m_entries.end() && std::ranges::includes(nodes, known->nodes) ? &known->nodes : nullptr;
}

void OtherFailures::markPursued(const Failure& failure) {
    m_pursued.push_back(m_signer.sign(failure));
}

std::vector<OtherFailure> OtherFailures::list() const {
    std::vector<OtherFailure> failures;
    for (const Entry& entry : m_entries) {
        if (std::ranges::find(m_pursued, entry.signature) == m_pursued.end())
            failures.push_back({.failure = entry.failure, .candidateSize = entry.nodes.size()});
    }
    return failures;
}

} // namespace fxsleuth::minifier
