#pragma once

#include "core/artifact/artifact.h"
#include "core/graph/name_pool.h"

namespace fxsleuth::artifact {

/// What a file says about one of its numbered values.
struct Slot {
    ValueType type;
    std::string name; ///< As in the file; it may be empty, repeated or very long.
    std::optional<Tensor> data;
    /// Whether the file gives it a first value, even if that is not at hand or is not one that we can hold.
    bool isStored = false;
    bool isState = false;
    /// More about it, for people: each a key for the metadata of the nodes that touch it, with its text.
    Metadata facts;
};

/// For elements that no DType describes, such as "int4", the type only names them and the shape.
ValueType tensorType(const std::string& elementName, const Shape& shape);

/// A view of the start of `data`, with the type's strides if it has any. Throws Error if there is too little.
Tensor storedTensor(const ValueType& type, const Buffer& data);

/// Makes a graph, whose values have names and are defined once, of operators that read and write slots.
class GraphBuilder {
public:
    using SlotReader = std::function<Slot(int64_t index)>;

    /// `caller` is the position of the operator that holds this graph, if any.
    GraphBuilder(SlotReader readSlot, std::string caller);

    const Slot& slot(int64_t index);
    void addInput(int64_t index, const std::string& name);
    void addOutput(Argument value);

    /// Starts a node. What is read and written from now on belongs to it.
    void beginNode(size_t index);
    const std::string& position() const { return m_position; }
    void addFact(const std::string& key, const std::string& text);
    bool isDefined(int64_t index) const { return m_values.contains(index); }
    /// The slot's present value. One that nothing has written becomes a weight.
    Argument read(int64_t index);
    /// Ends the node. A result of -1 is one that is left out.
    void endNode(std::string op, std::vector<NamedArgument> arguments, const std::vector<int64_t>& results);

    /// A line for each value that has this fact.
    std::vector<std::string> linesAbout(const std::string& key) const;
    /// The values that are read though nothing gives them data.
    const std::vector<std::string>& unsetValues() const { return m_unsetValues; }
    Graph finish();

private:
    std::string define(int64_t index, const std::string& stem);
    void noteFacts(int64_t index);

    SlotReader m_readSlot;
    std::string m_caller;
    std::string m_position;
    Metadata m_metadata;
    std::unordered_map<int64_t, Slot> m_slots;
    std::unordered_map<int64_t, std::string> m_values;
    std::vector<std::pair<std::string, int64_t>> m_definitions;
    std::vector<std::string> m_unsetValues;
    std::vector<Input> m_weights;
    NamePool m_names;
    Graph m_graph;
};

} // namespace fxsleuth::artifact
