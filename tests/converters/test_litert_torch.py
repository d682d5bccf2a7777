"""The real litert-torch, from the command line."""

import collections
import importlib
import os
import subprocess

import pytest
import torch
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from torch.export.pt2_archive._package import package_pt2

from tests.support.converters import assert_minifies, case_name, cases_of, python_of
from tests.support.product import CORPUS, ROOT, fxsleuth, fxsleuth_json
from tests.support.programs import export, save
from tests.support.provenance import example_inputs, judge, read_stage

CONVERTER = ("-c", "litert-torch")

# An integer scale gives wrong numbers, but only as the attribute of a composite.
SAVE_ATTENTION = """
import sys, torch, fxsleuth
from litert_torch.generative.layers.scaled_dot_product_attention import scaled_dot_product_attention_with_hlfb

class Attention(torch.nn.Module):
    def forward(self, x, mask):
        for scale in (0.5, 1):
            x = scaled_dot_product_attention_with_hlfb(x.sin(), x.cos(), x, 8, mask, scale).tanh()
        return x

torch.manual_seed(0)
fxsleuth.save(Attention(), (torch.randn(1, 4, 2, 8), torch.randn(1, 1, 4, 4)), path=sys.argv[1])
"""


def test_resnet18_passes():
    result = fxsleuth_json("check", CORPUS / "resnet18.pt2", *CONVERTER)
    assert result["passed"]
    assert [output["elements"] for output in result["outputs"]] == [1000]


@pytest.mark.parametrize("name", ["resnet18", "minilm", "vit_tiny"])
def test_operators_link_to_the_nodes_that_give_their_values(name, tmp_path):
    model, artifact = CORPUS / f"{name}.pt2", tmp_path / "model.tflite"
    result = fxsleuth_json("convert", model, *CONVERTER, "-o", artifact, "--stages", tmp_path / "stages")
    assert result["warnings"] == []
    files = [tmp_path / stage["file"] for stage in result["stages"]]
    names = [stage["name"] for stage in result["stages"]]
    landmarks = ["export", "OptimizeLayoutTransposesPass", "stablehlo", "tfl-legalize-hlo", "tflite"]
    assert sorted(landmarks, key=names.index) == landmarks
    products = [
        line for line in files[names.index("stablehlo")].read_text().splitlines() if "stablehlo.dot" in line
    ]
    assert products
    assert all("# from " in line for line in products)

    interpreter = Interpreter(
        model_path=str(artifact),
        experimental_preserve_all_tensors=True,
        experimental_op_resolver_type=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
    )
    interpreter.allocate_tensors()
    for slot, tensor in zip(interpreter.get_input_details(), example_inputs(model), strict=True):
        interpreter.set_tensor(slot["index"], tensor.numpy().astype(slot["dtype"]))
    interpreter.invoke()
    operators = [operator for operator in read_stage(files[-1]) if operator.depth == 0]
    for operator, details in zip(operators, interpreter._get_ops_details(), strict=True):
        operator.values = [interpreter.get_tensor(index) for index in details["outputs"]]
    verdict = judge(model, operators)
    print(name, "litert-torch", verdict)
    assert verdict.share >= 0.95, verdict


@pytest.mark.parametrize("case", cases_of("litert-torch"), ids=case_name)
def test_case_minifies(case, tmp_path):
    assert_minifies(case, tmp_path)


def test_its_own_attention_minifies_with_whole_composites(tmp_path):
    model = tmp_path / "attention.pt2"
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "resources/python")}
    subprocess.run([python_of("litert-torch"), "-c", SAVE_ATTENTION, model], env=environment, check=True)
    [culprit] = fxsleuth_json("minify", model, *CONVERTER, "-o", tmp_path / "out")["culprits"]
    assert culprit["kind"] == "mismatch"
    markers = {node for node in culprit["nodes"] if node.startswith("mark_tensor")}
    assert markers == {f"mark_tensor_{number}" for number in range(5, 10)}
    others = collections.Counter(node.rstrip("_0123456789") for node in set(culprit["nodes"]) - markers)
    assert others == {"transpose": 4, "scaled_dot_product_attention": 1}


def test_methods_become_signatures_and_keep_their_order_and_dynamic_sizes(tmp_path):
    # With more than ten, the order of the names is not that of the numbers.
    many = [torch.randn(size + 1) for size in range(12)]
    batch = torch.export.Dim("batch")
    programs = {
        "prefill": export(
            torch.add, torch.randn(3, 2), torch.randn(3, 2), dynamic_shapes=(({0: batch}, {0: batch}),)
        ),
        "decode": export(lambda *xs: [x * (2 + i) for i, x in enumerate(xs)], *many),
    }
    model, artifact = tmp_path / "both.pt2", tmp_path / "both.tflite"
    package_pt2(model, exported_programs=programs)
    fxsleuth("convert", model, *CONVERTER, "-o", artifact)
    interpreter = Interpreter(model_path=str(artifact))
    assert set(interpreter.get_signature_list()) == set(programs)
    longer = torch.randn(5, 2).numpy()
    outputs = interpreter.get_signature_runner("prefill")(args_0=longer, args_1=longer)
    assert (outputs["output_0"] == 2 * longer).all()
    assert fxsleuth_json("check", model, *CONVERTER, "--artifact", artifact)["passed"]


def test_a_pt2e_program_gets_integer_kernels_and_matches(tmp_path):
    importlib.import_module("torch.ao.quantization.fx._decomposed")
    operators = torch.ops.quantized_decomposed

    def rounded(x, scale):
        settings = (scale, 0, -128, 127, torch.int8)
        return operators.dequantize_per_tensor(operators.quantize_per_tensor(x, *settings), *settings)

    x, y = torch.linspace(-2, 2, 9), torch.linspace(3, 0, 9).round()
    model = save(export(lambda x, y: rounded(rounded(x, 0.25) + rounded(y, 0.25), 0.25), x, y), tmp_path)
    fxsleuth("convert", model, *CONVERTER, "-o", tmp_path / "model.tflite")
    details = Interpreter(model_path=str(tmp_path / "model.tflite"))._get_ops_details()
    assert [operator["result_types"][0].__name__ for operator in details if operator["op_name"] == "ADD"] == [
        "int8"
    ]
    assert fxsleuth_json("check", model, "--artifact", tmp_path / "model.tflite")["passed"]


def test_a_wrong_option_is_bad_input(tmp_path):
    model = save(export(torch.relu, torch.randn(3)), tmp_path)
    done = fxsleuth("check", model, *CONVERTER, "--option", "recipe=tasty", expect=2)
    assert "there is no recipe tasty; choose one of full_dynamic_recipe" in done.stderr


def test_a_native_error_leads_with_its_diagnostic_and_blames_the_node(tmp_path):
    def forward(x, wide):
        doubled = x + x
        return doubled, wide.transpose(0, 1)

    model = save(export(forward, torch.randn(3), torch.randn(2, 3).double()), tmp_path)
    failure = fxsleuth_json("check", model, *CONVERTER, expect=1)["failure"]
    assert failure["message"].startswith("Failed to run converter passes: failed to legalize operation 'tfl.")
    assert "%" not in failure["message"].splitlines()[0]
    assert failure["nodes"] == ["transpose"]
