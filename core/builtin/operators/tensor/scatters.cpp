#include "core/builtin/operators/tensor/primitives.h"
#include "core/builtin/operators/tensor/tables.h"

namespace fxsleuth::builtin {
namespace {

using namespace aten;

Combine combinationOf(const Call& call) {
    return call.has("reduce") ? combinationNamed(call["reduce"].toString()) : Combine::Replace;
}

bool includesSelf(const Call& call) {
    return !call.has("include_self") || call["include_self"].toBool();
}

Value sourceOf(const Call& call) {
    return operand(call.builder, call.argument(3), call.dtype());
}

Value updateIndexed(const Call& call, const Value& source, Combine how) {
    const Value x = call.input();
    return updateAt(x, x.axis(call.integer("dim")), flatten(call.tensor("index")), source, how,
                    includesSelf(call));
}

Values indexAdd(const Call& call) {
    return updateIndexed(call, scaled(sourceOf(call), call["alpha"]), Combine::Sum);
}

Values indexFill(const Call& call) {
    const Value x = call.input();
    const int64_t axis = x.axis(call.integer("dim"));
    return updateAt(x, axis, wrapIndices(flatten(call.tensor("index")), x.size(axis)), sourceOf(call));
}

Value scatter(const Call& call, Combine how) {
    const Value x = call.input();
    const Value index = call.tensor("index");
    if (index.count() == 0)
        return call.input();
    Value source = sourceOf(call);
    for (int64_t axis = 0; axis < source.rank(); ++axis)
        source = slice(source, axis, 0, index.size(axis));
    return scatterAlong(x, x.axis(call.integer("dim")), index, source, how, includesSelf(call));
}

Values put(const Call& call) {
    const Value x = flatten(call.input());
    if (call.tensor("index").count() == 0)
        return call.input();
    return reshape(updateAt(x, 0, wrapIndices(flatten(call.tensor("index")), x.count()),
                            flatten(call.tensor("source")),
                            call["accumulate"].toBool() ? Combine::Sum : Combine::Replace),
                   call.shape());
}

Values scatterMasked(const Call& call) {
    const Value x = flatten(expand(call.input(), call.shape()));
    const Value mask = flatten(expand(call.tensor("mask"), call.shape()));
    return reshape(replaceMasked(x, 0, mask, flatten(call.tensor("source"))), call.shape());
}

} // namespace

std::vector<Decomposition> scatterDecompositions() {
    using C = const Call&;
    return {
        {"index_copy index_reduce",
         [](C c) -> Values { return updateIndexed(c, sourceOf(c), combinationOf(c)); }},
        {"index_add", indexAdd},
        {"index_fill.int_Scalar index_fill.int_Tensor", indexFill},
        {"index_select_backward",
         [](C c) -> Values {
             const int64_t axis = c.input().axis(c.integer("dim"));
             return sumAt(c.input(), axis, c.tensor("index"), c.shape().at(axis));
         }},
        {"scatter.src scatter.value scatter.reduce scatter.value_reduce scatter_reduce.two",
         [](C c) -> Values { return scatter(c, combinationOf(c)); }},
        {"scatter_add", [](C c) -> Values { return scatter(c, Combine::Sum); }},
        {"put", put},
        {"masked_scatter", scatterMasked},
    };
}

} // namespace fxsleuth::builtin
