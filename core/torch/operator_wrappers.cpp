// The `higher_order` operators that wrap one ordinary operator.
#include "core/support/error.h"
#include "core/torch/higher_order.h"

#include <ATen/ops/empty.h>
#include <ATen/ops/empty_strided.h>

namespace fxsleuth::libtorch {
namespace {

using c10::IValue;

const std::string& operatorAt(const Call& call, size_t position) {
    const auto* reference = call.argument(position).as<OperatorRef>();
    if (reference == nullptr)
        throw Error("its operand {} is not an operator", position);
    return reference->op;
}

/// What follows the operator at `position` is passed on to it.
std::vector<CallArgument> argumentsAfter(const Call& call, size_t position) {
    std::vector<CallArgument> arguments;
    for (size_t i = position + 1; i < call.node.arguments.size(); ++i)
        arguments.push_back({call.node.arguments[i].name, call.value(i)});
    return arguments;
}

/// In a wrapper's results, an operator that returns nothing takes one place, as None.
Values callForResults(const Call& call, const std::string& op, const std::vector<CallArgument>& arguments) {
    Values results = call.interpreter.call(op, arguments);
    if (requireKernel(op).schema.returns().empty())
        results.emplace_back();
    return results;
}

IValue mapTensors(const IValue& value, const std::function<at::Tensor(const at::Tensor&)>& change) {
    if (value.isTensor())
        return change(value.toTensor());
    if (!value.isList())
        return value;
    c10::impl::GenericList items(c10::AnyType::get());
    for (const IValue& item : value.toListRef())
        items.push_back(mapTensors(item, change));
    return items;
}

/// With the same strides and offset, to which the graph's views refer.
at::Tensor copyWithStorage(const at::Tensor& tensor) {
    const auto elements = static_cast<int64_t>(tensor.storage().nbytes() / tensor.itemsize());
    return tensor.as_strided({elements}, {1}, 0)
        .clone()
        .as_strided(tensor.sizes(), tensor.strides(), tensor.storage_offset());
}

Shape integersOf(const IValue& list) {
    Shape integers;
    for (const IValue& item : list.toListRef())
        integers.push_back(item.toInt());
    return integers;
}

/// The keywords of auto_functionalized_v2. It names each written argument as a view of one of its bases.
class ViewKeywords {
public:
    explicit ViewKeywords(std::vector<CallArgument> arguments) : m_arguments(std::move(arguments)) {
        if (has("_all_bases"))
            appendFlat(m_bases, mapTensors(take("_all_bases"), copyWithStorage));
    }

    const Values& bases() const { return m_bases; }
    const std::vector<CallArgument>& arguments() const { return m_arguments; }

    /// Replaces the keywords that describe the argument by the argument.
    void resolve(const std::string& name) {
        const std::string prefix = "_" + name;
        IValue value;
        if (has(prefix + "_dtype"))
            value = takeOutTensor(prefix);
        else
            value = has(prefix + "_length") ? takeViews(prefix) : takeView(prefix);
        m_arguments.push_back({name, std::move(value)});
    }

private:
    bool has(const std::string& name) const {
        return std::ranges::find(m_arguments, name, &CallArgument::name) != m_arguments.end();
    }

    IValue take(const std::string& name) {
        const auto found = std::ranges::find(m_arguments, name, &CallArgument::name);
        if (found == m_arguments.end())
            throw Error("its argument {} is missing", name);
        IValue value = std::move(found->value);
        m_arguments.erase(found);
        return value;
    }

    IValue takeOutTensor(const std::string& prefix) {
        take(prefix + "_device");
        return at::empty_strided(integersOf(take(prefix + "_size")), integersOf(take(prefix + "_stride")),
                                 take(prefix + "_dtype").toScalarType());
    }

    IValue takeViews(const std::string& prefix) {
        const IValue length = take(prefix + "_length");
        if (length.isNone())
            return {};
        c10::impl::GenericList views(c10::AnyType::get());
        for (int64_t i = 0; i < length.toInt(); ++i)
            views.push_back(takeView(fmt::format("{}_{}", prefix, i)));
        return views;
    }

    IValue takeView(const std::string& prefix) {
        const IValue index = take(prefix + "_base_index");
        if (index.isNone())
            return {};
        const at::Tensor& base = m_bases.at(index.toInt()).toTensor();
        if (has(prefix + "_storage_offset")) {
            return base.as_strided(integersOf(take(prefix + "_size")), integersOf(take(prefix + "_stride")),
                                   take(prefix + "_storage_offset").toInt());
        }
        if (has(prefix + "_slice_dim")) {
            return base.slice(take(prefix + "_slice_dim").toInt(), take(prefix + "_slice_start").toInt(),
                              take(prefix + "_slice_end").toInt());
        }
        if (has(prefix + "_alias"))
            take(prefix + "_alias");
        return base;
    }

    std::vector<CallArgument> m_arguments;
    Values m_bases;
};

} // namespace

/// with_effects(token, operator, *arguments) gives a new token first. Nodes run in order, so it is empty.
Values runWithEffects(const Call& call) {
    Values results = callForResults(call, operatorAt(call, 1), argumentsAfter(call, 1));
    results.insert(results.begin(), at::empty({0}));
    // Some versions of torch leave the None out.
    if (call.node.results.size() == 1 && results.back().isNone())
        results.pop_back();
    return results;
}

/// out_dtype(operator, dtype, *arguments) computes in a type that holds the operands and the result.
Values runOutDType(const Call& call) {
    const at::ScalarType resultType = call.value(1).toScalarType();
    std::vector<CallArgument> arguments = argumentsAfter(call, 1);
    at::ScalarType common = resultType;
    for (const CallArgument& argument : arguments) {
        if (argument.value.isDouble() && c10::isIntegralType(common, true))
            common = at::kFloat;
        forEachTensor(argument.value, [&](const at::Tensor& tensor) {
            // A tensor without axes counts only if it is of a higher kind.
            if (tensor.dim() > 0 || !c10::canCast(tensor.scalar_type(), common))
                common = c10::promoteTypes(common, tensor.scalar_type());
        });
    }
    for (CallArgument& argument : arguments)
        argument.value = mapTensors(argument.value, [&](const at::Tensor& x) { return x.to(common); });
    return {call.interpreter.call(operatorAt(call, 0), arguments).at(0).toTensor().to(resultType)};
}

/// auto_functionalized(operator, **arguments) writes to copies, and gives those after the results.
Values runAutoFunctionalized(const Call& call) {
    const std::string& op = operatorAt(call, 0);
    std::vector<CallArgument> arguments = argumentsAfter(call, 0);
    Values copies;
    for (const c10::Argument& parameter : requireKernel(op).schema.arguments()) {
        if (!isDeclaredWritten(parameter))
            continue;
        const auto found = std::ranges::find(arguments, parameter.name(), &CallArgument::name);
        if (found == arguments.end())
            throw Error("its argument {} is missing", parameter.name());
        found->value = mapTensors(found->value, copyWithStorage);
        appendFlat(copies, found->value);
    }
    Values results = callForResults(call, op, arguments);
    results.insert(results.end(), copies.begin(), copies.end());
    return results;
}

/// Likewise, but it copies and gives the tensors of which the written arguments are views.
Values runAutoFunctionalizedV2(const Call& call) {
    const std::string& op = operatorAt(call, 0);
    ViewKeywords keywords(argumentsAfter(call, 0));
    for (const c10::Argument& parameter : requireKernel(op).schema.arguments()) {
        if (isDeclaredWritten(parameter))
            keywords.resolve(parameter.name());
    }
    Values results = callForResults(call, op, keywords.arguments());
    results.insert(results.end(), keywords.bases().begin(), keywords.bases().end());
    return results;
}

} // namespace fxsleuth::libtorch
