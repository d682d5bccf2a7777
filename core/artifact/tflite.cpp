#include "core/artifact/io_layout.h"
#include "core/artifact/readers.h"
#include "core/support/error.h"
#include "core/support/text.h"

#include <algorithm>

namespace fxsleuth::artifact {
namespace {

constexpr size_t kMaxNesting = 32;
/// A tensor's external buffer in LiteRT, and its kind of compression in Circle.
constexpr int kStorageField = 10;

class TfliteReader {
public:
    explicit TfliteReader(Reading& reading)
        : m_reading(reading), m_isCircle(reading.contents.format == ArtifactFormat::Circle),
          m_file(verify(reading.file, SchemaName::Tflite, reading.budget)), m_model(Record::rootOf(m_file)) {}

    void read() {
        describeFile();
        const std::vector<Record> signatures = m_model.children("signature_defs").all();
        for (const Record& signature : signatures)
            readSignature(signature);
        if (signatures.empty() && m_model.children("subgraphs").size() > 0) {
            const std::string name = m_model.children("subgraphs").at(0).text("name");
            addMethod(name.empty() ? "main" : name, 0, {});
        }
    }

private:
    using InputNames = std::map<int64_t, std::string>;

    void describeFile() {
        std::vector lines{fmt::format("format version {}, {}", m_model.integer("version"),
                                      countOf(m_model.children("subgraphs").size(), "subgraph"))};
        if (const std::string description = m_model.text("description"); !description.empty())
            lines.push_back("description: " + printable(description));
        for (const Record& entry : m_model.children("metadata").all()) {
            const Buffer data = bufferData(entry.integer("buffer"));
            lines.push_back(fmt::format("{}: {}", printable(entry.text("name")), describeBytes(data)));
            if (entry.text("name") == kIoLayoutKey && data.text() == kChannelsLastLayout)
                m_reading.contents.hasChannelsLastIo = true;
        }
        sectionOf(m_reading.contents, "File") = std::move(lines);
        for (const Record& buffer : m_model.children("external_buffers").all())
            m_externalBuffers.emplace(buffer.integer("id"), buffer);
    }

    void readSignature(const Record& signature) {
        const std::string key = signature.text("signature_key");
        const int64_t index = signature.integer("subgraph_index");
        const Records tensors = m_model.children("subgraphs").at(index).children("tensors");
        InputNames inputNames;
        std::string line = fmt::format("{}: subgraph {}", printable(key), index);
        for (const char* side : {"inputs", "outputs"}) {
            line += fmt::format("; {}", side);
            for (const Record& entry : signature.children(side).all()) {
                const int64_t tensor = entry.integer("tensor_index");
                tensors.at(tensor);
                inputNames.emplace(tensor, entry.text("name"));
                line += fmt::format(" {} (tensor {})", printable(entry.text("name")), tensor);
            }
        }
        sectionOf(m_reading.contents, "Signatures").push_back(std::move(line));
        addMethod(key, index, inputNames);
    }

    void addMethod(const std::string& name, int64_t subgraph, const InputNames& inputNames) {
        m_reading.contents.methods.push_back(
            {.method = name, .graph = readGraph(subgraph, name, "", inputNames)});
    }

    Buffer outsideOrInline(const Record& table, const char* offset, const char* size,
                           const char* data) const {
        const auto start = static_cast<uint64_t>(table.integer(offset));
        return start > 1 ? m_reading.file.slice(start, table.integer(size)) : table.bytes(data);
    }

    Buffer bufferData(int64_t index) const {
        const Records buffers = m_model.children("buffers");
        if (index == 0 && buffers.size() == 0)
            return {};
        return outsideOrInline(buffers.at(index), "offset", "size", "data");
    }

    /// The file names any path that it likes, so that is shown and not opened.
    std::string describeExternalBuffer(int64_t id) const {
        const auto found = m_externalBuffers.find(id);
        if (found == m_externalBuffers.end())
            throw Error("a tensor's data is in external buffer {}, which it does not list", id);
        const Record& buffer = found->second;
        const Record group = m_model.children("external_buffer_groups").at(buffer.integer("group"));
        return fmt::format("{} bytes at offset {} of {}", buffer.integer("length"), buffer.integer("offset"),
                           quoteLiteral(group.text("name")));
    }

    std::string describeQuantisation(const Record& quantisation) const {
        const Record details = quantisation.child("details");
        // Circle gives this member's number to microscaling, whose one field is an axis.
        if (m_isCircle && quantisation.kindOf("details") == "BlockwiseQuantization")
            return fmt::format("microscaling, axis={}", details.integer("scales"));
        return describe({quantisation, details});
    }

    Slot readTensor(const Record& tensor) const {
        const Shape shape = tensor.integers("shape");
        const Shape signature = tensor.integers("shape_signature");
        if (!signature.empty() && signature.size() != shape.size())
            throw Error("a tensor of shape {} has the shape signature {}", formatShape(shape),
                        formatShape(signature));
        const Buffer data = bufferData(tensor.integer("buffer"));
        Slot slot{.type = tensorType(replaceAll(elementName(tensor, "type"), "circle_", ""),
                                     signature.empty() || data.size() > 0 ? shape : signature),
                  .name = tensor.text("name"),
                  .isStored = data.size() > 0 || std::ranges::count(shape, 0) > 0,
                  .isState = tensor.integer("is_variable") != 0};
        if (std::string text = describeQuantisation(tensor.child("quantization")); !text.empty())
            slot.facts[kQuantisationKey] = std::move(text);

        const uint64_t storage = tensor.undeclaredInteger(kStorageField, m_isCircle ? 1 : 4);
        if (storage != 0) {
            slot.isStored = true;
            slot.facts["storage"] =
                m_isCircle ? "compressed" : describeExternalBuffer(static_cast<int64_t>(storage));
        } else if (tensor.child("sparsity")) {
            slot.facts["storage"] = "sparse";
        } else if (data.size() > 0 && slot.type.isTensor()) {
            slot.data = storedTensor(slot.type, data);
        }
        return slot;
    }

    Graph readGraph(int64_t index, const std::string& label, const std::string& caller,
                    const InputNames& inputNames) {
        if (std::ranges::count(m_callStack, index) > 0)
            throw Error("subgraph {} calls itself", index);
        if (m_callStack.size() == kMaxNesting)
            throw Error("its subgraphs nest more than {} deep", kMaxNesting);
        m_callStack.push_back(index);
        const Record subgraph = m_model.children("subgraphs").at(index);
        const Records tensors = subgraph.children("tensors");
        GraphBuilder builder([&](int64_t tensor) { return readTensor(tensors.at(tensor)); }, caller);
        for (const int64_t input : subgraph.integers("inputs"))
            builder.addInput(input, inputNames.contains(input) ? inputNames.at(input) : "");
        size_t position = 0;
        for (const Record& op : subgraph.children("operators").all()) {
            builder.beginNode(position++);
            readOperator(op, builder);
        }
        for (const int64_t output : subgraph.integers("outputs"))
            builder.addOutput(builder.read(output));
        m_callStack.pop_back();
        return m_reading.finish(builder, label);
    }

    NamedArgument readCallee(const std::string& argument, int64_t index, const std::string& caller) {
        const std::string name = fmt::format("subgraph_{}", index);
        return {argument, Subgraph{name, std::make_shared<const Graph>(readGraph(index, name, caller, {}))}};
    }

    void readOptions(const Record& options, const std::string& position,
                     std::vector<NamedArgument>& arguments) {
        for (FieldValue& option : options.values()) {
            const std::string& name = option.argument.name;
            if (!option.isMarked("subgraph")) {
                arguments.push_back(std::move(option.argument));
            } else if (const auto* list = option.argument.value.as<ArgumentList>()) {
                for (size_t i = 0; i < list->size(); ++i)
                    arguments.push_back(
                        readCallee(fmt::format("{}_{}", name, i), (*list)[i].toInt(), position));
            } else {
                arguments.push_back(readCallee(name, option.argument.value.toInt(), position));
            }
        }
    }

    void readOperator(const Record& op, GraphBuilder& builder) {
        const Record code = m_model.children("operator_codes").at(op.integer("opcode_index"));
        // Old files have only the narrow field.
        const int64_t wide = code.integer("builtin_code");
        const int64_t number = wide != 0 ? wide : code.integer("deprecated_builtin_code");
        std::string name = code.enumerator("builtin_code", number);
        if (name.empty())
            name = fmt::format("OPERATOR_{}", number);
        builder.addFact("version", std::to_string(code.integer("version")));

        std::vector<NamedArgument> arguments;
        for (const int64_t input : op.integers("inputs"))
            arguments.push_back({"", input == -1 ? Argument() : builder.read(input)});
        readOptions(op.child("builtin_options"), builder.position(), arguments);
        readOptions(op.child("builtin_options_2"), builder.position(), arguments);
        if (name == "CUSTOM")
            arguments.push_back({"custom_code", code.text("custom_code")});
        const Buffer custom =
            outsideOrInline(op, "large_custom_options_offset", "large_custom_options_size", "custom_options");
        if (custom.size() > 0)
            arguments.push_back({"custom_options", decodeFlexbuffer(custom, m_reading.budget)});
        builder.endNode((m_isCircle ? "circle." : "tfl.") + name, std::move(arguments),
                        op.integers("outputs"));
    }

    Reading& m_reading;
    bool m_isCircle;
    Flatbuffer m_file;
    Record m_model;
    std::map<int64_t, Record> m_externalBuffers;
    std::vector<int64_t> m_callStack;
};

} // namespace

void readTflite(Reading& reading) {
    TfliteReader(reading).read();
}

} // namespace fxsleuth::artifact
