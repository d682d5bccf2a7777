"""Small programs that cover the converter's rules. A case is a function or a module, then its inputs."""

import torch
import torch.nn.functional as F
from torch import nn

torch.manual_seed(0)


def floats(*shape):
    return torch.randn(shape)


def integers(low, high, *shape):
    return torch.randint(low, high, shape)


def flags(*shape):
    return torch.rand(shape) > 0.5


class Each(nn.Module):
    """Applies each layer to the same input. Norms get statistics that make them do something."""

    def __init__(self, *layers):
        super().__init__()
        self.layers = nn.ModuleList(layers)
        for tensor in self.state_dict().values():
            if tensor.is_floating_point() and tensor.dim() == 1:
                tensor.uniform_(0.5, 1.5)

    def forward(self, x):
        return [layer(x) for layer in self.layers]


def write_through_views(x):
    y = x.clone()
    row = y[1]
    y[:, 1:5:2] *= 3
    y.t()[0].add_(1)
    y.view(-1)[2:4] = 7
    y.split(2, dim=1)[1].neg_()
    F.dropout(y, training=False).sub_(0.5)
    y.t().reshape(-1).mul_(100)  # A copy, so y stays as it is.
    y.t().contiguous().zero_()
    y.reshape(2, -1).mul_(2)
    return y, row


def no_grad_region(x):
    with torch.no_grad():
        y = x.sin()
    return y * x


def channels_last_region(x, weight, other):
    y = F.conv2d(x, weight, padding=1)
    z = torch.cat([y.sigmoid() * y.mean((2, 3), keepdim=True), y + other], 1)
    return (
        F.pad(z[:, 1:, ::2], (1, 2, 0, 1, 3, 0)),
        z.sum(1),
        z.amax((0, 3)),
        z.permute(0, 3, 2, 1),
        z.cumsum(2),
    )


def attention(q, k, v, mask, bias):
    attend = F.scaled_dot_product_attention
    return (
        attend(q, k, v),
        attend(q, k, v, mask, scale=0.3),
        attend(q, k, v, bias),
        attend(q, k, v, is_causal=True),
        attend(q, k[:, :2], v[:, :2], enable_gqa=True),
    )


IMAGE = floats(2, 4, 9, 8)
HIDES_ONE_ROW = flags(5, 5).index_fill(0, torch.tensor([2]), False)

CASES = {
    "arithmetic": (
        lambda x, y: (
            x + y,
            x.sub(y, alpha=2),
            1 - x,
            x * y,
            x / y,
            2 / x,
            -x,
            x**2,
            x**3,
            x.abs() ** 1.5,
            torch.maximum(x, y),
            x.clamp(-0.3, 0.4),
            x.clamp(min=y),
            x.square(),
            x.sign(),
        ),
        floats(3, 4),
        floats(4),
    ),
    "functions": (
        lambda x: (
            x.exp(),
            x.abs().log(),
            x.abs().log2(),
            x.abs().sqrt(),
            x.abs().rsqrt(),
            x.sin(),
            x.cos(),
            x.floor(),
            x.ceil(),
            x.round(),
            x.trunc(),
            torch.minimum(x, x.tanh()),
        ),
        floats(3, 4) * 3,
    ),
    "activations": (
        Each(
            nn.ReLU(),
            nn.ReLU6(),
            nn.Hardtanh(),
            nn.GELU(),
            nn.GELU("tanh"),
            nn.SiLU(),
            nn.Sigmoid(),
            nn.Hardswish(),
            nn.Hardsigmoid(),
            nn.LeakyReLU(),
            nn.PReLU(4),
            nn.Softmax(1),
            nn.LogSoftmax(-1),
        ),
        IMAGE * 4,
    ),
    "integers": (
        lambda i, j: (
            i + j,
            i * 3,
            i - 1,
            -i,
            i.abs(),
            i.relu(),
            i.clamp(-1, 2),
            i / 2,
            i + 0.5,
            i > 0.5,
            i == j,
            i.sum(),
            i.cumsum(0),
            i.amax(1),
            i.to(torch.int8) * 100,
            i.float(),
            i.bool(),
        ),
        integers(-5, 5, 3, 4),
        integers(-5, 5, 4).int(),
    ),
    "large_integers": (
        lambda i, j: (
            i + j,
            i * 3,
            i - j,
            i > j,
            i == j,
            torch.maximum(i, j),
            i.abs(),
            i.sum(0),
            i.amin(0),
            i.cumsum(1),
            torch.where(i > j, i, j),
            F.pad(i, (1, 1), value=5),
            i[:, ::2],
            i.t(),
        ),
        integers(-3, 3, 3, 4) + 2**40,
        integers(-3, 3, 4) + 2**40,
    ),
    "narrow_types": (
        lambda *tensors: [
            y
            for x in tensors
            for y in (
                x.t(),
                x[:, ::2],
                x[1],
                x.flip(0),
                x.expand(2, 3, 4),
                x + x,
                torch.cat([x, x]),
                x.tril(),
                x.float(),
                x.amax(0),
            )
        ],
        flags(3, 4),
        *(integers(0, 120, 3, 4).to(t) for t in (torch.uint8, torch.int8, torch.int16, torch.int32)),
    ),
    "casts": (
        lambda x, h, d: (
            x.half(),
            x.double(),
            x.int(),
            x.bool(),
            h.float(),
            d.float(),
            h.view(-1),
            d,
            h.long(),
        ),
        floats(2, 3) * 5,
        floats(2, 3).half(),
        floats(3).double(),
    ),
    "logic": (
        lambda a, b, x: (
            a & b,
            a | b,
            a ^ b,
            ~a,
            a == b,
            a.any(1),
            a.all(),
            a.sum(),
            x.logical_not(),
            x >= 0,
            torch.where(a, x, 2.0),
            x.masked_fill(b, -1),
            a.expand(2, 3, 4),
            a.t(),
            a[1:],
            a * x,
        ),
        flags(3, 4),
        flags(4),
        floats(3, 4),
    ),
    "scalars": (
        lambda s, b, x: (
            s + 1,
            s * x,
            x.sum(),
            b & (x > 0),
            s.view(1, 1),
            x[1],
            s.expand(3),
            torch.where(b, s, x),
        ),
        floats(),
        flags(),
        floats(3),
    ),
    "many_axes": (
        lambda x, y: (x + y, x > y, x.permute(5, 3, 1, 0, 2, 4), x[:, :, :, 1:], torch.where(x > 0, x, y)),
        floats(2, 3, 2, 3, 2, 3),
        floats(3, 1, 3, 1, 3),
    ),
    "movement": (
        lambda x: (
            x.flatten(1),
            x.transpose(0, 2),
            x[:, -2],
            x[..., 1::3],
            *x.chunk(2, 2),
            *x.unbind(0),
            torch.stack([x, -x], -1),
            x.repeat(2, 1, 2, 1, 1),
            x.roll((1, -2), (1, 3)),
            x.flip(0, 2),
            x.tril(1),
            x.triu(),
            x.diff(dim=1),
            F.pixel_shuffle(x, 2),
            x.unsqueeze(1).squeeze(),
        ),
        IMAGE,
    ),
    "padding": (
        lambda x: (
            [F.pad(x, (1, -2, 0, 3), value=1.5)]
            + [F.pad(x, (1, 2, 3, 0), mode) for mode in ("reflect", "replicate", "circular")]
        ),
        IMAGE,
    ),
    "indexing": (
        lambda x, i, j, m: (
            x[i],
            x[:, i, j],
            x[i, :, j],
            x.gather(1, j.expand(2, 5, 3)),
            x.index_select(2, j),
            F.embedding(j, x[0]),
            m[i, j],
            (x * 9).long().gather(0, j.view(1, 1, 3)),
        ),
        floats(4, 5, 6),
        integers(-4, 4, 2, 1),
        integers(0, 4, 3),
        flags(4, 4),
    ),
    "reductions": (
        lambda x: (
            x.mean(),
            x.mean((-1, -2), True),
            x.sum(1),
            x.amin(0),
            *x.max(2),
            x.argmin(),
            x.argmax(1, True),
            x.var(1),
            x.std((2, 3), correction=0),
            F.normalize(x),
        ),
        IMAGE,
    ),
    "products": (
        lambda x, w, b, y: (
            F.linear(x, w, b),
            torch.addmm(b, x[0], w.t()),
            x @ y,
            x @ w[0],
            w[0] @ y,
            torch.baddbmm(b, x, y, beta=2, alpha=3),
            x[None] @ y,
        ),
        floats(2, 3, 4),
        floats(5, 4),
        floats(5),
        floats(2, 4, 5),
    ),
    "dense_layers": (
        Each(
            nn.Linear(8, 3),
            nn.Sequential(nn.Linear(8, 3, bias=False), nn.ReLU()),
            nn.LayerNorm((9, 8)),
            nn.RMSNorm(8),
            nn.GroupNorm(2, 4),
            nn.InstanceNorm2d(4, affine=True),
            nn.BatchNorm2d(4),
        ),
        IMAGE,
    ),
    "norms_with_run_time_weights": (
        lambda x, w, b: (
            F.batch_norm(x, b, w.abs(), w, b),
            *torch.native_layer_norm(x.mT, [4], w, b, 1e-5),
            *torch.ops.aten._native_batch_norm_legit_no_training(x, w, b, b, w.abs(), 0.1, 1e-5),
        ),
        floats(2, 4, 3),
        floats(4),
        floats(4),
    ),
    "convolutions": (
        Each(
            nn.Conv2d(4, 6, 3, padding=1),
            nn.Conv2d(4, 6, 3, 2, 1),
            nn.Conv2d(4, 6, (2, 3), (3, 1), (2, 0)),
            nn.Conv2d(4, 6, 3, dilation=2, groups=2),
            nn.Conv2d(4, 8, 3, 2, 1, groups=4, bias=False),
            nn.Conv2d(4, 4, 4, padding="same"),
            nn.Conv2d(4, 2, 1, 2),
            nn.ConvTranspose2d(4, 3, 3, 2, 1, 1),
            nn.Sequential(nn.Flatten(2), nn.Conv1d(4, 3, 5, 2, 1), nn.ConvTranspose1d(3, 2, 2, 3)),
            nn.Sequential(nn.Conv2d(4, 6, 3), nn.BatchNorm2d(6), nn.ReLU6(inplace=True)),
        ),
        IMAGE,
    ),
    "convolutions_with_run_time_weights": (
        lambda x, w, d, b: (F.conv2d(x, w, b, padding=1), F.conv2d(x, d, None, 2, 1, groups=4)),
        IMAGE,
        floats(4, 4, 3, 3),
        floats(4, 1, 3, 3),
        floats(4),
    ),
    "pooling": (
        Each(
            nn.MaxPool2d(3, 2, 1),
            nn.MaxPool2d(2, ceil_mode=True),
            nn.MaxPool2d(3, 2, 1, return_indices=True),
            nn.AvgPool2d(2),
            nn.AvgPool2d(3, 2, 1, ceil_mode=True),
            nn.AvgPool2d(3, 1, 1, count_include_pad=False),
            nn.AdaptiveAvgPool2d(1),
            nn.AdaptiveAvgPool2d((3, 2)),
            nn.AdaptiveAvgPool2d((4, 3)),
        ),
        IMAGE.round() - 2,
    ),
    "resizing": (
        Each(
            nn.Upsample(scale_factor=2),
            nn.Upsample((5, 13)),
            nn.Upsample((5, 13), mode="bilinear"),
            nn.Upsample(scale_factor=2, mode="bilinear", align_corners=True),
        ),
        IMAGE,
    ),
    "attention": (attention, *floats(3, 2, 4, 5, 8).clone().unbind(), HIDES_ONE_ROW, floats(4, 5, 5)),
    "channels_last_region": (channels_last_region, IMAGE, floats(3, 4, 3, 3), floats(8)),
    "write_through_views": (write_through_views, floats(3, 6)),
    "no_grad_region": (no_grad_region, floats(3)),
    "awkward_signature": (
        lambda x, unused, n: (
            x,
            x,
            x.clone(),
            torch.arange(4),
            x[:0],
            None,
            n,
            *[x + n] * 2,
            torch.tensor(2.0),
        ),
        floats(3, 4).t(),
        flags(2),
        3,
    ),
    "nothing_left_to_run": (lambda x: torch.full_like(x, 2).cumsum(0) > 3, floats(3)),
}
