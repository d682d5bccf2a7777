#include "core/graph/example_inputs.h"

#include "core/graph/print.h"
#include "core/graph/symbol_values.h"
#include "core/support/error.h"
#include "core/support/text.h"

namespace fxsleuth {
namespace {

bool fits(const ValueType& type, const Tensor& tensor) {
    if (type.dtype != tensor.dtype() || type.shape.size() != tensor.shape().size())
        return false;
    for (size_t axis = 0; axis < type.shape.size(); ++axis) {
        const bool isSymbolic =
            type.symbolic && !type.symbolic->sizes.empty() && !type.symbolic->sizes[axis].empty();
        if (!isSymbolic && type.shape[axis] != tensor.shape()[axis])
            return false;
    }
    return true;
}

bool fits(const ValueType& type, const Datum& datum) {
    switch (type.kind) {
    case ValueType::Kind::Tensor:
        return std::holds_alternative<Tensor>(datum) && fits(type, std::get<Tensor>(datum));
    case ValueType::Kind::Int: return std::holds_alternative<int64_t>(datum);
    case ValueType::Kind::Float: return std::holds_alternative<double>(datum);
    case ValueType::Kind::Bool: return std::holds_alternative<bool>(datum);
    case ValueType::Kind::Object: break;
    }
    return false;
}

} // namespace

std::optional<std::string> findTypeMismatch(const ValueType& type, const Datum& datum) {
    if (fits(type, datum))
        return std::nullopt;
    const auto* tensor = std::get_if<Tensor>(&datum);
    return fmt::format("is {}, not {}",
                       tensor != nullptr ? formatType(ValueType::of(*tensor))
                                         : formatArgument(toArgument(datum)),
                       formatType(type));
}

void requireMatchingInputs(const Program& program, const std::vector<Datum>& inputs) {
    const auto expected = program.graph.userInputs();
    if (inputs.size() != expected.size())
        throw Error("the program takes {}, not {}", countOf(expected.size(), "input"), inputs.size());
    for (size_t i = 0; i < inputs.size(); ++i) {
        const Input& input = *expected[i];
        if (input.literal && std::holds_alternative<Tensor>(inputs[i]))
            throw Error("the input {} is a tensor, not {}", printable(input.name),
                        formatArgument(*input.literal));
        if (input.literal)
            continue;
        if (const auto problem = findTypeMismatch(program.graph.typeOf(input.name), inputs[i]))
            throw Error("the input {} {}", printable(input.name), *problem);
    }
    solveSymbols(program, inputs);
}

} // namespace fxsleuth
