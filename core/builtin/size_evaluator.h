#pragma once

#include "core/builtin/builder.h"

namespace fxsleuth::builtin {

struct Factor;

/// Adds the nodes that compute a size when the model runs, each part once. The stage supplies the operators.
class SizeEvaluator {
public:
    /// `stage` keeps apart what two kinds of evaluator have the builder remember.
    SizeEvaluator(Builder& builder, std::string_view stage) : m_builder(builder), m_stage(stage) {}
    virtual ~SizeEvaluator() = default;

    /// An integer for a fixed size, or else a value. Declines if the graph so far does not decide it.
    Argument evaluate(const Size& size);

protected:
    enum class Operation { Add, Multiply, FloorDivide, Maximum };

    // Each adds what gives `result`, and returns its name.
    virtual std::string readAxis(const Value& tensor, int64_t axis, const Size& result) = 0;
    /// `number` names an integer that is no tensor.
    virtual std::string readNumber(const std::string& number) = 0;
    virtual std::string apply(Operation operation, const Argument& first, const Argument& second,
                              const Size& result) = 0;

    Builder& builder() const { return m_builder; }

private:
    struct Number {
        Size size;
        Argument argument;
    };

    Number evaluate(const Polynomial& formula);
    Number evaluate(const Factor& factor);
    Number combine(Operation operation, const Number& first, const Number& second);
    Number remember(const Size& size, const std::function<std::string()>& compute);
    std::optional<Number> solveFrom(const std::string& value, const Factor& factor);

    Builder& m_builder;
    std::string m_stage;
};

} // namespace fxsleuth::builtin
