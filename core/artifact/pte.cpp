#include "core/artifact/pte_data.h"
#include "core/graph/print.h"
#include "core/support/error.h"
#include "core/support/text.h"

#include <algorithm>

namespace fxsleuth::artifact {
namespace {

constexpr auto kMemoryKey = "memory";
constexpr int64_t kInWeightFile = 1;

/// Empty for row-major order.
Shape stridesOf(const Shape& shape, const std::vector<int64_t>& axisOrder) {
    std::vector<int64_t> sorted = axisOrder;
    std::ranges::sort(sorted);
    bool isPermutation = sorted.size() == shape.size();
    for (size_t i = 0; i < sorted.size(); ++i)
        isPermutation = isPermutation && std::cmp_equal(sorted[i], i);
    if (!isPermutation)
        throw Error("a tensor of shape {} has the axis order {}", formatShape(shape), formatShape(axisOrder));
    if (sorted == axisOrder)
        return {};
    Shape inMemory;
    for (const int64_t axis : axisOrder)
        inMemory.push_back(shape[axis]);
    const Shape steps = contiguousStrides(inMemory);
    Shape strides(shape.size());
    for (size_t i = 0; i < steps.size(); ++i)
        strides[axisOrder[i]] = steps[i];
    return strides;
}

bool isList(const std::string& kind) {
    return kind == "IntList" || kind == "TensorList" || kind == "OptionalTensorList";
}

class MethodReader {
public:
    MethodReader(Reading& reading, PteData& data, const Record& method)
        : m_reading(reading), m_data(data), m_method(method), m_name(method.text("name")),
          m_values(method.children("values")), m_arenaSizes(method.integers("arena_sizes")),
          m_builder([this](int64_t index) { return readSlot(m_values.at(index)); }, "") {}

    Program read() {
        for (const int64_t input : m_method.integers("inputs")) {
            m_builder.addInput(input, "");
            noteWritten(input);
        }
        for (const Record& chain : m_method.children("chains").all()) {
            const Records instructions = chain.children("instructions");
            for (const Record& instruction : instructions.all()) {
                m_builder.beginNode(m_instructionCount++);
                readInstruction(instruction, instructions.size());
            }
        }
        for (const int64_t output : m_method.integers("outputs"))
            m_builder.addOutput(argument(output));
        describeMemoryPlan();
        return {.method = m_name, .graph = m_reading.finish(m_builder, m_name)};
    }

private:
    void describeMemoryPlan() {
        for (size_t arena = 1; arena < m_arenaSizes.size(); ++arena)
            m_reading.addLine("Memory plan", m_name,
                              fmt::format("arena {}: {} bytes", arena, m_arenaSizes[arena]));
        for (const std::string& line : m_builder.linesAbout(kMemoryKey))
            m_reading.addLine("Memory plan", m_name, line);
    }

    std::string describePlacement(const Record& placement, const ValueType& type) const {
        const int64_t arena = placement.integer("arena");
        if (arena == 0 || std::cmp_greater_equal(arena, m_arenaSizes.size()))
            throw Error("a tensor lies in arena {}, which the memory plan does not have", arena);
        const auto offset = static_cast<uint64_t>(placement.integer("offset_high")) << 32 |
                            static_cast<uint64_t>(placement.integer("offset_low"));
        const uint64_t room = std::max<int64_t>(m_arenaSizes[arena], 0);
        const uint64_t count = type.isTensor() ? elementCount(type.shape) : 0;
        if (offset > room || count > (room - offset) / sizeOf(type.dtype))
            throw Error("a tensor at offset {} does not fit into arena {}, of {} bytes", offset, arena, room);
        const std::string place = fmt::format("arena {}, offset {}", arena, offset);
        return type.isTensor() ? fmt::format("{}, {}", place, countOf(count * sizeOf(type.dtype), "byte"))
                               : place;
    }

    Slot readTensor(const Record& tensor) {
        const Shape shape = tensor.integers("shape");
        const Record source = tensor.child("source");
        const Record placement = tensor.child("placement");
        Slot slot{.type = tensorType(elementName(tensor, "element_type"), shape),
                  .name = source.text("name"),
                  .isState = static_cast<bool>(placement)};
        slot.type.strides = stridesOf(shape, tensor.integers("axis_order"));
        if (!slot.type.strides.empty())
            slot.facts["axis_order"] = formatShape(tensor.integers("axis_order"));
        if (const int64_t sizing = tensor.integer("sizing"); sizing != 0)
            slot.facts["shape"] =
                tensor.enumerator("sizing", sizing) == "UpperBound" ? "an upper bound" : "unbounded";
        if (placement)
            slot.facts[kMemoryKey] = describePlacement(placement, slot.type);

        const int64_t index = tensor.integer("data");
        const bool isExternal = source.integer("location") == kInWeightFile;
        std::optional<Buffer> bytes;
        if (isExternal)
            bytes = m_data.named(slot.name);
        else if (index != 0)
            bytes = placement ? m_data.initialState(source.integer("initial_state"), index)
                              : m_data.constant(index);
        slot.isStored = isExternal || index != 0 || std::ranges::count(shape, 0) > 0;
        if (bytes && slot.type.isTensor())
            slot.data = storedTensor(slot.type, *bytes);
        return slot;
    }

    Slot readSlot(const Record& value) {
        const std::string kind = value.kindOf("content");
        if (kind == "Tensor")
            return readTensor(value.child("content"));
        return {.type = {.kind = ValueType::Kind::Object, .objectClass = kind.empty() ? "unknown" : kind}};
    }

    /// Empty for a value outside the memory plan.
    std::string placeOf(int64_t index) {
        const Metadata& facts = m_builder.slot(index).facts;
        const auto found = facts.find(kMemoryKey);
        return found != facts.end() ? found->second : "";
    }

    void noteWritten(int64_t index) {
        if (const std::string place = placeOf(index); !place.empty())
            m_lastWritten[place] = index;
    }

    void endNode(std::string op, std::vector<NamedArgument> passed, const std::vector<int64_t>& results) {
        m_builder.endNode(std::move(op), std::move(passed), results);
        for (const int64_t result : results) {
            if (result != -1)
                noteWritten(result);
        }
    }

    /// ExecuTorch drops a view of a planned tensor, and gives the view's result the same memory.
    Argument readTensorOrView(int64_t index) {
        const auto base = m_lastWritten.find(placeOf(index));
        if (m_builder.isDefined(index) || m_builder.slot(index).isStored || base == m_lastWritten.end())
            return m_builder.read(index);
        Argument value = m_builder.read(base->second);
        m_builder.addFact("view", fmt::format("{}: read as {}", formatArgument(value),
                                              formatType(m_builder.slot(index).type)));
        return value;
    }

    std::string kindOf(int64_t index) const { return m_values.at(index).kindOf("content"); }

    /// A list's members, or else the value itself.
    std::vector<int64_t> membersOf(int64_t index) const {
        return isList(kindOf(index)) ? m_values.at(index).child("content").integers("members")
                                     : std::vector{index};
    }

    /// A number is a constant unless it is an input or an instruction has written it.
    Argument argument(int64_t index) {
        const std::string kind = kindOf(index);
        if (kind == "Tensor" || kind.empty() || m_builder.isDefined(index))
            return readTensorOrView(index);
        if (kind == "Nothing")
            return {};
        if (!isList(kind))
            return m_values.at(index).child("content").value("value");
        ArgumentList items;
        for (const int64_t member : membersOf(index)) {
            if (member != -1 && isList(kindOf(member)))
                throw Error("the list {} holds another list", index);
            items.push_back(member == -1 ? Argument() : argument(member));
        }
        return items;
    }

    std::vector<NamedArgument> arguments(const std::vector<int64_t>& indices) {
        std::vector<NamedArgument> found;
        found.reserve(indices.size());
        for (const int64_t index : indices)
            found.push_back({"", argument(index)});
        return found;
    }

    void readInstruction(const Record& instruction, size_t chainLength) {
        const std::string kind = instruction.kindOf("action");
        const Record action = instruction.child("action");
        if (kind == "KernelCall") {
            readKernelCall(action);
        } else if (kind == "DelegateCall") {
            readDelegateCall(action);
        } else if (kind == "Move") {
            endNode("et.move", arguments({action.integer("source")}), {action.integer("target")});
        } else if (kind == "Free") {
            endNode("et.free", arguments({action.integer("value")}), {});
        } else if (kind == "JumpIfFalse") {
            const int64_t destination = action.integer("destination");
            if (destination < 0 || std::cmp_greater(destination, chainLength))
                throw Error("it jumps to instruction {} of {}", destination, chainLength);
            endNode("et.jump_if_false",
                    {{"", argument(action.integer("condition"))}, {"destination", destination}}, {});
        } else {
            throw Error("instruction {} is of an unknown kind", m_builder.position());
        }
    }

    /// A call ends with what it returns. Before that, an out variant lists the same tensors as its `out`.
    void readKernelCall(const Record& call) {
        const Record kernel = m_method.children("kernels").at(call.integer("callee"));
        const std::string name = kernel.text("name");
        const std::string overload = kernel.text("overload");
        std::vector<int64_t> operands = call.integers("arguments");
        std::vector<int64_t> results;
        if (name == "executorch_prim::et_copy_index" && !operands.empty()) {
            results = {operands.front()};
        } else if (!operands.empty()) {
            if (kindOf(operands.back()) != "Nothing")
                results = membersOf(operands.back());
            operands.pop_back();
            if (!name.ends_with('_') && !name.starts_with("executorch_prim::"))
                dropOutArguments(operands, results);
        }
        endNode(fmt::format("{}.{}", replaceAll(name, "::", "."), overload.empty() ? "default" : overload),
                arguments(operands), results);
    }

    void dropOutArguments(std::vector<int64_t>& operands, std::span<const int64_t> results) const {
        while (!operands.empty() && !results.empty()) {
            const std::vector<int64_t> members = membersOf(operands.back());
            if (members.empty() || members.size() > results.size() ||
                !std::ranges::equal(members, results.last(members.size())))
                return;
            results = results.first(results.size() - members.size());
            operands.pop_back();
        }
    }

    /// Only a delegate's own blob says where its inputs end. Otherwise the outputs are what is still
    /// unwritten.
    size_t countUnwritten(const std::vector<int64_t>& operands) {
        const auto last = std::find_if(operands.rbegin(), operands.rend(), [&](int64_t index) {
            return kindOf(index) != "Tensor" || m_builder.isDefined(index) || m_builder.slot(index).isStored;
        });
        return last - operands.rbegin();
    }

    void readDelegateCall(const Record& call) {
        const int64_t index = call.integer("callee");
        const Record delegate = m_method.children("delegates").at(index);
        const std::string backend = delegate.text("backend");
        const std::string name = fmt::format("delegate_{}", index);
        const Buffer blob = m_data.blob(delegate.child("blob"));
        std::optional<Graph> contents;
        if (backend == "XnnpackBackend")
            contents = readXnnpack(m_reading, m_data, blob, m_name + " " + name, m_builder.position());

        std::vector<int64_t> operands = call.integers("arguments");
        const size_t resultCount = contents ? contents->outputs.size() : countUnwritten(operands);
        if (resultCount > operands.size())
            throw Error("{} has {}, but its call has {}", name, countOf(resultCount, "output"),
                        countOf(operands.size(), "argument"));
        const std::vector results(operands.end() - static_cast<ptrdiff_t>(resultCount), operands.end());
        operands.resize(operands.size() - resultCount);

        std::vector<NamedArgument> passed = arguments(operands);
        for (const Record& setting : delegate.children("settings").all())
            passed.push_back({setting.text("key"), describeBytes(setting.bytes("value"))});
        m_reading.addLine("Delegates", m_name,
                          fmt::format("{}: {}, {}, {}", name, printable(backend), formatSize(blob.size()),
                                      contents ? countOf(contents->nodes.size(), "operator")
                                               : "in a format that is not decoded"));
        if (contents)
            passed.push_back({std::string(kDelegateContents),
                              Subgraph{name, std::make_shared<const Graph>(std::move(*contents))}});
        endNode("delegate." + backend, std::move(passed), results);
    }

    Reading& m_reading;
    PteData& m_data;
    Record m_method;
    std::string m_name;
    Records m_values;
    std::vector<int64_t> m_arenaSizes;
    GraphBuilder m_builder;
    std::unordered_map<std::string, int64_t> m_lastWritten;
    size_t m_instructionCount = 0;
};

} // namespace

void readPte(Reading& reading) {
    const Flatbuffer file = verify(reading.file, SchemaName::Pte, reading.budget);
    const Record program = Record::rootOf(file);
    sectionOf(reading.contents, "File")
        .push_back(fmt::format("format version {}, {}", program.integer("version"),
                               countOf(program.children("segments").size(), "segment")));
    PteData data(reading, program);
    for (const Record& method : program.children("methods").all())
        reading.contents.methods.push_back(MethodReader(reading, data, method).read());
    data.report();
}

} // namespace fxsleuth::artifact
