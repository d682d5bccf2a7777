#include "core/builtin/operators/math/tables.h"
#include "core/builtin/tfl/tfl.h"

namespace fxsleuth::builtin {
namespace {

Value reduce(std::string_view name, const Call& call) {
    const Value x = tfl::widen(call.input());
    return tfl::cast(tfl::op(name, x, {tfl::integers(call.builder, call["dim"].toInts())}, x.dtype,
                             call.shape(), {{"keep_dims", call["keepdim"]}}),
                     call.dtype());
}

Value findExtreme(std::string_view name, const Call& call) {
    return tfl::op(name, tfl::widen(call.input()), {tfl::integers(call.builder, {call.integer("dim")})},
                   DType::Int64, call.shape(), {{"output_type", std::string("INT64")}});
}

Values cumulativeSum(const Call& call) {
    const Value x = tfl::widen(call.input());
    return tfl::cast(tfl::op("CUMSUM", x, {call.builder.scalar(call["dim"], DType::Int32)}, x.dtype, x.shape),
                     call.dtype());
}

} // namespace

std::vector<Lowering> reductionLowerings() {
    using C = const Call&;
    using enum LayoutRole;
    return {
        {"amax", [](C c) -> Values { return reduce("REDUCE_MAX", c); }, AlongAxes},
        {"amin", [](C c) -> Values { return reduce("REDUCE_MIN", c); }, AlongAxes},
        {"argmax", [](C c) -> Values { return findExtreme("ARG_MAX", c); }},
        {"argmin", [](C c) -> Values { return findExtreme("ARG_MIN", c); }},
        {"cumsum", cumulativeSum, AlongAxes},
        {"mean.dim", [](C c) -> Values { return reduce("MEAN", c); }, AlongAxes},
        {"sum.dim_IntList", [](C c) -> Values { return reduce("SUM", c); }, AlongAxes},
    };
}

} // namespace fxsleuth::builtin
