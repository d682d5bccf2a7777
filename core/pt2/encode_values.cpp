#include "core/pt2/encode_values.h"

#include "core/graph/expression.h"
#include "core/pt2/json_members.h"
#include "core/pt2/schema.h"
#include "core/support/overloaded.h"
#include "core/support/text.h"

#include <fmt/format.h>

#include <cmath>

namespace fxsleuth::pt2 {
namespace {

/// torch 2.5 finds a symbol's range and hint by its bare name.
std::string encodeExpression(const std::string& text, TorchRelease release) {
    // Printed anew, because torch evaluates it as Python.
    return quoteLiteral(Expression::parse(text).toSymPy(!release.isAtLeast(2, 6)));
}

std::string encodeSize(int64_t size, const std::string& expression, TorchRelease release) {
    return encodeNumber(size == kUnknownSize && !expression.empty() ? Datum() : Datum(size), expression,
                        release);
}

std::string encodeSizes(const Shape& sizes, const std::vector<std::string>& expressions,
                        TorchRelease release) {
    Members members;
    for (size_t axis = 0; axis < sizes.size(); ++axis)
        members.add(
            encodeSize(sizes[axis], axis < expressions.size() ? expressions[axis] : std::string(), release));
    return members.array();
}

} // namespace

std::string_view encodeBool(bool flag) {
    return flag ? "true" : "false";
}

std::string encodeFloat(double value) {
    if (std::isnan(value))
        return R"("NaN")";
    if (std::isinf(value))
        return value > 0 ? R"("Infinity")" : R"("-Infinity")";
    const std::string text = fmt::format("{}", value);
    return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string encodeBound(std::optional<int64_t> bound) {
    return bound ? std::to_string(*bound) : "null";
}

std::string encodeLiteral(const Datum& value) {
    return std::visit(Overloaded{
                          [](bool flag) { return tagged("as_bool", encodeBool(flag)); },
                          [](int64_t integer) { return tagged("as_int", std::to_string(integer)); },
                          [](double real) { return tagged("as_float", encodeFloat(real)); },
                          [](const std::string& text) { return tagged("as_string", quoteLiteral(text)); },
                          [](const auto&) { return tagged("as_none", "true"); },
                      },
                      value);
}

std::string encodeNumber(const Datum& example, const std::string& expression, TorchRelease release) {
    if (expression.empty())
        return encodeLiteral(example);
    const std::string hint = example.index() == 0 ? "null" : encodeLiteral(example);
    return tagged(
        "as_expr",
        Members().add("expr_str", encodeExpression(expression, release)).add("hint", hint).object());
}

std::string encodeTensorType(const ValueType& type, TorchRelease release) {
    static const SymbolicType fixed;
    const SymbolicType& symbolic = type.symbolic ? *type.symbolic : fixed;
    const bool isRowMajor = type.strides.empty() && type.layout == Layout::Strided;
    return Members()
        .add("dtype", std::to_string(codeOf(type.dtype)))
        .add("sizes", encodeSizes(type.shape, symbolic.sizes, release))
        .add("requires_grad", encodeBool(type.requiresGrad))
        .add("device", R"({"type":"cpu","index":null})")
        .add("strides", encodeSizes(isRowMajor ? contiguousStrides(type.shape) : type.strides,
                                    symbolic.strides, release))
        .add("storage_offset", encodeSize(type.offset, symbolic.offset, release))
        .add("layout", std::to_string(static_cast<int>(type.layout)))
        .addAll(type.unknownFields)
        .object();
}

} // namespace fxsleuth::pt2
