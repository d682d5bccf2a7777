#include "core/torch/recorder.h"

#include "core/torch/interpreter.h"

namespace fxsleuth::libtorch {
namespace {

class Recorder {
public:
    explicit Recorder(RecordingWriter& writer) : m_writer(writer) {}

    void addInput(size_t position, const Input& input, const c10::IValue& value) {
        if (!input.literal)
            addValue(input.name, value, [&](const Tensor&) { return m_writer.addInputStorage(position); });
    }

    void addNode(const Node& node, const Values& results, const std::vector<at::Tensor>& written) {
        m_writer.beginNode();
        std::unordered_set<size_t> versioned;
        for (const at::Tensor& tensor : written) {
            // One that we have not met lives inside a subgraph, or is recorded below as a result.
            const auto found = m_storages.find(tensor.storage().unsafeGetStorageImpl());
            if (found != m_storages.end() && versioned.insert(found->second.id).second)
                m_writer.addWrite(found->second.id, contentsOf(tensor.storage()));
        }
        for (size_t i = 0; i < results.size(); ++i) {
            if (!node.results[i].empty())
                addValue(node.results[i], results[i],
                         [&](const Tensor& tensor) { return m_writer.addStorage(tensor.storage().bytes()); });
        }
    }

private:
    struct KnownStorage {
        size_t id;
        /// Keeps the address from being reused, but not the data from being freed.
        c10::weak_intrusive_ptr<c10::StorageImpl> pin;
    };

    static Bytes contentsOf(const c10::Storage& storage) {
        return {static_cast<const std::byte*>(storage.data()), storage.nbytes()};
    }

    void addValue(const std::string& name, const c10::IValue& value,
                  const std::function<size_t(const Tensor&)>& addStorage) {
        const Datum datum = toDatum(value);
        const auto* tensor = std::get_if<Tensor>(&datum);
        if (tensor == nullptr) {
            m_writer.addNumber(name, datum);
            return;
        }
        // A sparse or lazily conjugated tensor leaves LibTorch as a copy, which aliases nothing.
        const at::Tensor& original = value.toTensor();
        if (!original.has_storage() || original.storage().data() != tensor->storage().data()) {
            m_writer.addTensor(name, addStorage(*tensor), *tensor);
            return;
        }
        const c10::Storage& storage = original.storage();
        auto found = m_storages.find(storage.unsafeGetStorageImpl());
        if (found == m_storages.end()) {
            const KnownStorage known{addStorage(*tensor), storage.getWeakStorageImpl()};
            found = m_storages.emplace(storage.unsafeGetStorageImpl(), known).first;
        }
        m_writer.addTensor(name, found->second.id, *tensor);
    }

    RecordingWriter& m_writer;
    std::unordered_map<const c10::StorageImpl*, KnownStorage> m_storages;
};

} // namespace

void recordGraph(const Graph& graph, const std::vector<Datum>& userInputs, RecordingWriter& writer) {
    Interpreter interpreter;
    Recorder recorder(writer);
    const Values inputs = interpreter.bindInputs(graph, userInputs);
    for (size_t i = 0; i < inputs.size(); ++i)
        recorder.addInput(i, graph.inputs[i], inputs[i]);
    interpreter.runGraph(graph, inputs, std::bind_front(&Recorder::addNode, &recorder));
}

} // namespace fxsleuth::libtorch
