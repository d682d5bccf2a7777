#include "core/builtin/file/writer.h"

#include "core/builtin/builder.h"
#include "core/support/files.h"
#include "tflite_bfbs_generated.h"
#include "tflite_generated.h"

#include <flatbuffers/reflection_generated.h>

#include <algorithm>
#include <array>

namespace fxsleuth::builtin {
namespace {

using flatbuffers::Offset;

constexpr uint32_t kFormatVersion = 3;
constexpr size_t kWeightAlignment = 64;

/// Where the data of a weight starts, if the file so far has `size` bytes. Its length goes just before.
size_t weightPosition(size_t size) {
    return (size + sizeof(uint32_t) + kWeightAlignment - 1) / kWeightAlignment * kWeightAlignment;
}

tflite::TensorType fileType(DType dtype) {
    switch (dtype) {
    case DType::Bool: return tflite::TensorType::BOOL;
    case DType::UInt8: return tflite::TensorType::UINT8;
    case DType::Int8: return tflite::TensorType::INT8;
    case DType::Int16: return tflite::TensorType::INT16;
    case DType::Int32: return tflite::TensorType::INT32;
    case DType::Int64: return tflite::TensorType::INT64;
    case DType::Float16: return tflite::TensorType::FLOAT16;
    case DType::Float32: return tflite::TensorType::FLOAT32;
    case DType::Float64: return tflite::TensorType::FLOAT64;
    case DType::Complex64: return tflite::TensorType::COMPLEX64;
    default: throw Error("the artifact cannot hold a tensor of type {}", nameOf(dtype));
    }
}

// Operators and their options are looked up by name in the compiled schema, so a new one needs no code here.
const reflection::Schema& schema() {
    return *reflection::GetSchema(tflite::ModelBinarySchema::data());
}

const reflection::EnumVal& enumerator(const reflection::Enum& type, std::string_view name) {
    for (const reflection::EnumVal* value : *type.values()) {
        if (value->name()->string_view() == name)
            return *value;
    }
    throw Error("the schema has no {} in {}", name, type.name()->string_view());
}

const reflection::EnumVal& enumerator(const char* type, std::string_view name) {
    return enumerator(*schema().enums()->LookupByKey(fmt::format("fxsleuth.tflite.{}", type).c_str()), name);
}

std::optional<std::string> attribute(const reflection::EnumVal& value, const char* key) {
    const auto* found = value.attributes() != nullptr ? value.attributes()->LookupByKey(key) : nullptr;
    return found != nullptr ? std::optional(found->value()->str()) : std::nullopt;
}

class ModelBuilder {
public:
    ModelBuilder(const Graph& graph, const std::vector<std::string>& outputNames) : m_graph(graph) {
        // The signature has first choice of names.
        for (const Input* input : graph.userInputs())
            m_inputs.push_back(addTensor(input->name, input->name));
        for (size_t i = 0; i < graph.outputs.size(); ++i)
            m_outputs.push_back(addTensor(graph.outputs[i].value.toValueName(), outputNames.at(i)));
    }

    TfliteFile build() {
        std::vector<Offset<tflite::Operator>> operators;
        operators.reserve(m_graph.nodes.size());
        for (const Node& node : m_graph.nodes)
            operators.push_back(addOperator(node));
        const std::vector subgraphs{
            tflite::CreateSubGraphDirect(m_builder, &m_tensors, &m_inputs, &m_outputs, &operators, "main")};
        const auto inputs = namedTensors(m_inputs);
        const auto outputs = namedTensors(m_outputs);
        const std::vector signatures{
            tflite::CreateSignatureDefDirect(m_builder, &inputs, &outputs, "serving_default")};

        std::vector buffers{tflite::CreateBuffer(m_builder)};
        const auto placeholder = m_builder.CreateVector(std::vector<uint8_t>());
        for (size_t i = 0; i < m_weights.size(); ++i)
            buffers.push_back(tflite::CreateBuffer(m_builder, placeholder));
        tflite::FinishModelBuffer(m_builder,
                                  tflite::CreateModelDirect(m_builder, kFormatVersion, &m_codes, &subgraphs,
                                                            "fxsleuth", &buffers, nullptr, &signatures));
        pointBuffersPastEnd();
        return {Buffer::copyOf(std::as_bytes(std::span(m_builder.GetBufferPointer(), m_builder.GetSize()))),
                std::move(m_weights)};
    }

private:
    int32_t addTensor(const std::string& value, const std::string& name) {
        const auto [entry, isNew] = m_tensorIndices.emplace(value, m_tensors.size());
        if (!isNew)
            return entry->second;
        const ValueType& type = m_graph.typeOf(value);
        require(std::ranges::count(type.shape, kUnknownSize) == 0 &&
                    std::in_range<int32_t>(elementCount(type.shape)),
                "a tensor has an unknown size, or more elements than LiteRT can count");
        const std::vector<int32_t> shape(type.shape.begin(), type.shape.end());
        const Tensor* weight = m_graph.findWeight(value);
        const uint32_t buffer = weight != nullptr && weight->count() > 0 ? addBuffer(*weight) : 0;
        m_tensorNames.push_back(m_names.fresh(name));
        m_tensors.push_back(tflite::CreateTensorDirect(m_builder, &shape, fileType(type.dtype), buffer,
                                                       m_tensorNames.back().c_str(), 0, false, 0, nullptr,
                                                       true));
        return entry->second;
    }

    /// Tied weights are the same view of the same memory, and share a buffer.
    uint32_t addBuffer(const Tensor& weight) {
        const auto key =
            std::tuple(weight.trimmed().storage().data(), weight.dtype(), weight.shape(), weight.strides());
        const auto [entry, isNew] = m_bufferIndices.emplace(key, m_weights.size() + 1);
        if (isNew)
            m_weights.push_back(weight);
        return entry->second;
    }

    uint32_t addCode(const reflection::EnumVal& op) {
        const auto [entry, isNew] = m_codeIndices.emplace(op.value(), m_codes.size());
        if (isNew) {
            m_codes.push_back(
                tflite::CreateOperatorCode(m_builder, static_cast<int8_t>(std::min<int64_t>(op.value(), 127)),
                                           0, std::stoi(attribute(op, "version").value_or("1")),
                                           static_cast<tflite::BuiltinOperator>(op.value())));
        }
        return entry->second;
    }

    Offset<tflite::Operator> addOperator(const Node& node) {
        std::vector<int32_t> inputs;
        std::vector<int32_t> outputs;
        for (const auto& [name, value, passing, unknownFields] : node.arguments) {
            if (name.empty())
                inputs.push_back(value.isNone() ? -1 : addTensor(value.toValueName(), value.toValueName()));
        }
        outputs.reserve(node.results.size());
        for (const std::string& result : node.results)
            outputs.push_back(addTensor(result, result));

        const reflection::EnumVal& op = enumerator("BuiltinOperator", shortOperatorName(node.op));
        const uint32_t code = addCode(op);
        const std::optional<std::string> tableName = attribute(op, "options");
        if (!tableName)
            return tflite::CreateOperatorDirect(m_builder, code, &inputs, &outputs);
        const reflection::EnumVal& kind = enumerator("BuiltinOptions", std::string_view(*tableName));
        const Offset<void> options = addOptions(*schema().objects()->Get(kind.union_type()->index()), node);
        return tflite::CreateOperatorDirect(m_builder, code, &inputs, &outputs,
                                            static_cast<tflite::BuiltinOptions>(kind.value()), options);
    }

    Offset<void> addOptions(const reflection::Object& table, const Node& node) {
        const flatbuffers::uoffset_t start = m_builder.StartTable();
        for (const NamedArgument& option : node.arguments) {
            if (option.name.empty())
                continue;
            const reflection::Field* field = table.fields()->LookupByKey(option.name.c_str());
            require(field != nullptr, "the schema has no option {} for {}", option.name, node.op);
            addOption(*field, option.value);
        }
        return {m_builder.EndTable(start)};
    }

    void addOption(const reflection::Field& field, const Argument& value) {
        switch (field.type()->base_type()) {
        case reflection::Bool: m_builder.AddElement<uint8_t>(field.offset(), value.toBool() ? 1 : 0); break;
        case reflection::Int:
            m_builder.AddElement(field.offset(), static_cast<int32_t>(value.toInt()));
            break;
        case reflection::Float:
            m_builder.AddElement(field.offset(), static_cast<float>(value.toDouble()));
            break;
        default:
            const reflection::Enum& type = *schema().enums()->Get(field.type()->index());
            m_builder.AddElement(field.offset(),
                                 static_cast<int8_t>(enumerator(type, value.toString()).value()));
        }
    }

    std::vector<Offset<tflite::TensorMap>> namedTensors(const std::vector<int32_t>& tensors) {
        std::vector<Offset<tflite::TensorMap>> entries;
        entries.reserve(tensors.size());
        for (const int32_t tensor : tensors)
            entries.push_back(
                tflite::CreateTensorMapDirect(m_builder, m_tensorNames[tensor].c_str(), tensor));
        return entries;
    }

    /// An offset may point anywhere further on, so the weights need never pass through the builder.
    void pointBuffersPastEnd() {
        uint8_t* head = m_builder.GetBufferPointer();
        const auto* buffers = tflite::GetModel(head)->buffers();
        size_t end = m_builder.GetSize();
        for (size_t i = 0; i < m_weights.size(); ++i) {
            const size_t position = weightPosition(end);
            end = position + m_weights[i].byteSize();
            require(end < FLATBUFFERS_MAX_BUFFER_SIZE,
                    "the weights need more than the 2 GB that the file can hold");
            const auto* table = reinterpret_cast<const flatbuffers::Table*>(buffers->Get(i + 1));
            const size_t field = table->GetAddressOf(tflite::Buffer::VT_DATA) - head;
            flatbuffers::WriteScalar(head + field,
                                     static_cast<uint32_t>(position - sizeof(uint32_t) - field));
        }
    }

    const Graph& m_graph;
    flatbuffers::FlatBufferBuilder m_builder;
    NamePool m_names;
    std::vector<Offset<tflite::Tensor>> m_tensors;
    std::vector<std::string> m_tensorNames;
    std::unordered_map<std::string, int32_t> m_tensorIndices;
    std::vector<Offset<tflite::OperatorCode>> m_codes;
    std::unordered_map<int64_t, uint32_t> m_codeIndices;
    std::vector<Tensor> m_weights;
    std::map<std::tuple<const std::byte*, DType, Shape, Shape>, uint32_t> m_bufferIndices;
    std::vector<int32_t> m_inputs;
    std::vector<int32_t> m_outputs;
};

} // namespace

std::vector<std::string> tensorOutputNames(const Graph& graph) {
    std::vector<std::string> names;
    for (const Output& output : graph.outputs) {
        const auto* value = output.value.as<ValueRef>();
        if (output.isForUser() && value != nullptr && graph.typeOf(value->name).isTensor())
            names.push_back(value->name);
    }
    return names;
}

TfliteFile layOutTflite(const Graph& graph, const std::vector<std::string>& outputNames) {
    require(!graph.outputs.empty(), "the program returns no tensor");
    return ModelBuilder(graph, outputNames).build();
}

void writeTflite(const TfliteFile& file, const fs::path& path) {
    constexpr std::array<std::byte, kWeightAlignment> kZeros{};
    AtomicFile out(path, AtomicFile::Durability::Scratch);
    out.write(file.head.bytes());
    for (const Tensor& weight : file.weights) {
        const uint32_t length = flatbuffers::EndianScalar(static_cast<uint32_t>(weight.byteSize()));
        out.write(Bytes(kZeros).first(weightPosition(out.size()) - sizeof(length) - out.size()));
        out.write(std::as_bytes(std::span(&length, 1)));
        out.write(denseTensor(weight).storage().bytes());
    }
    out.commit();
}

} // namespace fxsleuth::builtin
