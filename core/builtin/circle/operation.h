#pragma once

#include "core/builtin/tfl/tfl.h"

/// Rewrites LiteRT's operators as those that onert, the Circle runtime, has and gets right.
namespace fxsleuth::builtin::circle {

/// An operator with one result, which need not be in the graph yet.
struct Operation {
    Builder* builder = nullptr;
    std::string name;
    ArgumentList operands;
    DType dtype = DType::Float32;
    Sizes shape;
    tfl::Options options;

    Value operand(size_t index) const { return builder->value(operands.at(index).toValueName()); }
    bool hasOperand(size_t index) const { return index < operands.size() && !operands[index].isNone(); }
    /// The elements of an operand. Declines unless it is constant.
    Shape integers(size_t index) const;
    Argument option(std::string_view key, const Argument& fallback) const;
    /// The same operator, with the same options, on other operands.
    Operation on(ArgumentList others, DType resultType, Sizes resultShape) const;
};

/// Returns nothing if it does not apply. A fused activation is not its concern.
using Rule = std::optional<Value> (*)(const Operation& operation);

struct Adaptation {
    /// Separated by spaces.
    std::string_view operators;
    Rule rule;
};

// The first rule that applies is taken, in this order.
std::vector<Adaptation> elementwiseAdaptations();
std::vector<Adaptation> movementAdaptations();
std::vector<Adaptation> reductionAdaptations();
std::vector<Adaptation> networkAdaptations();
std::vector<Adaptation> integerAdaptations();

/// What stands for the operation, or nothing if onert runs it as it is. Declines if neither holds.
std::optional<Value> adapt(const Operation& operation);
/// Adds the operation, or what stands for it.
Value emit(const Operation& operation);
/// Adds the operation as it is. Declines if onert lacks it.
Value emitUnchanged(const Operation& operation);

/// The same elements, quantised or not, in a tensor of their own.
Value copy(const Value& x);

// These emit. Each does nothing where there is nothing to do.
Value unary(const char* name, const Value& x);
/// The operands broadcast, and have the result's type.
Value binary(const char* name, const Value& first, const Value& second);
Value compare(const char* name, const Value& first, const Value& second);
Value select(const Value& condition, const Value& chosen, const Value& otherwise);
Value cast(const Value& x, DType dtype);
Value reshape(const Value& x, const Sizes& shape);
Value broadcast(const Value& x, const Sizes& shape);
Value slice(const Value& x, int64_t axis, int64_t start, int64_t count);
Value concatenate(const Values& parts, int64_t axis);
Value gather(const Value& x, int64_t axis, const Value& indices);
/// Pads one axis with zeros, or with the scalar.
Value pad(const Value& x, int64_t axis, int64_t before, int64_t after, const Argument& scalar = {});
/// A scalar of the same type as `x`.
Value like(const Value& x, const Argument& number);

} // namespace fxsleuth::builtin::circle
