#include "core/builtin/aten.h"
#include "core/builtin/operators/network/blind_rows.h"
#include "core/builtin/passes/patterns/patterns.h"

#include <algorithm>
#include <cmath>

// Core ATen spells attention out at length. These patterns make it as lean as the operator's own rule does.
namespace fxsleuth::builtin {
namespace {

using namespace aten;

constexpr std::string_view kMatmul = "aten.matmul.default";
constexpr std::string_view kReshape = "aten.reshape.default";

Sizes batchOf(const Value& x) {
    return subShape(x.shape, 0, x.rank() - 2);
}

Sizes matrixOf(const Value& x) {
    return {x.size(-2), x.size(-1)};
}

/// The operands of a matrix product. Each method returns whether it found simpler ones, whose product has the
/// same elements.
struct Operands {
    const Site& site;
    Value x;
    Value y;

    /// bmm has one batch axis, so the others were merged into it.
    bool restoreBatchAxes() {
        constexpr int64_t kMaxRank = 5;
        const std::optional<Node> first = site.producer(x, kReshape);
        const std::optional<Node> second = site.producer(y, kReshape);
        if (!first || !second || x.rank() != 3 || batchOf(x) != batchOf(y))
            return false;
        const Value left = site.operandOf(*first);
        const Value right = site.operandOf(*second);
        // Either may have been reshaped for other reasons too; the one with fewer axes tells the batch.
        std::optional<Sizes> batch;
        for (const auto& [source, merged] : {std::pair(left, x), std::pair(right, y)}) {
            if (source.rank() > merged.rank() &&
                source.rank() <= (batch ? std::ssize(*batch) + 1 : kMaxRank) &&
                matrixOf(source) == matrixOf(merged))
                batch = batchOf(source);
        }
        if (!batch)
            return false;
        x = reshape(left, joinShapes({*batch, matrixOf(x)}));
        y = reshape(right, joinShapes({*batch, matrixOf(y)}));
        return true;
    }

    /// Queries and keys each come scaled by the root of the scale.
    bool joinScales() {
        const auto first = findScaling(x);
        const auto second = findScaling(y);
        if (!first || !second)
            return false;
        x = first->first * (first->second * second->second);
        y = second->first;
        return true;
    }

    /// Where each head of y is repeated for several of x, joining the rows of those spares the copies.
    bool groupHeads() {
        const std::optional<Node> swap = site.producer(y, "aten.permute.default");
        Shape swapped = firstIntegers(y.rank());
        std::swap(swapped[y.rank() - 2], swapped[y.rank() - 1]);
        if (y.rank() < 3 || batchOf(x) != batchOf(y) || (swap && swap->argument("dims").toInts() != swapped))
            return false;
        const Value repeated = swap ? site.operandOf(*swap) : y;
        const std::optional<Node> merge = site.producer(repeated, kReshape);
        const auto copy = merge ? site.producer(site.operandOf(*merge), "aten.expand.default") : std::nullopt;
        if (!copy || site.operandOf(*copy).rank() != y.rank() + 1)
            return false;

        const int64_t axis = y.rank() - 3;
        const Value single = site.operandOf(*copy);
        const Value copies = site.operandOf(*merge);
        const Size heads = single.size(axis);
        const Size members = copies.size(axis + 1);
        const Sizes outer = subShape(y.shape, 0, axis);
        const Sizes matrix = matrixOf(repeated);
        if (single.shape != joinShapes({outer, {heads, 1}, matrix}) ||
            copies.shape != withSize(single.shape, axis + 1, members))
            return false;
        x = reshape(x, joinShapes({outer, {heads, members * x.size(-2), x.size(-1)}}));
        y = reshape(single, joinShapes({outer, {heads}, matrix}));
        if (swap)
            y = permute(y, swapped);
        return true;
    }

private:
    /// Only factors so moderate that their product can neither overflow nor vanish.
    std::optional<std::pair<Value, double>> findScaling(const Value& scaled) const {
        constexpr double kSmallest = 0x1p-10;
        const std::optional<Node> node = site.soleProducer(scaled, "aten.mul.Tensor");
        const std::optional<double> factor = node ? uniformValue(site.operandOf(*node, 1)) : std::nullopt;
        if (!factor || std::clamp(*factor, kSmallest, 1.0) != *factor ||
            site.operandOf(*node).shape != scaled.shape)
            return std::nullopt;
        return std::pair(site.operandOf(*node), *factor);
    }
};

std::optional<Value> simplifyProduct(const Site& site) {
    // Another type may be refused, and then the refusal should name the product and not a reshape.
    if (site.dtype() != DType::Float32)
        return std::nullopt;
    Operands operands{site, site.input(), site.tensor(1)};
    bool isSimpler = operands.restoreBatchAxes();
    isSimpler |= operands.joinScales();
    isSimpler |= operands.groupHeads();
    return isSimpler ? std::optional(reshape(matmul(operands.x, operands.y), site.shape())) : std::nullopt;
}

/// Whether the condition says of each row that all its scores are -inf.
bool searchesRows(const Site& site, const Value& condition, const Value& scores) {
    const auto before = [&](const std::optional<Node>& node, std::string_view op) {
        return node ? site.producer(site.operandOf(*node), op) : std::nullopt;
    };
    const auto any = before(site.producer(condition, "aten.logical_not.default"), "aten.amax.default");
    const auto isHidden = before(before(any, "aten.logical_not.default"), "aten.eq.Tensor");
    return isHidden && site.operandOf(*isHidden).name == scores.name &&
           uniformValue(site.operandOf(*isHidden, 1)) == -INFINITY &&
           any->argument("dim").toInts() == Shape{scores.rank() - 1} && any->argument("keepdim").toBool();
}

bool isProduct(const Site& site, const Value& value) {
    const std::optional<Node> node = site.producer(value, kReshape);
    return site.producer(node ? site.operandOf(*node) : value, kMatmul).has_value();
}

bool isZero(const Site& site, const Value& value) {
    const std::optional<Node> node = site.producer(value, "aten.expand.default");
    return uniformValue(node ? site.operandOf(*node) : value) == 0.0;
}

/// A query that sees no key gets zeros. Short of infinite products only the mask can hide them all, and the
/// mask is smaller than the scores, often constant, and the same in each layer.
std::optional<Value> guardOnlyTheMask(const Site& site) {
    Value weights = site.tensor(2);
    const std::optional<Node> plain = site.producer(weights, "aten._softmax.default");
    if (!plain || weights.shape != site.shape() || !isZero(site, site.tensor(1)))
        return std::nullopt;
    const Value scores = site.operandOf(*plain);
    if (!searchesRows(site, site.input(), scores))
        return std::nullopt;
    if (isProduct(site, scores))
        return weights;
    const std::optional<Node> sum = site.producer(scores, "aten.add.Tensor");
    if (!sum || !isProduct(site, site.operandOf(*sum)))
        return std::nullopt;
    const std::optional<BlindRows> blind = findBlindRows(site.operandOf(*sum, 1));
    return blind ? softmax(site.operandOf(*sum) + blind->bias) * blind->seesAny : weights;
}

} // namespace

std::vector<Pattern> attentionPatterns() {
    return {{kMatmul, simplifyProduct}, {"aten.where.self", guardOnlyTheMask}};
}

} // namespace fxsleuth::builtin
