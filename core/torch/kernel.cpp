#include "core/torch/kernel.h"

#include "core/support/error.h"
#include "core/torch/operators.h"
#include "core/torch/python_kernels.h"

#include <ATen/core/dispatch/Dispatcher.h>
#include <torch/csrc/jit/frontend/function_schema_parser.h>

namespace fxsleuth::libtorch {
namespace {

Kernels ownKernels() {
    Kernels kernels;
    addQuantisedKernels(kernels);
    addPrimitiveKernels(kernels);
    return kernels;
}

std::optional<Kernel> findInDispatcher(const std::string& op) {
    const size_t firstDot = op.find('.');
    const size_t lastDot = op.rfind('.');
    if (firstDot == lastDot)
        return std::nullopt;
    const std::string overload = op.substr(lastDot + 1);
    const auto handle = c10::Dispatcher::singleton().findSchema(
        {op.substr(0, firstDot) + "::" + op.substr(firstDot + 1, lastDot - firstDot - 1),
         overload == "default" ? "" : overload});
    if (!handle)
        return std::nullopt;
    return Kernel{handle->schema(), [handle = *handle](Values stack) {
                      handle.callBoxed(stack);
                      return stack;
                  }};
}

} // namespace

void addKernel(Kernels& kernels, const std::string& schema, std::function<Values(Values)> run) {
    Kernel kernel{torch::jit::parseSchema(schema), std::move(run)};
    std::string name = kernel.schema.name();
    name.replace(name.find("::"), 2, ".");
    const std::string overload = kernel.schema.overload_name();
    kernels.emplace(name + "." + (overload.empty() ? "default" : overload), std::move(kernel));
}

const Kernel* findKernel(const std::string& op) {
    static Kernels known = ownKernels();
    if (const auto found = known.find(op); found != known.end())
        return &found->second;
    if (std::optional<Kernel> kernel = findInDispatcher(op))
        return &known.emplace(op, std::move(*kernel)).first->second;
    return findPythonKernel(op);
}

const Kernel& requireKernel(const std::string& op) {
    if (const Kernel* kernel = findKernel(op))
        return *kernel;
    throw Error("LibTorch {} has no operator {}; name the library that defines it with --load-library "
                "LIB.so, or the Python module with --import MODULE",
                version(), op);
}

bool isDeclaredWritten(const c10::Argument& parameter) {
    const c10::AliasInfo* alias = parameter.alias_info();
    return alias != nullptr &&
           (alias->isWrite() || std::ranges::any_of(alias->containedTypes(), &c10::AliasInfo::isWrite));
}

void forEachTensor(const c10::IValue& value, const std::function<void(const at::Tensor&)>& visit) {
    if (value.isTensor() && value.toTensor().defined()) {
        visit(value.toTensor());
    } else if (value.isList()) {
        for (const c10::IValue& item : value.toListRef())
            forEachTensor(item, visit);
    }
}

} // namespace fxsleuth::libtorch
