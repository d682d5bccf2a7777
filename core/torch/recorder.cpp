#include "core/torch/recorder.h"

#include "core/reference/seeded_results.h"
#include "core/support/error.h"
#include "core/torch/higher_order.h"
#include "core/torch/python_functions.h"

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

bool isCustom(const std::string& op) {
    if (op.starts_with("higher_order."))
        return !canRunHigherOrder(op);
    const bool isPyTorchs =
        op.starts_with("aten.") || op.starts_with("prims.") || op.starts_with("quantized_decomposed.");
    return !isPythonFunction(op) && (!isPyTorchs || findKernel(op) == nullptr);
}

bool callsCustomOperator(const Node& node) {
    return isCustom(node.op) || std::ranges::any_of(node.arguments, [](const NamedArgument& argument) {
               if (const auto* body = argument.value.as<Subgraph>())
                   return std::ranges::any_of(body->graph->nodes, callsCustomOperator);
               const auto* wrapped = argument.value.as<OperatorRef>();
               return wrapped != nullptr && isCustom(wrapped->op);
           });
}

} // namespace

void recordProgram(const Program& program, const std::vector<Datum>& userInputs, bool seeds,
                   RecordingWriter& writer) {
    const Graph& graph = program.graph;
    Interpreter interpreter;
    Recorder recorder(writer);
    const Values inputs = interpreter.bindInputs(graph, userInputs);
    for (size_t i = 0; i < inputs.size(); ++i)
        recorder.addInput(i, graph.inputs[i], inputs[i]);
    if (!seeds) {
        interpreter.runGraph(graph, inputs, std::bind_front(&Recorder::addNode, &recorder));
        return;
    }

    ResultSeeder seeder(program, userInputs);
    const auto observe = [&](const Node& node, const Values& results, const auto& written) {
        recorder.addNode(node, results, written);
        for (size_t i = 0; i < results.size(); ++i) {
            if (!node.results[i].empty() && graph.typeOf(node.results[i]).symbolic)
                seeder.learn(node.results[i], toDatum(results[i]));
        }
    };
    bool hasSeeded = false;
    const auto standIn = [&](const Node& node) -> std::optional<Values> {
        // Until a value has been made up, an ordinary operator that throws means that the inputs are wrong.
        if (!hasSeeded && !callsCustomOperator(node))
            return std::nullopt;
        Values results;
        try {
            for (const std::string& name : node.results)
                results.push_back(name.empty() ? c10::IValue() : interpreter.lend(seeder.seed(name)));
        } catch (const Error&) {
            return std::nullopt; // The node's own error says what to do.
        }
        hasSeeded = true;
        writer.addSeededNode(node.name);
        return results;
    };
    interpreter.runGraph(graph, inputs, observe, standIn);
}

} // namespace fxsleuth::libtorch
