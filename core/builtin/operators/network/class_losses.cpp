#include "core/builtin/operators/math/primitives.h"
#include "core/builtin/operators/network/losses.h"
#include "core/builtin/operators/network/tables.h"
#include "core/builtin/operators/tensor/primitives.h"

// The losses whose targets are classes.
namespace fxsleuth::builtin {
namespace {

using namespace aten;

/// As [samples, classes, places].
Value asScores(const Value& x) {
    const Sizes shape = padToRank(x.shape, 2);
    return reshape(x, {shape[0], shape[1], product(subShape(shape, 2, std::ssize(shape)))});
}

Value sumOverClasses(const Call& call, const Value& terms) {
    if (!call.has("weight"))
        return sum(terms, {1}, true);
    return sum(terms * reshape(call.tensor("weight"), {terms.size(1), 1}), {1}, true);
}

/// `smoothing` is the share of the target that is spread over all classes.
Values negativeLogLikelihood(const Call& call, const Value& scores, double smoothing) {
    const Value given = reshape(cast(call.tensor("target"), DType::Int64), withSize(scores.shape, 1, 1));
    const Value counts = compare("ne", given, call["ignore_index"]);
    const Value classes = where(counts, given, 0);
    const Value weights = where(counts,
                                call.has("weight") ? take(call.tensor("weight"), 0, classes)
                                                   : call.builder.scalar(1, scores.dtype),
                                0);
    Value likelihoods = gatherAlong(scores, 1, classes) * weights;
    if (smoothing > 0) {
        const Value spread = sumOverClasses(call, scores) * smoothing / call.builder.number(scores.size(1));
        likelihoods = likelihoods * (1 - smoothing) + spread;
    }
    const Value losses = where(counts, -likelihoods, 0);
    const Value totalWeight = sumOfAll(weights);
    const Reduction reduction = reductionOf(call);
    Values results =
        reduction == Reduction::Mean ? sumOfAll(losses) / totalWeight : reduceLosses(call, losses);
    if (call.node.results.size() == 2) {
        const bool isTallied = reduction != Reduction::None || call.input().rank() == 1;
        results.push_back(isTallied ? totalWeight : call.builder.scalar(0, scores.dtype));
    }
    return results;
}

Values crossEntropy(const Call& call, const Value& logits) {
    const Value scores = logSoftmax(asScores(logits), 1);
    const double smoothing = call.has("label_smoothing") ? call["label_smoothing"].toDouble() : 0;
    if (!isFloating(call.tensor("target").dtype))
        return negativeLogLikelihood(call, scores, smoothing);
    Value probabilities = asScores(cast(call.tensor("target"), scores.dtype));
    if (smoothing > 0) {
        const Value spread =
            call.builder.scalar(smoothing, scores.dtype) / call.builder.number(scores.size(1));
        probabilities = probabilities * (1 - smoothing) + spread;
    }
    return reduceLosses(call, -sumOverClasses(call, scores * probabilities));
}

/// Torch works through the batch in chunks, which changes only the memory that it needs.
Values linearCrossEntropy(const Call& call) {
    return crossEntropy(
        call, linear(call.input(), call.tensor("linear_weight"), call.optionalTensor("linear_bias")));
}

Value asRows(const Value& x) {
    return reshape(x, padToRank(x.shape, 2));
}

Values multiMargin(const Call& call) {
    const Value x = asRows(call.input());
    const Value classes = reshape(call.tensor("target"), {x.size(0), 1});
    Value terms = maximum(x - gatherAlong(x, 1, classes) + call["margin"], 0);
    if (call["p"].toDouble() != 1)
        terms = terms * terms;
    if (call.has("weight"))
        terms = terms * take(flatten(call.tensor("weight")), 0, classes);
    const Value isOther = compare("ne", classes, range(call.builder, x.size(1)));
    return reduceLosses(call, reduce("mean.dim", where(isOther, terms, 0), {1}, false));
}

/// Each row of the target lists classes, up to its first negative number.
Values multiLabelMargin(const Call& call) {
    const Value x = asRows(call.input());
    const Value listed = asRows(call.tensor("target"));
    const Value places = range(call.builder, x.size(1));
    const Argument count = call.builder.number(x.size(1));
    const Value ends = reduce("amin.default", where(compare("lt", listed, 0), places, count), {1}, true);
    const Value isListed = compare("lt", places, ends);
    const Value isTarget = any(oneHot(where(isListed, listed, -1), x.size(1)), {1}, true);
    // Along axis 1 lie the listed classes, and along axis 2 all classes.
    const Value own = unsqueeze(gatherAlong(x, 1, where(isListed, listed, 0)), 2);
    const Value terms = maximum(1 - own + unsqueeze(x, 1), 0);
    const Value counts = both(negation(isTarget), unsqueeze(isListed, 2));
    Values results = reduceLosses(call, sum(where(counts, terms, 0), {1, 2}, false) / count);
    if (call.node.results.size() == 2)
        results.push_back(reshape(cast(isTarget, x.dtype), call.shape(1)));
    return results;
}

} // namespace

std::vector<Decomposition> classLossDecompositions() {
    return {
        {"nll_loss nll_loss2d nll_loss_nd nll_loss_forward nll_loss2d_forward",
         [](const Call& call) { return negativeLogLikelihood(call, asScores(call.input()), 0); }},
        {"cross_entropy_loss", [](const Call& call) { return crossEntropy(call, call.input()); }},
        {"torch_nn::_linear_cross_entropy_batch_chunked "
         "torch_nn::_linear_cross_entropy_batch_chunked_no_reduction",
         linearCrossEntropy},
        {"multi_margin_loss", multiMargin},
        {"multilabel_margin_loss multilabel_margin_loss_forward", multiLabelMargin},
    };
}

} // namespace fxsleuth::builtin
