#pragma once

#include "core/graph/graph_index.h"
#include "core/graph/name_pool.h"
#include "minifier/cut/value_roles.h"

namespace fxsleuth::minifier {

/// Which tensor of a candidate stands for each tensor of the whole program, as the kept nodes are walked in
/// order. A storage of the whole run may exist several times in the candidate, since each cut input brings
/// its own, and each of these copies sees only the writes that go through its own views.
class TensorBindings {
public:
    struct StorageCopy {
        size_t storage = 0;
        size_t version = 0; ///< Of the recording, which this copy holds at this point of the walk.
        bool isWritten = false;
        bool isAddressed = false;
        bool isTied = false; ///< Several weights view it.
    };
    /// A tensor that the candidate must be given.
    struct Entry {
        Input input;
        std::string value; ///< In the whole program.
        size_t position = 0;
        size_t copy = 0;
        bool isOriginal = false;
    };

    /// All but `names`, which are the candidate's, describe the whole program. All must outlive it.
    TensorBindings(const Graph& graph, const GraphIndex& index, const Recording& recording,
                   const ValueRoles& roles, NamePool& names);

    /// The name of the tensor as the node at `position` read it: one that the candidate has, or else a new
    /// input.
    std::string bind(const std::string& value, size_t position);
    /// Follows the writes and the results of a kept node whose operands have been bound.
    void addNode(const Node& node, size_t position);

    const std::vector<Entry>& entries() const { return m_entries; }
    const StorageCopy& copyOf(const Entry& entry) const { return m_copies[entry.copy]; }
    bool hasInput(const Input* input) const;
    bool hasResult(const std::string& value) const { return m_resultCopies.contains(value); }

    // The value as the candidate leaves it, which is without the writes that it dropped.
    Datum finalValue(const std::string& result) const { return valueIn(result, m_resultCopies.at(result)); }
    Datum finalValue(const Entry& entry) const { return valueIn(entry.value, entry.copy); }

private:
    struct Binding {
        std::string name; ///< In the candidate.
        size_t copy = 0;
    };

    size_t storageOf(const std::string& value) const { return m_recording.tensors.at(value).storage; }
    size_t addCopy(const std::string& value, size_t position);
    /// The copy that another weight has brought in, if it holds that version.
    std::optional<size_t> findTiedCopy(const Input& weight, size_t version) const;
    /// The operands through which a node writes to a storage or makes a view of it.
    std::vector<std::string> operandsAliasing(const Node& node, size_t storage) const;
    Datum valueIn(const std::string& value, size_t copyIndex) const;

    const GraphIndex& m_index;
    const Recording& m_recording;
    const ValueRoles& m_roles;
    NamePool& m_names;
    NamePool m_attributes;

    std::vector<StorageCopy> m_copies;
    /// The latest tensor that stands for each value of the whole program.
    std::unordered_map<std::string, Binding> m_bindings;
    std::unordered_map<std::string, size_t> m_resultCopies;
    std::vector<Entry> m_entries;
};

} // namespace fxsleuth::minifier
