#include "core/builtin/file/model_tables.h"

#include "core/artifact/io_layout.h"
#include "core/builtin/file/options.h"
#include "core/builtin/file/schema.h"
#include "core/builtin/file/tensor_tables.h"
#include "core/builtin/file/versions.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

using flatbuffers::Offset;

constexpr uint32_t kFormatVersion = 3;

class ModelBuilder {
public:
    ModelBuilder(const FileFormat& format, WeightPlace place) : m_format(format), m_place(place) {}

    ModelTables build(const std::vector<Signature>& signatures) {
        // Runtimes that know no signatures run the first subgraph, so callees come after all of these.
        m_subgraphs.resize(signatures.size());
        std::vector<Offset<tflite::SignatureDef>> definitions;
        definitions.reserve(signatures.size());
        for (uint32_t i = 0; i < signatures.size(); ++i)
            definitions.push_back(addSignature(signatures[i], i));

        addWeightBuffers();
        if (m_place == WeightPlace::Outside)
            addMetadata("buffer_location", "outside flatbuffers");
        if (m_format.hasChannelsLastIo)
            addMetadata(kIoLayoutKey, kChannelsLastLayout);
        m_builder.Finish(tflite::CreateModelDirect(m_builder, kFormatVersion, &m_codes, &m_subgraphs,
                                                   "fxsleuth", &m_buffers,
                                                   m_metadata.empty() ? nullptr : &m_metadata, &definitions),
                         m_format.isCircle ? "CIR0" : tflite::ModelIdentifier());
        const uint8_t* start = m_builder.GetBufferPointer();
        return {{start, start + m_builder.GetSize()}, m_weights.tensors()};
    }

private:
    struct Interface {
        std::vector<int32_t> inputs;
        std::vector<int32_t> outputs;
    };

    /// Comes first, so that inputs and outputs have first choice of names.
    Interface addInterface(const Graph& graph, const std::vector<std::string>& outputNames,
                           TensorTables& tensors) const {
        Interface interface;
        for (const Input* input : graph.userInputs()) {
            if (!input->literal)
                interface.inputs.push_back(tensors.add(input->name, input->name));
        }
        for (size_t i = 0; i < graph.outputs.size(); ++i) {
            const std::string& value = graph.outputs[i].value.toValueName();
            // onert fails on an output with -1 in its shape signature, and resizes one without.
            interface.outputs.push_back(
                tensors.add(value, i < outputNames.size() ? outputNames[i] : value, !m_format.isCircle));
        }
        return interface;
    }

    Offset<tflite::SignatureDef> addSignature(const Signature& signature, uint32_t index) {
        TensorTables tensors(*signature.graph, m_builder, m_weights);
        const Interface interface = addInterface(*signature.graph, signature.outputNames, tensors);
        fillSubgraph(index, index == 0 ? "main" : signature.key, *signature.graph, interface, tensors);
        const auto inputs = tensors.namesOf(interface.inputs);
        const auto outputs = tensors.namesOf(interface.outputs);
        return tflite::CreateSignatureDefDirect(m_builder, &inputs, &outputs, signature.key.c_str(), index);
    }

    /// A graph is written once for all its callers: CALL_ONCE knows by the number whether it has run.
    int32_t addCallee(const Subgraph& callee) {
        const auto index = static_cast<int32_t>(m_subgraphs.size());
        if (const auto [entry, isNew] = m_calleeIndices.emplace(callee.graph.get(), index); !isNew)
            return entry->second;
        m_subgraphs.emplace_back();
        TensorTables tensors(*callee.graph, m_builder, m_weights);
        fillSubgraph(index, callee.name, *callee.graph, addInterface(*callee.graph, {}, tensors), tensors);
        return index;
    }

    void fillSubgraph(size_t index, const std::string& name, const Graph& graph, const Interface& interface,
                      TensorTables& tensors) {
        std::vector<Offset<tflite::Operator>> operators;
        operators.reserve(graph.nodes.size());
        for (const Node& node : graph.nodes)
            operators.push_back(addOperator(graph, node, tensors));
        m_subgraphs[index] = tflite::CreateSubGraphDirect(m_builder, &tensors.tables(), &interface.inputs,
                                                          &interface.outputs, &operators, name.c_str());
    }

    Offset<tflite::Operator> addOperator(const Graph& graph, const Node& node, TensorTables& tensors) {
        std::vector<int32_t> inputs;
        std::vector<int32_t> outputs;
        for (const auto& [name, value, passing, unknownFields] : node.arguments) {
            if (name.empty())
                inputs.push_back(value.isNone() ? -1 : tensors.add(value.toValueName(), value.toValueName()));
        }
        outputs.reserve(node.results.size());
        for (const std::string& result : node.results)
            outputs.push_back(tensors.add(result, result));

        const reflection::EnumVal& op = enumerator("BuiltinOperator", shortOperatorName(node.op));
        const uint32_t code = addCode(op.value(), operatorVersion(graph, node));
        const OptionTable options =
            addOptions(m_builder, op, node, [&](const Subgraph& callee) { return addCallee(callee); });
        const auto inputList = m_builder.CreateVector(inputs);
        const auto outputList = m_builder.CreateVector(outputs);
        tflite::OperatorBuilder table(m_builder);
        table.add_opcode_index(code);
        table.add_inputs(inputList);
        table.add_outputs(outputList);
        if (options.isInSecondUnion) {
            table.add_builtin_options_2_type(static_cast<tflite::BuiltinOptions2>(options.kind));
            table.add_builtin_options_2(options.table);
        } else {
            table.add_builtin_options_type(static_cast<tflite::BuiltinOptions>(options.kind));
            table.add_builtin_options(options.table);
        }
        return table.Finish();
    }

    uint32_t addCode(int64_t number, int version) {
        const auto [entry, isNew] = m_codeIndices.emplace(std::pair(number, version), m_codes.size());
        if (isNew) {
            m_codes.push_back(
                tflite::CreateOperatorCode(m_builder, static_cast<int8_t>(std::min<int64_t>(number, 127)), 0,
                                           version, static_cast<tflite::BuiltinOperator>(number)));
        }
        return entry->second;
    }

    void addWeightBuffers() {
        m_buffers.push_back(tflite::CreateBuffer(m_builder));
        const auto placeholder = m_builder.CreateVector(std::vector<uint8_t>());
        for (const Tensor& weight : m_weights.tensors()) {
            m_buffers.push_back(m_place == WeightPlace::Inside
                                    ? tflite::CreateBuffer(m_builder, placeholder)
                                    : tflite::CreateBuffer(m_builder, 0, 1, weight.byteSize()));
        }
    }

    void addMetadata(const char* key, std::string_view text) {
        m_metadata.push_back(tflite::CreateMetadataDirect(m_builder, key, m_buffers.size()));
        const std::vector<uint8_t> data(text.begin(), text.end());
        m_buffers.push_back(tflite::CreateBufferDirect(m_builder, &data));
    }

    const FileFormat& m_format;
    WeightPlace m_place;
    flatbuffers::FlatBufferBuilder m_builder;
    WeightPool m_weights;
    std::vector<Offset<tflite::SubGraph>> m_subgraphs;
    std::map<const Graph*, int32_t> m_calleeIndices;
    std::vector<Offset<tflite::OperatorCode>> m_codes;
    std::map<std::pair<int64_t, int>, uint32_t> m_codeIndices;
    std::vector<Offset<tflite::Buffer>> m_buffers;
    std::vector<Offset<tflite::Metadata>> m_metadata;
};

} // namespace

ModelTables buildModelTables(const std::vector<Signature>& signatures, const FileFormat& format,
                             WeightPlace place) {
    return ModelBuilder(format, place).build(signatures);
}

} // namespace fxsleuth::builtin
