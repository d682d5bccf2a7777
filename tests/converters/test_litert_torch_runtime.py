"""Feeding a .tflite in the program's order, on files that are built here and so need no converter."""

import flatbuffers
import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter

from fxsleuth.workers.converters.litert_torch_artifact import restore_flat_order
from fxsleuth.workers.converters.litert_torch_stages import lines_with_origins
from fxsleuth.workers.job import Job
from fxsleuth.workers.litert_runtime import invoke
from fxsleuth.workers.protocol import SetupError
from fxsleuth.workers.provenance import Provenance

X, Y = np.float32([[5, 7]]), np.float32([[1, 2]])


def table(kind, **fields):
    made = kind()
    vars(made).update(fields)
    return made


def subtraction(folder, *, names=("args_0", "args_1"), inputs=(0, 1), keys=("only",), scale=None):
    """Each signature subtracts tensor 1 from tensor 0, and has a dynamic first size."""
    quantization = scale and table(schema.QuantizationParametersT, scale=[scale], zeroPoint=[3])
    dtype = schema.TensorType.INT8 if scale else schema.TensorType.FLOAT32
    tensor = table(
        schema.TensorT, shape=[1, 2], shapeSignature=[-1, 2], type=dtype, quantization=quantization
    )
    options = {"builtinOptionsType": schema.BuiltinOptions.SubOptions, "builtinOptions": schema.SubOptionsT()}
    operator = table(schema.OperatorT, inputs=[0, 1], outputs=[2], **options)
    subgraph = table(
        schema.SubGraphT, tensors=[tensor] * 3, inputs=list(inputs), outputs=[2], operators=[operator]
    )
    maps = [table(schema.TensorMapT, name=name, tensorIndex=i) for i, name in enumerate([*names, "output_0"])]
    code = schema.BuiltinOperator.SUB
    model = table(
        schema.ModelT,
        version=3,
        operatorCodes=[table(schema.OperatorCodeT, builtinCode=code, deprecatedBuiltinCode=code)],
        subgraphs=[subgraph] * max(len(keys), 1),
        buffers=[schema.BufferT()],
        signatureDefs=[
            table(schema.SignatureDefT, signatureKey=key, subgraphIndex=i, inputs=maps[:2], outputs=maps[2:])
            for i, key in enumerate(keys)
        ],
    )
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    (folder / "model.tflite").write_bytes(builder.Output())
    return str(folder / "model.tflite")


@pytest.mark.parametrize("delegated", [True, False])
@pytest.mark.parametrize(
    ("layout", "method"),
    [
        ({"keys": ()}, ""),
        ({"names": ("args_2", "args_10"), "inputs": (1, 0)}, ""),
        ({"names": ("tokens", "cache")}, ""),
        ({"names": ("tokens", "cache"), "keys": ("prefill", "decode")}, "decode"),
        ({"scale": 0.5}, ""),
        ({"scale": 0.5, "keys": ("prefill", "decode")}, "decode"),
    ],
)
def test_inputs_are_ordered_resized_and_quantised(layout, method, delegated, tmp_path):
    x, y = X.repeat(3, 0), Y.repeat(3, 0)
    [output] = invoke(subtraction(tmp_path, **layout), [x, y], method, delegated=delegated)
    np.testing.assert_array_equal(output, x - y, strict=True)


def test_what_the_artifact_does_not_take_is_refused(tmp_path):
    artifact = subtraction(tmp_path, keys=("prefill", "decode"))
    with pytest.raises(SetupError, match="no signature verify; it has prefill, decode"):
        invoke(artifact, [X, Y], "verify")
    with pytest.raises(ValueError, match=r"shape \[-1, 2\], but the program has \[2, 1\]"):
        invoke(artifact, [X.T, Y.T], "decode")


def test_a_shuffled_artifact_is_put_in_order(tmp_path):
    artifact = subtraction(tmp_path, inputs=(1, 0))
    restore_flat_order(Job({"": None}, {}, tmp_path / "model.tflite", Provenance([]), print))
    assert [slot["index"] for slot in Interpreter(model_path=artifact).get_input_details()] == [0, 1]


def test_mlir_lines_lose_their_locations_and_gain_origins():
    mlir = """#loc1 = loc("Net/fxsleuth0n;"("a)b"))
func.func @f(%x: f32 loc(unknown)) {
  %0 = op %x {text = " loc(kept)"} : f32 loc(#loc12)
} loc(#loc)
#loc12 = loc(fused[#loc1, "fxsleuth1n"])
"""
    assert lines_with_origins(mlir, Provenance(["conv", "relu"])) == [
        ("func.func @f(%x: f32) {", []),
        ('  %0 = op %x {text = " loc(kept)"} : f32', ["relu", "conv"]),
        ("}", []),
    ]
