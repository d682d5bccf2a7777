#include "minifier/cut/tensor_bindings.h"

#include "core/graph/operator_families.h"

#include <algorithm>

namespace fxsleuth::minifier {

TensorBindings::TensorBindings(const Graph& graph, const GraphIndex& index, const Recording& recording,
                               const ValueRoles& roles, NamePool& names)
    : m_index(index), m_recording(recording), m_roles(roles), m_names(names) {
    for (const Input& input : graph.inputs)
        m_attributes.reserve(input.target.substr(0, input.target.find('.')));
}

std::string TensorBindings::bind(const std::string& value, size_t position) {
    const size_t version = m_recording.versionAt(storageOf(value), position);
    const auto bound = m_bindings.find(value);
    if (bound != m_bindings.end() && m_copies[bound->second.copy].version == version)
        return bound->second.name;

    const Input* original = m_index.findInput(value);
    const bool isNewWeight = original != nullptr && original->isWeight() && bound == m_bindings.end();
    const auto tied = isNewWeight ? findTiedCopy(*original, version) : std::nullopt;
    Entry entry{.value = value,
                .position = tied ? 0 : position,
                .copy = tied ? *tied : addCopy(value, position),
                .isOriginal = tied || (original != nullptr && version == 0)};
    m_copies[entry.copy].isTied = tied.has_value();
    if (entry.isOriginal) {
        entry.input = *original;
    } else {
        const bool isNameTaken = original != nullptr || bound != m_bindings.end();
        entry.input.name = isNameTaken ? m_names.fresh(value) : value;
        if (m_roles.isConstant(value, position)) {
            entry.input.kind = InputKind::Constant;
            entry.input.target = m_attributes.fresh("cut_" + entry.input.name);
        }
    }
    m_entries.push_back(entry);
    m_bindings[value] = {.name = entry.input.name, .copy = entry.copy};
    return entry.input.name;
}

void TensorBindings::addNode(const Node& node, size_t position) {
    for (const std::string& operand : node.operands()) {
        if (readsWholeStorage(node) && m_roles.isTensor(operand))
            m_copies[m_bindings.at(operand).copy].isAddressed = true;
    }
    for (const size_t storage : m_recording.writes.at(position)) {
        for (const std::string& operand : operandsAliasing(node, storage)) {
            StorageCopy& copy = m_copies[m_bindings.at(operand).copy];
            copy.version = m_recording.versionAt(storage, position + 1);
            copy.isWritten = true;
        }
    }
    for (const std::string& result : node.results) {
        if (!m_roles.isTensor(result))
            continue;
        const std::vector<std::string> bases = operandsAliasing(node, storageOf(result));
        const size_t copy = bases.empty() ? addCopy(result, position + 1) : m_bindings.at(bases[0]).copy;
        m_bindings[result] = {.name = result, .copy = copy};
        m_resultCopies[result] = copy;
    }
}

bool TensorBindings::hasInput(const Input* input) const {
    return input != nullptr && std::ranges::any_of(m_entries, [&](const Entry& entry) {
               return entry.input.name == input->name;
           });
}

size_t TensorBindings::addCopy(const std::string& value, size_t position) {
    const size_t storage = storageOf(value);
    m_copies.push_back({.storage = storage, .version = m_recording.versionAt(storage, position)});
    return m_copies.size() - 1;
}

std::optional<size_t> TensorBindings::findTiedCopy(const Input& weight, size_t version) const {
    // A file has two folders of weights, which share no storage.
    const auto isState = [](const Input& input) {
        return input.kind != InputKind::Constant && input.isPersistent;
    };
    for (const Entry& entry : m_entries) {
        const StorageCopy& copy = m_copies[entry.copy];
        if (entry.isOriginal && entry.input.isWeight() && isState(entry.input) == isState(weight) &&
            copy.storage == storageOf(weight.name) && copy.version == version)
            return entry.copy;
    }
    return std::nullopt;
}

std::vector<std::string> TensorBindings::operandsAliasing(const Node& node, size_t storage) const {
    std::vector<std::string> found;
    const auto collect = [&](const std::string& value) {
        if (m_roles.isTensor(value) && storageOf(value) == storage)
            found.push_back(value);
    };
    if (const Argument* out = node.findArgument("out"))
        out->forEachValue(collect);
    for (const NamedArgument& argument : node.arguments) {
        // An operator aliases its first such argument; the body of a region may use any.
        if (found.empty() || argument.name.empty())
            argument.value.forEachValue(collect);
    }
    return found;
}

Datum TensorBindings::valueIn(const std::string& value, size_t copyIndex) const {
    const StorageCopy& copy = m_copies[copyIndex];
    return m_recording.valueAt(value, m_recording.storages[copy.storage][copy.version].since);
}

} // namespace fxsleuth::minifier
