#include "core/builtin/circle/operation.h"

#include "core/builtin/circle/kernels.h"
#include "core/support/text.h"

#include <algorithm>

namespace fxsleuth::builtin::circle {
namespace {

constexpr const char* kActivation = "fused_activation_function";

const std::vector<Rule>& rulesFor(const std::string& name) {
    static const auto kRules = [] {
        std::map<std::string_view, std::vector<Rule>> rules{{"", {}}};
        for (const auto& table : {elementwiseAdaptations(), movementAdaptations(), reductionAdaptations(),
                                  networkAdaptations(), integerAdaptations()}) {
            for (const auto& [operators, rule] : table) {
                for (const std::string_view op : split(operators, ' '))
                    rules[op].push_back(rule);
            }
        }
        return rules;
    }();
    return kRules.contains(name) ? kRules.at(name) : kRules.at("");
}

void requireKernelFor(const Operation& operation) {
    requireKernel(*operation.builder, operation.name, operation.operands,
                  {tensorType(operation.dtype, operation.shape)});
}

Value add(const Operation& operation) {
    std::vector<NamedArgument> arguments;
    for (const Argument& operand : operation.operands)
        arguments.push_back({"", operand, NamedArgument::Passing::Positional});
    for (const auto& [key, value] : operation.options)
        arguments.push_back({key, value, NamedArgument::Passing::Keyword});
    return operation.builder->add("tfl." + operation.name, std::move(arguments), operation.dtype,
                                  operation.shape);
}

} // namespace

Shape Operation::integers(size_t index) const {
    const Tensor* data = operand(index).constant();
    require(data != nullptr, "onert needs a constant where {} has a number that is computed at run time",
            name);
    return data->toInts();
}

Argument Operation::option(std::string_view key, const Argument& fallback) const {
    const auto found = std::ranges::find(options, key, &tfl::Options::value_type::first);
    return found != options.end() ? found->second : fallback;
}

Operation Operation::on(ArgumentList others, DType resultType, Sizes resultShape) const {
    return {builder, name, std::move(others), resultType, std::move(resultShape), options};
}

std::optional<Value> adapt(const Operation& operation) {
    Operation bare = operation;
    std::erase_if(bare.options, [](const auto& option) { return option.first == kActivation; });
    const std::string activation = operation.option(kActivation, std::string("NONE")).toString();
    for (const Rule rule : rulesFor(operation.name)) {
        if (const std::optional<Value> result = rule(bare))
            return activation == "NONE" ? result : unary(activation.c_str(), *result);
    }
    requireKernelFor(operation);
    return std::nullopt;
}

Value emit(const Operation& operation) {
    const std::optional<Value> adapted = adapt(operation);
    return adapted ? *adapted : add(operation);
}

Value emitUnchanged(const Operation& operation) {
    requireKernelFor(operation);
    return add(operation);
}

} // namespace fxsleuth::builtin::circle
