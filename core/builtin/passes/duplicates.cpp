#include "core/builtin/passes/duplicates.h"

#include "core/builtin/rules.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

/// Each rule makes its own scalars and shapes, so constants this small go by their content.
constexpr int64_t kMostElements = 16;

/// Spells a node out, so that equal texts mean equal results.
class Key {
public:
    explicit Key(const Graph& graph) : m_graph(graph) {}

    std::string text() && { return std::move(m_text); }

    void addText(std::string_view text) {
        addBits(text.size());
        m_text += text;
    }

    /// Each of these two returns false for what cannot be compared.
    bool addArgument(const Argument& argument) {
        addBits(static_cast<uint8_t>(argument.variant().index()));
        return std::visit([&](const auto& content) { return addContent(content); }, argument.variant());
    }

    bool addType(const ValueType& type) {
        addBits(type.dtype);
        addBits(type.shape.size());
        for (const int64_t size : type.shape)
            addBits(size);
        // A size that depends on the data has a symbol of its own, which later nodes refer to.
        for (size_t axis = 0; type.symbolic && axis < type.symbolic->sizes.size(); ++axis)
            addText(type.symbolic->sizes[axis]);
        return type.isTensor() && type.quantisation == nullptr;
    }

private:
    template <typename T>
    void addBits(const T& value) {
        m_text.append(reinterpret_cast<const char*>(&value), sizeof(value));
    }

    template <typename T>
    bool addContent(const T& content) {
        if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
            addBits(content);
            return true;
        }
        return std::same_as<T, std::monostate> || std::same_as<T, Device>;
    }

    bool addContent(const std::string& text) {
        addText(text);
        return true;
    }

    bool addContent(const ArgumentList& list) {
        addBits(list.size());
        return std::ranges::all_of(list, [&](const Argument& item) { return addArgument(item); });
    }

    bool addContent(const ValueRef& value) {
        const Tensor* data = m_graph.findWeight(value.name);
        if (data != nullptr && data->count() <= kMostElements) {
            addText("");
            addText(data->contiguous().storage().text());
            return addType(m_graph.typeOf(value.name));
        }
        // One size may be computed under several names.
        const ValueType& type = m_graph.typeOf(value.name);
        const bool isSize =
            type.kind == ValueType::Kind::Int && type.symbolic && !type.symbolic->value.empty();
        addText(isSize ? "=" + type.symbolic->value : value.name);
        return true;
    }

    const Graph& m_graph;
    std::string m_text;
};

bool isPure(const Node& node) {
    if (node.op.starts_with("tfl."))
        return findKernel(shortOperatorName(node.op)) != nullptr;
    return findLowering(node.op) != nullptr;
}

} // namespace

std::optional<std::string> DuplicateFinder::findOrAdd(const Graph& graph, const Node& node) {
    Key key(graph);
    key.addText(node.op);
    const auto addNamed = [&](const NamedArgument& argument) {
        key.addText(argument.name);
        return key.addArgument(argument.value);
    };
    if (!isPure(node) || !key.addType(graph.typeOf(node.results.front())) ||
        !std::ranges::all_of(node.arguments, addNamed))
        return std::nullopt;
    const auto [entry, isNew] = m_results.try_emplace(std::move(key).text(), node.results.front());
    return isNew ? std::nullopt : std::optional(entry->second);
}

} // namespace fxsleuth::builtin
