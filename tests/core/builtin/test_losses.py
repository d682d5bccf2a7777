"""Losses, compared with PyTorch on LiteRT."""

import pytest
import torch
import torch.nn.functional as F
from torch.export import Dim

from tests.core.builtin.operator_cases import floats, integers


def comparing(x, y, z, reduction):
    signs = z.sign()
    options = {"reduction": reduction}
    return (
        F.l1_loss(x, y, **options),
        F.mse_loss(x, y, **options),
        F.smooth_l1_loss(x, y, beta=0.7, **options),
        F.smooth_l1_loss(x, y, beta=0, **options),
        F.huber_loss(x, y, delta=1.3, **options),
        F.binary_cross_entropy(x.clamp(0, 1), y.sigmoid(), z[0], **options),
        F.binary_cross_entropy_with_logits(x * 50, y.sigmoid(), z, pos_weight=z[0].abs(), **options),
        F.soft_margin_loss(x, signs, **options),
        F.kl_div(x, y.relu(), reduction="batchmean" if reduction == "mean" else reduction),
        F.kl_div(x, y, log_target=True, reduction="none"),
        F.poisson_nll_loss(x, y * 3, full=True, **options),
        F.poisson_nll_loss(x.abs(), y, log_input=False, **options),
        F.margin_ranking_loss(x, y, signs, margin=0.3, **options),
        F.hinge_embedding_loss(x, signs, margin=0.5, **options),
        F.cosine_embedding_loss(x, y, signs[:, 0], margin=-0.2, **options),
        F.triplet_margin_loss(x, y, z, p=3, swap=True, **options),
        F.multilabel_soft_margin_loss(x, signs.relu(), **options),
    )


def classifying(x, classes, weight, reduction):
    options = {"reduction": reduction}
    rows, row_classes = x[..., 0], classes[:, 0]
    return (
        F.nll_loss(x, classes, weight, ignore_index=2, **options),
        F.nll_loss(rows[0], row_classes[0], **options),
        F.cross_entropy(x, classes.masked_fill(classes == 1, -100), weight, label_smoothing=0.2, **options),
        F.cross_entropy(rows, x[..., 1].softmax(1), weight, label_smoothing=0.1, **options),
        F.multi_margin_loss(rows, row_classes, p=2, margin=0.6, weight=weight, **options),
        F.multilabel_margin_loss(rows, classes - 1, **options),
    )


@pytest.mark.parametrize("reduction", ["none", "mean", "sum"])
def test_matches_torch_at_any_batch(reduction, judge):
    def inputs(batch):
        compared = [floats(batch, 5) for _ in range(3)]
        return (*compared, floats(batch, 5, 5), integers(0, 5, batch, 5), torch.rand(5) + 0.5)

    judge.check(
        lambda *tensors: (comparing(*tensors[:3], reduction), classifying(*tensors[3:], reduction)),
        *inputs(6),
        dynamic_shapes=[{0: Dim.DYNAMIC}] * 5 + [None],
        more_inputs=[inputs(1)],
    )


def test_integer_scores_wrap_around_before_the_margin(judge):
    scores = torch.arange(0, 240, 20, dtype=torch.uint8).reshape(3, 4)
    judge.check(lambda x, y, t: F.margin_ranking_loss(x, y, t, reduction="none"), *scores.flip(0))
