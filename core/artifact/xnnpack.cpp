#include "core/artifact/pte_data.h"
#include "core/support/error.h"

#include <algorithm>

namespace fxsleuth::artifact {
namespace {

constexpr int64_t kNoValue = 0xFFFFFFFF;
constexpr std::string_view kConcatenate = "Concatenate";

struct Value {
    Record tensor;
    Record quantisation;
};

/// How the elements of a quantised type are stored, where that is one whole integer each.
std::string storedName(const std::string& name) {
    static const std::map<std::string, std::string> kStored{{"qint8", "int8"},   {"qcint8", "int8"},
                                                            {"qdint8", "int8"},  {"quint8", "uint8"},
                                                            {"qint32", "int32"}, {"qcint32", "int32"}};
    const auto found = kStored.find(name);
    return found != kStored.end() ? found->second : name;
}

class XnnpackReader {
public:
    XnnpackReader(Reading& reading, PteData& data, const Buffer& graph, Buffer constants)
        : m_reading(reading), m_data(data), m_constants(std::move(constants)),
          m_file(verify(graph, SchemaName::Xnnpack, reading.budget)), m_graph(Record::rootOf(m_file)) {
        for (const Record& value : m_graph.children("values").all()) {
            const Record content = value.child("content");
            const Value found = value.kindOf("content") == "QuantisedTensor"
                                    ? Value{content.child("tensor"), content.child("quantisation")}
                                    : Value{content, value.none()};
            m_values.emplace(found.tensor.integer("id"), found);
        }
    }

    Graph read(const std::string& label, const std::string& position) {
        GraphBuilder builder([&](int64_t id) { return readTensor(valueOf(id)); }, position);
        for (const int64_t id : inOrderOfArguments("inputs"))
            builder.addInput(id, "");
        size_t index = 0;
        for (const Record& node : m_graph.children("nodes").all()) {
            builder.beginNode(index++);
            readNode(node, builder);
        }
        for (const int64_t id : inOrderOfArguments("outputs"))
            builder.addOutput(builder.read(id));
        return m_reading.finish(builder, label);
    }

private:
    const Value& valueOf(int64_t id) const {
        const auto found = m_values.find(id);
        if (found == m_values.end())
            throw Error("an XNNPACK delegate refers to value {}, which it does not have", id);
        return found->second;
    }

    std::vector<int64_t> inOrderOfArguments(const char* side) const {
        std::vector<int64_t> ids = m_graph.integers(side);
        std::ranges::sort(ids, {},
                          [&](int64_t id) { return std::pair(valueOf(id).tensor.integer("argument"), id); });
        ids.erase(std::ranges::unique(ids).begin(), ids.end());
        return ids;
    }

    std::optional<Buffer> constant(int64_t index) const {
        if (const Records constants = m_graph.children("inline_constants"); constants.size() > 0)
            return constants.at(index).bytes("data");
        const Record entry = m_graph.children("constants").at(index);
        if (const std::string key = entry.text("key"); !key.empty())
            return m_data.named(key);
        return m_constants.slice(entry.integer("offset"), entry.integer("size"));
    }

    Slot readTensor(const Value& value) const {
        const std::string name = elementName(value.tensor, "element_type");
        const int64_t data = value.tensor.integer("data");
        Slot slot{.type = tensorType(storedName(name), value.tensor.integers("shape")),
                  .isStored = data != 0};
        if (value.quantisation)
            slot.facts[kQuantisationKey] = name + ", " + describe({value.quantisation});
        const std::optional<Buffer> bytes = data != 0 ? constant(data) : std::nullopt;
        if (bytes && slot.type.isTensor())
            slot.data = storedTensor(slot.type, *bytes);
        return slot;
    }

    static void readNode(const Record& node, GraphBuilder& builder) {
        const std::string kind = node.kindOf("operation");
        const size_t maxOperands = kind.starts_with(kConcatenate) ? kind.back() - '0' : SIZE_MAX;
        std::vector<NamedArgument> arguments;
        std::vector<NamedArgument> options;
        std::vector<int64_t> results;
        const Record bounds = node.child("bounds");
        for (const Record& table : {node.child("operation"), bounds ? bounds : node.none()}) {
            for (FieldValue& field : table.values()) {
                if (field.isMarked("result")) {
                    results.push_back(field.argument.value.toInt());
                } else if (!field.isMarked("operand")) {
                    options.push_back(std::move(field.argument));
                } else if (arguments.size() < maxOperands) {
                    const int64_t id = field.argument.value.toInt();
                    arguments.push_back({"", id == kNoValue ? Argument() : builder.read(id)});
                }
            }
        }
        std::ranges::move(options, std::back_inserter(arguments));
        builder.addFact("debug_handle", std::to_string(node.integer("debug_handle")));
        builder.endNode(kind.empty() ? fmt::format("xnn.Operator{}", node.integer("operation_type"))
                                     : "xnn." + kind,
                        std::move(arguments), results);
    }

    Reading& m_reading;
    PteData& m_data;
    Buffer m_constants;
    Flatbuffer m_file;
    Record m_graph;
    std::map<int64_t, Value> m_values;
};

} // namespace

std::optional<Graph> readXnnpack(Reading& reading, PteData& data, const Buffer& blob,
                                 const std::string& label, const std::string& position) {
    Buffer graph = blob;
    Buffer constants;
    if (identifierOf(blob) == "XH00") {
        graph = blob.slice(readInteger(blob, 10, 4), readInteger(blob, 14, 4));
        constants = blob.slice(readInteger(blob, 18, 4), readInteger(blob, 22, 8));
    }
    if (identifierOf(graph) != "XN00" && identifierOf(graph) != "XN01")
        return std::nullopt;
    // Each call verifies its blob anew.
    reading.budget.spendBytes(graph.size());
    return XnnpackReader(reading, data, graph, constants).read(label, position);
}

} // namespace fxsleuth::artifact
