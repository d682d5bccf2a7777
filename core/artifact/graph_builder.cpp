#include "core/artifact/graph_builder.h"

#include "core/graph/print.h"
#include "core/support/error.h"
#include "core/support/text.h"

#include <algorithm>
#include <utility>

namespace fxsleuth::artifact {
namespace {

constexpr size_t kMaxNameLength = 40;
constexpr size_t kMaxTargetLength = 80;
/// Of one fact of one node, which may have any number of operands.
constexpr size_t kMaxFactLength = 4096;

std::string stemOf(std::string_view name, std::string_view fallback) {
    if (name.empty() || name.size() > kMaxNameLength)
        return std::string(fallback);
    std::string stem;
    const auto isLower = [&](size_t at) { return at < name.size() && name[at] >= 'a' && name[at] <= 'z'; };
    for (size_t i = 0; i < name.size(); ++i) {
        const bool isUpper = name[i] >= 'A' && name[i] <= 'Z';
        if (isUpper && i > 0 && isLower(i - 1) && isLower(i + 1))
            stem += '_';
        if (isUpper)
            stem += static_cast<char>(name[i] - 'A' + 'a');
        else
            stem += isLower(i) || (name[i] >= '0' && name[i] <= '9') ? name[i] : '_';
    }
    return stem;
}

/// The end of a long name tells more than its start.
std::string shortened(const std::string& name) {
    if (name.size() <= kMaxTargetLength)
        return name;
    size_t start = name.size() - kMaxTargetLength;
    while (start < name.size() && (static_cast<unsigned char>(name[start]) & 0xC0) == 0x80)
        ++start;
    return "..." + name.substr(start);
}

} // namespace

ValueType tensorType(const std::string& elementName, const Shape& shape) {
    if (std::ranges::any_of(shape, [](int64_t size) { return size < kUnknownSize; }))
        throw Error("a tensor has the shape {}", formatShape(shape));
    Shape known = shape;
    std::erase(known, kUnknownSize);
    elementCount(known);
    if (const std::optional<DType> dtype = dtypeNamed(elementName))
        return ValueType::tensor(*dtype, shape);
    return {.kind = ValueType::Kind::Object, .objectClass = elementName + formatShape(shape)};
}

Tensor storedTensor(const ValueType& type, const Buffer& data) {
    if (std::cmp_greater(elementCount(type.shape), data.size() / sizeOf(type.dtype)))
        throw Error("a weight of type {} has only {}", formatType(type), countOf(data.size(), "byte"));
    return {type.dtype, type.shape, type.strides.empty() ? contiguousStrides(type.shape) : type.strides, 0,
            data.slice(0, elementCount(type.shape) * sizeOf(type.dtype))};
}

GraphBuilder::GraphBuilder(SlotReader readSlot, std::string caller)
    : m_readSlot(std::move(readSlot)), m_caller(std::move(caller)) {}

const Slot& GraphBuilder::slot(int64_t index) {
    auto found = m_slots.find(index);
    if (found == m_slots.end())
        found = m_slots.emplace(index, m_readSlot(index)).first;
    return found->second;
}

std::string GraphBuilder::define(int64_t index, const std::string& stem) {
    std::string name = m_names.fresh(stem);
    // Read anew, so that each copy of a type counts towards the reader's budget.
    m_graph.types[name] = isDefined(index) ? m_readSlot(index).type : slot(index).type;
    m_values[index] = name;
    m_definitions.emplace_back(name, index);
    return name;
}

void GraphBuilder::addInput(int64_t index, const std::string& name) {
    m_graph.inputs.push_back(
        {.name = define(index, stemOf(name.empty() ? slot(index).name : name, "input"))});
}

void GraphBuilder::addOutput(Argument value) {
    m_graph.outputs.push_back({.value = std::move(value)});
}

void GraphBuilder::beginNode(size_t index) {
    m_position = fmt::format("{}{}{}", m_caller, m_caller.empty() ? "" : "/", index);
    m_metadata = {{std::string(kPositionKey), m_position}};
}

void GraphBuilder::addFact(const std::string& key, const std::string& text) {
    std::string& lines = m_metadata[key];
    if (lines.size() < kMaxFactLength)
        lines += (lines.empty() ? "" : "\n") + text;
}

void GraphBuilder::noteFacts(int64_t index) {
    for (const auto& [key, text] : slot(index).facts)
        addFact(key, fmt::format("%{}: {}", m_values.at(index), text));
}

Argument GraphBuilder::read(int64_t index) {
    if (!isDefined(index)) {
        const Slot& weight = slot(index);
        const bool isConstant = weight.isStored && !weight.isState;
        const std::string name = define(index, fmt::format("{}_{}", isConstant ? "const" : "state", index));
        m_weights.push_back({.kind = isConstant ? InputKind::Constant : InputKind::Buffer,
                             .name = name,
                             .target = weight.name.empty() ? name : shortened(weight.name)});
        if (weight.data)
            m_graph.weights[name] = *weight.data;
        if (!weight.isStored && !weight.isState)
            m_unsetValues.push_back(name);
    }
    noteFacts(index);
    return ValueRef{m_values.at(index)};
}

void GraphBuilder::endNode(std::string op, std::vector<NamedArgument> arguments,
                           const std::vector<int64_t>& results) {
    const std::string stem = stemOf(shortOperatorName(op), "node");
    Node node{.op = std::move(op), .arguments = std::move(arguments)};
    const bool isNamedAfterResult = results.size() == 1 && results[0] != -1;
    if (!isNamedAfterResult)
        node.name = m_names.fresh(stem);
    for (const int64_t index : results) {
        if (index == -1) {
            node.results.emplace_back();
            continue;
        }
        node.results.push_back(define(
            index, isNamedAfterResult ? stem : fmt::format("{}_out{}", node.name, node.results.size())));
        noteFacts(index);
        if (const std::string& original = slot(index).name; !original.empty())
            addFact(std::string(kTensorNameKey), original);
    }
    if (isNamedAfterResult)
        node.name = node.results[0];
    node.metadata = std::make_shared<const Metadata>(std::exchange(m_metadata, {}));
    m_graph.nodes.push_back(std::move(node));
}

std::vector<std::string> GraphBuilder::linesAbout(const std::string& key) const {
    std::vector<std::string> lines;
    for (const auto& [name, index] : m_definitions) {
        const Metadata& facts = m_slots.at(index).facts;
        if (const auto found = facts.find(key); found != facts.end())
            lines.push_back(fmt::format("%{}: {}", name, found->second));
    }
    return lines;
}

Graph GraphBuilder::finish() {
    m_graph.inputs.insert(m_graph.inputs.begin(), m_weights.begin(), m_weights.end());
    return std::move(m_graph);
}

} // namespace fxsleuth::artifact
