#include "core/builtin/operators/tensor/primitives.h"
#include "core/builtin/operators/tensor/tables.h"

namespace fxsleuth::builtin {
namespace {

using namespace aten;

Values indexSelect(const Call& call) {
    const Value x = reshape(call.input(), padToRank(call.input().shape, 1));
    return reshape(take(x, x.axis(call.integer("dim")), call.tensor("index")), call.shape());
}

/// The index before it was expanded, if it was.
Value unexpanded(const Value& index) {
    const Node* producer = index.builder->producerOf(index.name);
    if (producer == nullptr || producer->op != "aten.expand.default")
        return index;
    const Value source = index.builder->value(producer->argument("self").toValueName());
    return reshape(source, padToRank(source.shape, index.rank()));
}

/// Where the index does not vary along the last axes, whole rows move at once.
Value gatherRows(const Value& x, int64_t axis, const Value& index, const Sizes& shape) {
    int64_t cut = index.rank();
    while (cut > axis + 1 && index.shape[cut - 1] == 1 && shape[cut - 1] == x.shape.at(cut - 1))
        --cut;
    if (cut == index.rank())
        return gatherAlong(x, axis, expand(index, shape));
    const Sizes outer = subShape(x.shape, 0, cut);
    const Value rows = reshape(x, {product(outer), product(subShape(x.shape, cut, x.rank()))});
    const Value picks = expand(reshape(index, subShape(index.shape, 0, cut)), subShape(shape, 0, cut));
    return reshape(take(rows, 0, flatPositions(outer, axis, picks)), shape);
}

Values gather(const Call& call) {
    const Value x = call.input();
    return gatherRows(x, x.axis(call.integer("dim")), unexpanded(call.tensor("index")), call.shape());
}

Value takeFlat(const Call& call) {
    const Value x = flatten(call.input());
    return reshape(take(x, 0, wrapIndices(call.tensor(1), x.count())), call.shape());
}

Values takeAlong(const Call& call) {
    if (!call.has("dim"))
        return takeFlat(call);
    const int64_t axis = call.input().axis(call.integer("dim"));
    const Sizes shape = call.shape();
    const Value x =
        shape.empty() ? call.input() : expand(call.input(), withSize(shape, axis, call.input().size(axis)));
    return gatherRows(x, axis, wrapIndices(call.tensor("indices"), x.size(axis)), shape);
}

} // namespace

std::vector<Decomposition> gatherDecompositions() {
    using C = const Call&;
    return {
        {"embedding", [](C c) -> Values { return take(c.input(), 0, c.tensor("indices")); }},
        {"index_select", indexSelect},
        {"gather", gather},
        {"take", [](C c) -> Values { return takeFlat(c); }},
        {"take_along_dim", takeAlong},
    };
}

} // namespace fxsleuth::builtin
