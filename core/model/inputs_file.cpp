#include "core/model/inputs_file.h"

#include "core/archive/npz.h"
#include "core/graph/example_inputs.h"
#include "core/graph/print.h"
#include "core/support/error.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace fxsleuth {
namespace {

std::string describeInputs(const Graph& graph) {
    std::vector<std::string> inputs;
    for (const Input* input : graph.userInputs()) {
        if (!input->literal)
            inputs.push_back(
                fmt::format("{}: {}", printable(input->name), formatType(graph.typeOf(input->name))));
    }
    return inputs.empty() ? "no arrays" : fmt::to_string(fmt::join(inputs, ", "));
}

/// NumPy has no bfloat16, so it travels as float32. Rounds to the nearest, ties to even.
Tensor toBFloat16(const Tensor& tensor) {
    std::vector<uint16_t> rounded;
    for (const double value : tensor.toDoubles()) {
        const auto bits = std::bit_cast<uint32_t>(static_cast<float>(value));
        rounded.push_back(std::isnan(value) ? 0x7fc0 : (bits + 0x7fff + ((bits >> 16) & 1)) >> 16);
    }
    return {DType::BFloat16, tensor.shape(), Buffer::owning(std::move(rounded))};
}

Datum toInput(const ValueType& type, const Tensor& array) {
    if (type.isTensor()) {
        const bool isWidened = type.dtype == DType::BFloat16 && array.dtype() == DType::Float32;
        return withAxisOrderOf(type, isWidened ? toBFloat16(array) : array);
    }
    if (!array.shape().empty() || isComplex(array.dtype()))
        return array;
    if (isFloating(array.dtype()))
        return array.toDoubles().front();
    return array.dtype() == DType::Bool ? Datum(array.toInts().front() != 0) : Datum(array.toInts().front());
}

std::vector<Datum> matchArrays(std::vector<NamedTensor> arrays, const Program& program) {
    std::vector<Datum> inputs;
    size_t position = 0;
    const auto userInputs = program.graph.userInputs();
    // An input may itself be called input_1, so the names decide first, and all together.
    const bool areNamed = std::ranges::all_of(arrays, [&](const NamedTensor& array) {
        return std::ranges::any_of(userInputs, [&](const Input* input) { return input->name == array.name; });
    });
    for (const Input* input : userInputs) {
        if (input->literal) {
            inputs.push_back(toDatum(*input->literal));
            continue;
        }
        const auto found = std::ranges::find_if(arrays, [&](const NamedTensor& array) {
            if (areNamed)
                return array.name == input->name;
            return array.name == fmt::format("input_{}", position) ||
                   array.name == fmt::format("arr_{}", position) || array.name == input->name;
        });
        if (found == arrays.end()) {
            const std::string other =
                arrays.empty() ? "" : fmt::format(" (it has {})", printable(arrays.front().name));
            throw Error("it has no array named {}{}", printable(input->name), areNamed ? "" : other);
        }
        inputs.push_back(toInput(program.graph.typeOf(input->name), found->tensor));
        arrays.erase(found);
        ++position;
    }
    if (!arrays.empty())
        throw Error("its array {} is none of the inputs", printable(arrays.front().name));
    requireMatchingInputs(program, inputs);
    return inputs;
}

} // namespace

Tensor withAxisOrderOf(const ValueType& type, const Tensor& tensor) {
    const size_t rank = tensor.shape().size();
    if (type.strides.size() != rank)
        return tensor;
    std::vector<size_t> order(rank);
    std::ranges::generate(order, [axis = size_t{0}]() mutable { return axis++; });
    std::ranges::stable_sort(order, std::greater(), [&](size_t axis) { return type.strides[axis]; });
    Shape sizes;
    Shape strides;
    for (const size_t axis : order) {
        sizes.push_back(tensor.shape()[axis]);
        strides.push_back(tensor.strides()[axis]);
    }
    const Tensor dense =
        Tensor(tensor.dtype(), sizes, strides, tensor.offset(), tensor.storage()).contiguous();
    for (size_t i = 0; i < rank; ++i)
        strides[order[i]] = dense.strides()[i];
    return {tensor.dtype(), tensor.shape(), strides, 0, dense.storage()};
}

std::vector<Datum> readInputsFile(const fs::path& path, const Program& program) {
    std::vector<NamedTensor> arrays = readNpz(path);
    try {
        return matchArrays(std::move(arrays), program);
    } catch (const Error& error) {
        throw Error("{} does not fit the model: {}; give it {}", printable(path.string()), error.what(),
                    describeInputs(program.graph));
    }
}

} // namespace fxsleuth
