#pragma once

#include "minifier/node_set.h"
#include "minifier/result.h"
#include "minifier/signature.h"

namespace fxsleuth::minifier {

/// The failures met on the way, each with the smallest candidate that showed it.
class OtherFailures {
public:
    /// The signer must outlive it.
    explicit OtherFailures(const Signer& signer) : m_signer(signer) {}

    void note(const Failure& failure, const NodeSet& nodes);
    /// Null unless a candidate among `nodes` has failed like this.
    const NodeSet* findWithin(const Failure& failure, const NodeSet& nodes) const;
    /// Leaves it out of the list from now on.
    void markPursued(const Failure& failure);
    std::vector<OtherFailure> list() const;

private:
    struct Entry {
        Signature signature;
        Failure failure;
        NodeSet nodes;
    };

    const Signer& m_signer;
    std::vector<Entry> m_entries;
    std::vector<Signature> m_pursued;
};

} // namespace fxsleuth::minifier
