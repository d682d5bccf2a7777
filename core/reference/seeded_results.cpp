#include "core/reference/seeded_results.h"

#include "core/graph/expression.h"
#include "core/graph/symbol_values.h"
#include "core/model/seeded_inputs.h"
#include "core/support/error.h"
#include "core/support/text.h"

#include <algorithm>
#include <cmath>

namespace fxsleuth {
namespace {

constexpr double kLargestNumber = 1e15;

} // namespace

ResultSeeder::ResultSeeder(const Program& program, const std::vector<Datum>& userInputs)
    : m_program(program), m_symbols(solveSymbols(program, userInputs)) {}

void ResultSeeder::learn(const std::string& name, const Datum& value) {
    const SymbolicType* symbolic = m_program.graph.typeOf(name).symbolic.get();
    if (symbolic == nullptr)
        return;
    const auto bind = [&](const std::string& text, int64_t actual) {
        const auto expression = text.empty() ? std::nullopt : Expression::tryParse(text);
        if (expression && expression->kind == Expression::Kind::Symbol)
            m_symbols.emplace(expression->name, actual);
    };
    if (const auto* number = std::get_if<int64_t>(&value))
        bind(symbolic->value, *number);
    if (const auto* tensor = std::get_if<Tensor>(&value)) {
        for (size_t axis = 0; axis < std::min(symbolic->sizes.size(), tensor->shape().size()); ++axis)
            bind(symbolic->sizes[axis], tensor->shape()[axis]);
    }
}

Datum ResultSeeder::seed(const std::string& name) {
    ValueType type = m_program.graph.typeOf(name);
    if (!type.isTensor())
        return seedNumber(type);
    for (size_t axis = 0; axis < type.shape.size(); ++axis) {
        if (type.symbolic && axis < type.symbolic->sizes.size()) {
            if (const auto size = evaluate(type.symbolic->sizes[axis]))
                type.shape[axis] = static_cast<int64_t>(*size);
        }
        if (type.shape[axis] < 0)
            throw Error("the size of {} is not known", printable(name));
    }
    type.symbolic = nullptr;
    if (!m_downstream)
        m_downstream = Program{.graph = m_program.graph};
    m_downstream->graph.inputs = {{.name = name}};
    m_downstream->graph.types[name] = std::move(type);
    return makeSeededInputs(*m_downstream).front();
}

Datum ResultSeeder::seedNumber(const ValueType& type) {
    if (type.kind == ValueType::Kind::Object)
        throw Error("it gives a custom object");
    const std::optional<double> value = type.symbolic ? evaluate(type.symbolic->value) : std::nullopt;
    if (!value && !std::holds_alternative<std::monostate>(type.example))
        return type.example;
    if (type.kind == ValueType::Kind::Bool)
        return value.value_or(1) != 0;
    if (type.kind == ValueType::Kind::Int)
        return static_cast<int64_t>(value.value_or(kTypicalSize));
    return value.value_or(1);
}

std::optional<double> ResultSeeder::evaluate(const std::string& text) {
    const auto expression = text.empty() ? std::nullopt : Expression::tryParse(text);
    if (!expression)
        return std::nullopt;
    const std::optional<double> value = expression->evaluate([&](const std::string& symbol) {
        const int64_t choice = typicalValueOf(m_program, symbol);
        return std::optional(static_cast<double>(m_symbols.emplace(symbol, choice).first->second));
    });
    return value && std::abs(*value) < kLargestNumber ? value : std::nullopt;
}

} // namespace fxsleuth
