"""The reference against eager PyTorch, on what goes beyond plain ATen operators."""

import json
import zipfile

import numpy as np
import pytest
import torch
import torch.ao.quantization.fx._decomposed
from torch._higher_order_ops import associative_scan, hints_wrapper, scan, while_loop
from torch._higher_order_ops.map import map as map_rows
from torch._higher_order_ops.out_dtype import out_dtype
from torch.export.experimental import _export_forward_backward

from tests.support.programs import assert_matches, export, operators_in, run, save

aten, prims, quantised = torch.ops.aten, torch.ops.prims, torch.ops.quantized_decomposed


def noise(*shape):
    return torch.randn(*shape, generator=torch.Generator().manual_seed(sum(shape)))


def per_tensor(x):
    results = []
    for dtype, low, high in [(torch.int8, -127, 127), (torch.uint8, 0, 255), (torch.int16, -999, 999)]:
        bounds = torch.tensor(low), torch.tensor(high)
        steps = quantised.quantize_per_tensor(x, 0.02, 3, low, high, dtype)
        results += [steps, quantised.dequantize_per_tensor(steps, 0.02, 3, low, high, dtype)]
        results.append(quantised.dequantize_per_tensor(steps, 0.3, 3, low, high, dtype, out_dtype=torch.half))
        for choose in [quantised.choose_qparams, quantised.choose_qparams_symmetric]:
            results += choose.tensor(x * 0, low, high, 1e-4, dtype)
            results += choose.tensor(x.abs() + 1, low, high, 1e-4, dtype)
            chosen = choose.tensor(x, low, high, 1e-7, dtype)
            results += [*chosen, quantised.quantize_per_tensor.tensor(x, *chosen, low, high, dtype)]
            results.append(quantised.dequantize_per_tensor.tensor(steps, *chosen, low, high, dtype))
        results.append(quantised.quantize_per_tensor.tensor2(x, *chosen, *bounds, dtype))
        results.append(quantised.dequantize_per_tensor.tensor2(steps, *chosen, *bounds, dtype))
    return results


def per_channel(x):
    results = []
    for axis, scale_type in [(0, torch.float32), (1, torch.float64)]:
        zeros = torch.arange(x.shape[axis]) % 7 - 3
        scales = (zeros.to(scale_type) + 4) / 100
        steps = quantised.quantize_per_channel(x, scales, zeros, axis, -100, 100, torch.int8)
        results += [steps, quantised.fake_quant_per_channel(x.float(), scales, zeros, axis, -50, 50)]
        for given in [zeros, None]:
            results.append(
                quantised.dequantize_per_channel(steps, scales, given, axis, -100, 100, torch.int8)
            )
    return results


def per_token_and_group(x):
    results = [quantised.convert_element_type.no_fuse(x, torch.float64)]
    for choose in [quantised.choose_qparams_per_token, quantised.choose_qparams_per_token_asymmetric]:
        chosen = choose(x, torch.int8)
        steps = quantised.quantize_per_token(x, *chosen, -128, 127, torch.int8)
        results += [
            *chosen,
            steps,
            quantised.dequantize_per_token(steps, *chosen, -128, 127, torch.int8, x.dtype),
        ]
    zeros = (torch.arange(x.numel() // 8) % 5 - 2).reshape(x.shape[0], -1)
    scales = (zeros + 3) / 50
    steps = quantised.quantize_per_channel_group(x, scales, zeros, -8, 7, torch.int8, 8)
    for given in [zeros, None]:
        results.append(
            quantised.dequantize_per_channel_group(steps, scales, given, -8, 7, torch.int8, 8, x.dtype)
        )
    return [*results, steps]


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16], ids=str)
@pytest.mark.parametrize("function", [per_tensor, per_channel, per_token_and_group])
def test_quantised_operators_match_bit_for_bit(function, dtype, tmp_path):
    # Half of the values lie on or next to a tie, where the order of the arithmetic shows.
    x = torch.cat([noise(16, 32), torch.arange(-256, 256).reshape(16, 32) / 100]).to(dtype)
    assert_matches(run(save(export(function, x), tmp_path)), function(x))


def primitives(x):
    return (
        prims.convert_element_type(x * 9, torch.int16),
        prims.broadcast_in_dim(x, [2, 4, 3, 6], [1, 3]),
        prims.iota(5, start=7, step=-2, dtype=torch.int32, device=x.device, requires_grad=False),
        prims.split_dim(x, 1, 2),
        prims.collapse_view(x, 0, 1),
        prims.squeeze(x[None, :, None], [0, 2]),
        prims.transpose(x, [1, 0]),
        prims.view_of(x),
        prims.rev(x, [1]),
        prims.device_put(x, x.device),
        prims.sum(x, [1]),
        prims.var(x, [0], 0),
    )


def branches(x):
    def inner(y):
        return torch.cond(y.mean() > 9, lambda z: (z + 1, z * 2), lambda z: (z - 1, z.cos()), (y,))

    return [torch.cond(x.sum() * sign > 0, inner, lambda y: (y.sin(), y + x), (x,)) for sign in (1, -1)]


def loops(x):
    counted = while_loop(lambda i, y: i < 3, lambda i, y: (i + 1, y * x), (torch.tensor(0), x + 1))
    never = while_loop(lambda y: y.sum() > 99, lambda y: (y - 1,), (x * 2,))
    return counted[1] + counted[0], never


def scans(x):
    def step(carry, row):
        return carry * 0.5 + row, (carry - row * x[0, 0], row.sum())

    return scan(step, x[0] * 0, x), scan(step, torch.ones(4), x, dim=1, reverse=True)


def associative_scans(x):
    def compose(first, second):
        return first[0] * second[0], first[1] * second[0] + second[1]

    return [
        associative_scan(compose, (x.cos(), x.sin()), dim=dim, reverse=reverse, combine_mode="pointwise")
        for dim, reverse in [(0, False), (1, True)]
    ]


def regions(x):
    with torch.autocast("cpu", torch.bfloat16):
        low = x @ x.T
        with torch.autocast("cpu", enabled=False):
            full = x @ x.T
    with torch.no_grad():
        return low, full, x.T @ x


def hinted(x):
    return hints_wrapper(lambda a, b: a * b + 1, (x, x.cos()), {}, hints={"outer": True})


def widened(x):
    steps = (x * 40).to(torch.int8)
    return (
        out_dtype(aten.mm.default, torch.int32, steps, steps.T),
        out_dtype(aten.mul.Scalar, torch.int32, steps, 2.7),
    )


def effects(x):
    aten._print("between")
    return torch.linalg.inv(x @ x.T + torch.eye(4))


def symbolic_numbers(x):
    peak, count, flag = x.max().item(), (x > 0).sum().item(), (x.sum() > 0).item()
    return x * (peak / 2 + count), x + torch.sym_ite(flag, count, count % 3), x * torch.sym_float(count) ** 2


CASES = [
    (primitives, "prims.iota.default", False),
    (branches, "cond", False),
    (branches, "cond", True),
    (loops, "while_loop", False),
    (lambda x: map_rows(lambda row, y: (row * y, row.sum()), x, x[0] + 1), "map_impl", False),
    (scans, "scan", False),
    (scans, "scan", True),
    (associative_scans, "associative_scan", False),
    (regions, "wrap_with_autocast", False),
    (hinted, "hints_wrapper", False),
    (widened, "out_dtype", False),
    (effects, "with_effects", True),
    (symbolic_numbers, "aten.item.default", False),
]


@pytest.mark.parametrize(("function", "operator", "decompose"), CASES, ids=[case[1] for case in CASES])
def test_matches_pytorch(function, operator, decompose, tmp_path):
    x = noise(4, 6)
    program = export(function, x)
    if decompose:
        program = program.run_decompositions()
    assert operator in operators_in(program)
    model = save(program, tmp_path)
    # Eager control flow would go through a compiler.
    expected = program.module()(x) if "." not in operator else function(x)
    assert_matches(run(model), expected, 1e-5)


def test_every_dtype(tmp_path):
    names = """bool uint8 uint16 uint32 uint64 int8 int16 int32 int64 float16 bfloat16 float32 float64
        complex32 complex64 complex128
        float8_e4m3fn float8_e5m2 float8_e4m3fnuz float8_e5m2fnuz float8_e8m0fnu"""
    inputs = [(noise(2, 3).abs() * 9).to(getattr(torch, name)) for name in names.split()]

    def function(*tensors):
        twisted = torch.complex(tensors[11], -tensors[11]) * 2j
        return [(x.T, x.to(torch.complex128), tensors[11].to(x.dtype)) for x in tensors], twisted.conj()

    assert_matches(run(save(export(function, *inputs), tmp_path)), function(*inputs))


def test_a_symbolic_integer_input(tmp_path):
    def function(x, count):
        return x[:, :count] * count

    x = noise(2, 9)
    model = save(export(function, x, 3, dynamic_shapes=((None, torch.export.Dim.DYNAMIC),)), tmp_path)
    assert_matches(run(model), function(x, 3))
    np.savez(tmp_path / "in.npz", x.numpy(), 5)
    assert_matches(run(model, "--inputs", tmp_path / "in.npz"), function(x, 5))


def test_a_joint_graph_gives_its_loss(tmp_path):
    class Loss(torch.nn.Linear):
        def forward(self, x, label):
            return torch.nn.functional.cross_entropy(super().forward(x).relu(), label)

    module, inputs = Loss(6, 3), (noise(4, 6), torch.tensor([0, 2, 1, 1]))
    program = _export_forward_backward(export(module, *inputs))
    assert program.graph_signature.backward_signature.gradients_to_parameters
    assert_matches(run(save(program, tmp_path)), module(*inputs), 1e-6)


@pytest.mark.parametrize("namespace", ["litert_torch", "ai_edge_torch", "xla"])
def test_a_composite_marker_is_the_identity(namespace, tmp_path):
    x = noise(3)
    model = save(export(lambda x: x.clone().cos(), x), tmp_path)
    with zipfile.ZipFile(model) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    (name,) = [name for name in entries if name.endswith("models/model.json")]
    program = json.loads(entries[name])
    node = program["graph_module"]["graph"]["nodes"][0]
    node["target"] = f"torch.ops.{namespace}.mark_tensor.default"
    node["inputs"].append({"name": "attr", "arg": {"as_string_to_argument": {"scale": {"as_float": 0.5}}}})
    with zipfile.ZipFile(model, "w") as archive:
        for entry, content in {**entries, name: json.dumps(program)}.items():
            archive.writestr(entry, content)
    assert_matches(run(model), x.cos())
