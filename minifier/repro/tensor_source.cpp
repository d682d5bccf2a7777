#include "minifier/repro/tensor_source.h"

#include "minifier/repro/python_text.h"

#include <fmt/ranges.h>

#include <cmath>
#include <cstring>

namespace fxsleuth::minifier {
namespace {

constexpr int64_t kMaxElements = 64;
constexpr size_t kMaxLength = 280;

/// torch.tensor and torch.full take these in every release that we write for.
bool hasLiterals(DType dtype) {
    if (isFloating(dtype))
        return sizeOf(dtype) > 1;
    return isDiscrete(dtype) && (infoOf(dtype).kind != NumberKind::Unsigned || dtype == DType::UInt8);
}

bool isUniform(const Tensor& dense) {
    const size_t size = sizeOf(dense.dtype());
    const std::byte* data = dense.storage().data();
    return dense.count() > 0 && std::memcmp(data, data + size, dense.byteSize() - size) == 0;
}

std::vector<std::string> elementsOf(const Tensor& tensor) {
    std::vector<std::string> elements;
    if (isDiscrete(tensor.dtype())) {
        for (const int64_t element : tensor.toInts()) {
            const bool isFlag = tensor.dtype() == DType::Bool;
            elements.push_back(isFlag ? (element != 0 ? "True" : "False") : std::to_string(element));
        }
        return elements;
    }
    for (const double element : tensor.toDoubles()) {
        // The fewest digits that give the same float, unless Python's detour through a double would not.
        const double brief = std::strtod(fmt::format("{}", static_cast<float>(element)).c_str(), nullptr);
        const bool isSame = tensor.dtype() != DType::Float64 && static_cast<float>(brief) == element;
        elements.push_back(numberSource(isSame ? brief : element));
    }
    return elements;
}

std::string uniformSource(const Tensor& dense, const std::string& dtype) {
    const std::string value = elementsOf(Tensor(dense.dtype(), {}, {}, 0, dense.storage()))[0];
    const std::string sizes = fmt::to_string(fmt::join(dense.shape(), ", "));
    if (dense.dtype() == DType::Float32 && (value == "0.0" || value == "1.0"))
        return fmt::format("torch.{}({})", value == "0.0" ? "zeros" : "ones", sizes);
    return fmt::format("torch.full([{}], {}{})", sizes, value, dtype);
}

std::optional<std::string> denseSource(const Tensor& dense) {
    const DType type = dense.dtype();
    const bool isImplied =
        dense.count() > 0 && (type == DType::Float32 || type == DType::Int64 || type == DType::Bool);
    const std::string dtype = isImplied ? "" : fmt::format(", dtype=torch.{}", nameOf(type));
    if (dense.shape().empty())
        return fmt::format("torch.tensor({}{})", elementsOf(dense)[0], dtype);
    if (isUniform(dense))
        return uniformSource(dense, dtype);
    if (dense.count() > kMaxElements)
        return std::nullopt;
    const std::string flat = fmt::format("torch.tensor([{}]{})", fmt::join(elementsOf(dense), ", "), dtype);
    if (flat.size() > kMaxLength)
        return std::nullopt;
    return dense.shape().size() == 1 ? flat
                                     : fmt::format("{}.reshape({})", flat, fmt::join(dense.shape(), ", "));
}

} // namespace

std::optional<std::string> inlineTensorSource(const Tensor& tensor) {
    if (!hasLiterals(tensor.dtype()))
        return std::nullopt;
    // Converters read the strides even of axes of size 1.
    if (tensor.strides() == contiguousStrides(tensor.shape()) && tensor.storage().size() == tensor.byteSize())
        return denseSource(tensor);
    const auto stored = static_cast<int64_t>(tensor.storage().size() / sizeOf(tensor.dtype()));
    const auto storage = denseSource(Tensor(tensor.dtype(), {stored}, tensor.storage()));
    if (!storage)
        return std::nullopt;
    return fmt::format("{}.as_strided({}, {}{})", *storage, formatShape(tensor.shape()),
                       formatShape(tensor.strides()),
                       tensor.offset() == 0 ? "" : fmt::format(", {}", tensor.offset()));
}

} // namespace fxsleuth::minifier
