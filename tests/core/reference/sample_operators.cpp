#include <ATen/core/Tensor.h>
#include <torch/custom_class.h>
#include <torch/library.h>

namespace {

at::Tensor stretch(const at::Tensor& input, double factor) {
    return input.mul(factor).add(1);
}

struct Gain : torch::CustomClassHolder {
    explicit Gain(double factor) : factor(factor) {}

    double factor;
};

using GainPointer = c10::intrusive_ptr<Gain>;

} // namespace

TORCH_LIBRARY(sample, library) {
    library.class_<Gain>("Gain")
        .def(torch::init<double>())
        .def("apply",
             [](const GainPointer& gain, const at::Tensor& input) { return input.mul(gain->factor); })
        .def("__obj_flatten__",
             [](const GainPointer& gain) {
                 return std::make_tuple(std::tuple(std::string("factor"), gain->factor));
             })
        .def_pickle([](const GainPointer& gain) { return gain->factor; },
                    [](double factor) { return c10::make_intrusive<Gain>(factor); });
    library.def("stretch(Tensor input, float factor) -> Tensor");
    library.impl("stretch", c10::DispatchKey::CompositeExplicitAutograd, TORCH_FN(stretch));
}
