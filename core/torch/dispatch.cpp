#include "core/torch/dispatch.h"

#include "core/support/error.h"
#include "core/torch/operators.h"

#include <ATen/ScalarOps.h>
#include <ATen/core/jit_type.h>
#include <torch/headeronly/version.h>

namespace fxsleuth::libtorch {
namespace {

using c10::IValue;
using c10::TypeKind;

bool isNumber(const IValue& value) {
    return value.isInt() || value.isDouble() || value.isBool() || value.isComplexDouble();
}

IValue coerce(const IValue& value, const c10::TypePtr& type, std::optional<int32_t> listLength);

IValue coerceList(const IValue& value, const c10::TypePtr& itemType, std::optional<int32_t> listLength) {
    c10::impl::GenericList list(itemType);
    if (value.isList()) {
        for (const IValue& item : value.toListRef())
            list.push_back(coerce(item, itemType, std::nullopt));
    } else {
        // `int[2] stride` takes one number for both.
        for (int32_t i = 0; i < listLength.value_or(1); ++i)
            list.push_back(coerce(value, itemType, std::nullopt));
    }
    return list;
}

IValue coerce(const IValue& value, const c10::TypePtr& type, std::optional<int32_t> listLength) {
    const auto asScalar = [&] { return value.isTensor() ? value.toTensor().item() : value.toScalar(); };
    switch (type->kind()) {
    case TypeKind::OptionalType:
        return value.isNone() ? value : coerce(value, type->containedType(0), listLength);
    case TypeKind::ListType: return coerceList(value, type->containedType(0), listLength);
    case TypeKind::TensorType:
        if (value.isNone())
            return at::Tensor();
        // A wrapped number does not take part in type promotion, as in `x + 2`.
        return isNumber(value) ? at::native::wrapped_scalar_tensor(value.toScalar()) : value;
    case TypeKind::NumberType: return asScalar();
    case TypeKind::FloatType: return asScalar().toDouble();
    case TypeKind::SymIntType:
    case TypeKind::IntType: return asScalar().toLong();
    case TypeKind::BoolType: return asScalar().toBool();
    case TypeKind::DeviceObjType: return c10::Device(c10::kCPU);
    default: return value;
    }
}

std::vector<IValue> bindArguments(const c10::FunctionSchema& schema,
                                  const std::vector<CallArgument>& arguments) {
    const auto& parameters = schema.arguments();
    std::vector<std::optional<IValue>> bound(parameters.size());
    for (size_t i = 0; i < arguments.size(); ++i) {
        const std::string& name = arguments[i].name;
        const size_t position =
            name.empty() ? i : schema.argumentIndexWithName(name).value_or(parameters.size());
        if (position >= parameters.size())
            throw Error("LibTorch {} knows no argument {} of it", version(),
                        name.empty() ? std::to_string(i) : name);
        bound[position] = coerce(arguments[i].value, parameters[position].type(), parameters[position].N());
    }
    std::vector<IValue> stack;
    for (size_t i = 0; i < parameters.size(); ++i) {
        const auto& value = bound[i] ? bound[i] : parameters[i].default_value();
        if (!value)
            throw Error("its argument {} is missing", parameters[i].name());
        stack.push_back(*value);
    }
    return stack;
}

/// Batch and instance norm update their statistics in training mode, though their schemas do not say so.
bool updatesStatistics(const c10::FunctionSchema& schema, const std::vector<IValue>& stack) {
    for (const char* flag : {"training", "use_input_stats"}) {
        if (const auto position = schema.argumentIndexWithName(flag))
            return stack[*position].isBool() && stack[*position].toBool() &&
                   !schema.name().ends_with("_functional");
    }
    return schema.name() == "aten::batch_norm_update_stats";
}

} // namespace

std::string version() {
    return TORCH_VERSION;
}

std::vector<IValue> callOperator(const std::string& op, const std::vector<CallArgument>& arguments,
                                 const std::function<void(const at::Tensor&)>& beforeWrite) {
    const Kernel& kernel = requireKernel(op);
    const c10::FunctionSchema& schema = kernel.schema;
    std::vector<IValue> stack = bindArguments(schema, arguments);
    const bool isTraining = updatesStatistics(schema, stack);
    for (size_t i = 0; i < stack.size(); ++i) {
        const c10::Argument& parameter = schema.arguments()[i];
        if (isDeclaredWritten(parameter) || (isTraining && parameter.name().starts_with("running_")))
            forEachTensor(stack[i], beforeWrite);
    }
    return kernel.run(std::move(stack));
}

const OperatorSchema* findSchema(const std::string& op) {
    static std::unordered_map<std::string, OperatorSchema> schemas;
    if (const auto found = schemas.find(op); found != schemas.end())
        return &found->second;
    const Kernel* kernel = findKernel(op);
    if (kernel == nullptr)
        return nullptr;
    OperatorSchema schema;
    for (const c10::Argument& argument : kernel->schema.arguments()) {
        Parameter& parameter =
            schema.parameters.emplace_back(Parameter{.name = argument.name(),
                                                     .isWritten = isDeclaredWritten(argument),
                                                     .isAliased = argument.alias_info() != nullptr});
        if (const auto& value = argument.default_value())
            parameter.defaultValue = toArgument(*value, argument.real_type());
    }
    return &(schemas[op] = std::move(schema));
}

void addDefaultArguments(Node& node) {
    const OperatorSchema* schema = findSchema(node.op);
    if (schema == nullptr)
        return;
    std::vector<NamedArgument> given = std::exchange(node.arguments, {});
    for (const Parameter& parameter : schema->parameters) {
        if (const auto found = std::ranges::find(given, parameter.name, &NamedArgument::name);
            found != given.end()) {
            node.arguments.push_back(std::move(*found));
            given.erase(found);
        } else if (parameter.defaultValue) {
            node.arguments.push_back({.name = parameter.name, .value = *parameter.defaultValue});
        }
    }
    // Arguments that this LibTorch does not know stay, so that nothing ignores them in silence.
    node.arguments.insert(node.arguments.end(), given.begin(), given.end());
}

} // namespace fxsleuth::libtorch
