"""Random subgraphs, with PyTorch as the judge. The two variables below choose other and more."""

import os
import subprocess

import pytest
import torch
import torch.ao.quantization.fx._decomposed  # Defines the quantised operators.
from torch.export.graph_signature import InputKind, OutputKind
from torch.utils._sympy.numbers import int_oo

from tests.minifier.special_programs import PROGRAMS
from tests.support.product import BINARY, CORPUS, FEATURES

SEED = os.environ.get("FXSLEUTH_CUT_SEED", "1")
FACTOR = int(os.environ.get("FXSLEUTH_CUT_FACTOR", "1"))


def run(program, inputs):
    """The outputs for the user. `module()` cannot return gradients, so a joint graph is called directly."""
    signature = program.graph_signature
    with torch.no_grad():
        if signature.backward_signature is None:
            return list(program.module()(*inputs))
        weights, given = {**program.state_dict, **program.constants}, iter(inputs)
        values = program.graph_module(
            *(weights[spec.target] if spec.target else next(given) for spec in signature.input_specs)
        )
    kinds = (OutputKind.USER_OUTPUT, OutputKind.LOSS_OUTPUT)
    return [value for value, spec in zip(values, signature.output_specs, strict=True) if spec.kind in kinds]


def traced(specs, nodes, kind):
    return [node.meta["val"] for node, spec in zip(nodes, specs, strict=True) if spec.kind == kind]


def traced_inputs(program):
    nodes = program.graph.find_nodes(op="placeholder")
    return traced(program.graph_signature.input_specs, nodes, InputKind.USER_INPUT)


def sizes_of(value):
    return value.shape if isinstance(value, torch.Tensor) else [value]


def other_symbol_values(program):
    """Another value for each symbol that an input binds."""
    values = {}
    sizes = [size for value in traced_inputs(program) for size in sizes_of(value)]
    for size in (size.node for size in sizes if isinstance(size, torch.SymInt)):
        (symbol,) = size.expr.free_symbols
        recorded = (size.hint - size.expr.subs(symbol, 0)) / size.expr.coeff(symbol)
        upper = program.range_constraints[symbol].upper
        larger = recorded + 3 + len(values)
        values.setdefault(symbol, larger if upper == int_oo or larger <= upper else max(recorded - 1, 2))
    return values


def check_at_other_sizes(program, values):
    def size_for(size):
        return size.node.expr.subs(values) if isinstance(size, torch.SymInt) else size

    def resized(example, value):
        if not isinstance(example, torch.Tensor):
            return int(size_for(value))
        for axis, size in enumerate(value.shape):
            example = example.index_select(axis, torch.arange(int(size_for(size))) % example.shape[axis])
        order = order_of(value)
        return torch.empty_permuted(example.shape, order, dtype=example.dtype).copy_(example)

    def order_of(value):
        strides = [getattr(getattr(stride, "node", None), "hint", stride) for stride in value.stride()]
        return sorted(range(value.dim()), key=lambda axis: -strides[axis])

    inputs = [resized(*pair) for pair in zip(program.example_inputs[0], traced_inputs(program), strict=True)]
    nodes = program.graph.output_node().args[0]
    outputs = traced(program.graph_signature.output_specs, nodes, OutputKind.USER_OUTPUT)
    for output, value in zip(run(program, inputs), outputs, strict=True):
        for actual, size in zip(sizes_of(output), sizes_of(value), strict=True):
            if isinstance(size, int | torch.SymInt) and not getattr(size_for(size), "free_symbols", None):
                assert actual == size_for(size)


def check_cut(path, decompose):
    program = torch.export.load(path)
    expected = torch.load(path.with_suffix(".expected"))
    torch.testing.assert_close(
        run(program, program.example_inputs[0]), expected, rtol=1e-4, atol=1e-4, equal_nan=True
    )
    if values := other_symbol_values(program):
        check_at_other_sizes(program, values)
    if decompose and program.range_constraints:
        decomposed = torch.export.load(path).run_decompositions()
        assert other_symbol_values(decomposed).keys() == values.keys()
    return program


def check_cuts(models, count, folder, decomposed=0):
    """Returns the cuts. Decomposing is slow, so it is tried on only a few of each model."""
    command = [BINARY.with_name("random_cuts"), folder, SEED, str(count * FACTOR), *models]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr[-1000:]
    programs, failures = [], []
    for position, model in enumerate(models):
        cuts = sorted(folder.glob(f"{position}-*.pt2"))
        assert cuts
        for number, cut in enumerate(cuts):
            try:
                programs.append(check_cut(cut, number < decomposed * FACTOR))
            except Exception as error:
                failures.append(f"{model}, {cut}: {error!r:.400}")
    assert not failures, "\n".join(failures)
    return programs


def test_cuts_of_every_feature_from_every_torch(tmp_path):
    models = sorted(FEATURES.glob("*/*.pt2"))
    assert len(models) >= 152
    check_cuts(models, 2, tmp_path)


def test_cuts_with_symbolic_sizes_can_be_decomposed(tmp_path):
    names = ["dynamic_batch_and_size", "symbolic_arithmetic", "data_dependent_size"]
    models = [FEATURES / f"torch-{version}/{name}.pt2" for version in ("2.5", "2.14") for name in names]
    assert any(map(other_symbol_values, check_cuts(models, 4, tmp_path, decomposed=1)))


@pytest.mark.parametrize("name", ["resnet18", "minilm.core", "swin_t", "llama_8"])
def test_cuts_of_real_models(name, tmp_path):
    check_cuts([CORPUS / f"{name}.pt2"], 6, tmp_path)


@pytest.mark.parametrize("make", PROGRAMS, ids=lambda make: make.__name__)
def test_cuts_of_special_programs(make, tmp_path):
    torch.manual_seed(0)
    whole = make()
    torch.export.save(whole, tmp_path / "whole.pt2")
    cuts = check_cuts([tmp_path / "whole.pt2"], 8, tmp_path, decomposed=2)
    assert any(map(other_symbol_values, cuts)) or not whole.range_constraints
