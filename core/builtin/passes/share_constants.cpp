#include "core/builtin/builder.h"
#include "core/builtin/passes/passes.h"

#include <algorithm>

namespace fxsleuth::builtin {
namespace {

/// Up to this size, constants are told apart by all of their bytes at once.
constexpr size_t kSmallBytes = 1 << 12;

/// Appends the bytes of the element at this row-major position.
void appendElement(std::string& text, const Tensor& tensor, int64_t position) {
    int64_t offset = tensor.offset();
    for (size_t axis = tensor.shape().size(); axis-- > 0;) {
        offset += position % tensor.shape()[axis] * tensor.strides()[axis];
        position /= tensor.shape()[axis];
    }
    text += tensor.storage().text().substr(offset * sizeOf(tensor.dtype()), sizeOf(tensor.dtype()));
}

/// Reads only two or three pages of a large weight.
size_t hashSample(const Tensor& tensor) {
    constexpr int64_t kRun = 8;
    if (tensor.byteSize() <= kSmallBytes)
        return std::hash<std::string_view>()(tensor.contiguous().storage().text());
    std::string sample;
    for (const int64_t start : {int64_t{0}, tensor.count() / 2 + 1}) {
        for (int64_t i = 0; i < kRun; ++i)
            appendElement(sample, tensor, start + i);
    }
    return std::hash<std::string>()(sample);
}

bool haveSameGrid(const ValueType& first, const ValueType& second) {
    const QuantisationGrid* one = first.quantisation.get();
    const QuantisationGrid* other = second.quantisation.get();
    if (one == nullptr || other == nullptr)
        return one == other;
    return one->scales == other->scales && one->zeroPoints == other->zeroPoints && one->axis == other->axis;
}

/// They have one type and shape.
bool haveSameElements(const Tensor& first, const Tensor& second) {
    if (first.strides() == second.strides()) {
        const Buffer one = first.trimmed().storage();
        const Buffer other = second.trimmed().storage();
        if (one.data() == other.data() || one.text() == other.text())
            return true;
        // Without gaps, the memory holds nothing but the elements.
        if (one.size() == first.byteSize())
            return false;
    }
    return denseTensor(first).storage().text() == denseTensor(second).storage().text();
}

class ConstantPool {
public:
    explicit ConstantPool(const Graph& graph) : m_graph(graph) {}

    /// The first constant that equals this one, if there is one before it.
    const std::string* findEarlier(const Input& input) {
        const std::string& name = input.name;
        const Tensor& data = m_graph.weights.at(name);
        Kind& kind = m_kinds[{data.dtype(), data.shape()}];
        // A constant that is alone of its shape is never read.
        if (kind.first == nullptr) {
            kind.first = &name;
            return nullptr;
        }
        if (kind.bySample.empty())
            kind.bySample[hashSample(m_graph.weights.at(*kind.first))].push_back(kind.first);

        std::vector<const std::string*>& alike = kind.bySample[hashSample(data)];
        for (const std::string* other : alike) {
            if (haveSameGrid(m_graph.typeOf(name), m_graph.typeOf(*other)) &&
                haveSameElements(data, m_graph.weights.at(*other)))
                return other;
        }
        if (alike.size() < kMostAlike)
            alike.push_back(&name);
        return nullptr;
    }

private:
    /// Bounds the work if many constants differ only where the sample does not look.
    static constexpr size_t kMostAlike = 32;

    struct Kind {
        const std::string* first = nullptr;
        std::unordered_map<size_t, std::vector<const std::string*>> bySample;
    };

    const Graph& m_graph;
    std::map<std::pair<DType, Shape>, Kind> m_kinds;
};

} // namespace

bool shareConstants(Graph& graph, PassContext& context) {
    ConstantPool pool(graph);
    std::unordered_map<std::string, std::string> firsts;
    for (const Input& input : graph.inputs) {
        if (graph.findWeight(input.name) == nullptr)
            continue;
        if (const std::string* first = pool.findEarlier(input))
            firsts.emplace(input.name, *first);
    }
    if (firsts.empty())
        return false;
    for (Node& node : graph.nodes) {
        node.replaceOperands([&](const std::string& name) -> Argument {
            const auto found = firsts.find(name);
            return ValueRef{found == firsts.end() ? name : found->second};
        });
    }
    removeDeadCode(graph, context);
    return true;
}

} // namespace fxsleuth::builtin
