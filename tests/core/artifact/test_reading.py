"""What inspect says about real artifacts, against their own projects' decoders."""

import json
import re
import shutil
import struct
import subprocess

import flatbuffers
import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as litert
from ai_edge_litert.interpreter import Interpreter

from tests.support.converters import packages_of, python_of
from tests.support.product import ROOT, fxsleuth, fxsleuth_json

DATA = ROOT / "tests/data/artifacts"
# As make_artifacts.py fills them.
WEIGHTS = ["[10, 11, 12, 13, 14, 15]", "[20, 21, 22]", "[30, 31, 32, 33]", "[40, 41]"]


def name_in(enum, number):
    [name] = [name for name, value in vars(enum).items() if value == number and name[0] != "_"]
    return name


def unpack(name):
    return litert.ModelT.InitFromPackedBuf(bytearray((DATA / name).read_bytes()), 0)


def pack(model, folder, tail=b""):
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    path = folder / "edited.tflite"
    path.write_bytes(bytes(builder.Output()).ljust(8192 if tail else 0, b"\0") + tail)
    return path


def refusal(path, *arguments):
    [line] = fxsleuth("inspect", path, *arguments, expect=2).stderr.splitlines()
    return line


@pytest.mark.parametrize(
    "name", ["signatures.tflite", "net.circle", "methods.pte", "xnnpack.pte", "external.pte"]
)
def test_weights_have_their_values(name):
    done = fxsleuth("inspect", DATA / name)
    assert [weight for weight in WEIGHTS if weight in done.stdout] == WEIGHTS
    assert done.stderr == ""


def assert_same_subgraph(nodes, model, index, caller=""):
    graph = model.subgraphs[index]
    enums = {"padding": litert.Padding, "fused_activation_function": litert.ActivationFunctionType}
    writers = {}
    for position, (node, op) in enumerate(zip(nodes, graph.operators, strict=True)):
        assert node["op"] == "tfl." + name_in(
            litert.BuiltinOperator, model.operatorCodes[op.opcodeIndex].builtinCode
        )
        assert node["metadata"]["position"] == f"{caller}{position}"
        for operand, tensor in zip(node["operands"], op.inputs, strict=True):
            assert operand["value"] == writers.setdefault(tensor, operand["value"])
        [result], [output] = node["results"], op.outputs
        writers[output] = result["name"]
        assert result["type"] == f"f32{graph.tensors[output].shape.tolist()}"
        assert node["metadata"]["tensor_name"] == graph.tensors[output].name.decode()
        for key, value in node["options"].items() if op.builtinOptions else []:
            theirs = getattr(op.builtinOptions, re.sub(r"_(.)", lambda found: found[1].upper(), key))
            assert value == (name_in(enums[key], theirs) if key in enums else theirs)
        if op.builtinOptions2:
            body = node["options"]["decomposition_subgraph_index"]["nodes"]
            assert_same_subgraph(body, model, op.builtinOptions2.decompositionSubgraphIndex, f"{position}/")


def test_a_tflite_reads_as_its_bindings_do():
    model, ours = unpack("signatures.tflite"), fxsleuth_json("inspect", DATA / "signatures.tflite")
    for method, signature in zip(ours["methods"], model.signatureDefs, strict=True):
        assert method["method"] == signature.signatureKey.decode()
        assert_same_subgraph(method["nodes"], model, signature.subgraphIndex)
    assert ours["methods"][0]["nodes"][1]["options"]["stride_w"] == 2
    assert ours["methods"][1]["nodes"][0]["options"]["composite_attributes"] == {"gain": 1.5, "mode": "fast"}


def test_quantisation_is_the_runtimes():
    tensors = Interpreter(str(DATA / "quantised.tflite")).get_tensor_details()
    [scales] = [
        tensor["quantization_parameters"]["scales"] for tensor in tensors if tensor["dtype"] == np.int8
    ]
    [line] = fxsleuth_json("inspect", DATA / "quantised.tflite")["sections"]["Quantisation"]
    shown = re.search(r"scale=\[(.*?), \.\.\. 64 in all", line)[1].split(", ")
    np.testing.assert_array_equal(np.float32(shown), scales[:4])


def test_a_circle_reads_as_its_bindings_do():
    script = """
import json, sys
from circle_schema import circle
model = circle.Model.ModelT.InitFromObj(circle.Model.Model.GetRootAs(open(sys.argv[1], "rb").read()))
names = {number: name for name, number in vars(circle.BuiltinOperator.BuiltinOperator).items()}
[graph] = model.subgraphs
print(json.dumps([["circle." + names[model.operatorCodes[op.opcodeIndex].builtinCode],
                   f"f32{graph.tensors[op.outputs[0]].shape.tolist()}"] for op in graph.operators]))
"""
    theirs = json.loads(subprocess.check_output([python_of("tico"), "-c", script, DATA / "net.circle"]))
    [method] = fxsleuth_json("inspect", DATA / "net.circle")["methods"]
    assert [[node["op"], node["results"][0]["type"]] for node in method["nodes"]] == theirs
    assert method["nodes"][-2]["options"]["epsilon"] == 1e-5
    assert fxsleuth_json("inspect", DATA / "dynamic.circle")["methods"][0]["inputs"][0]["shape"] == [-1, 2]


def decode(schema, data, folder):
    (folder / "data.bin").write_bytes(data)
    options = ["--json", "--strict-json", "--defaults-json", "--raw-binary", "-o", folder]
    schema = packages_of("executorch") / "executorch" / schema
    subprocess.run(["flatc", *options, schema, "--", folder / "data.bin"], check=True, capture_output=True)
    return json.loads(re.sub(r"\binf\b", '"inf"', (folder / "data.json").read_text()))


def test_a_pte_reads_as_its_schema_says(tmp_path):
    plans = decode("schema/program.fbs", (DATA / "methods.pte").read_bytes(), tmp_path)["execution_plan"]
    ours = fxsleuth_json("inspect", DATA / "methods.pte")
    for method, plan in zip(ours["methods"], plans, strict=True):
        assert method["method"] == plan["name"]
        assert (
            f"{plan['name']} arena 1: {plan['non_const_buffer_sizes'][1]} bytes"
            in ours["sections"]["Memory plan"]
        )
        for node, instruction in zip(method["nodes"], plan["chains"][0]["instructions"], strict=True):
            kind, call = instruction["instr_args_type"], instruction["instr_args"]
            if kind != "KernelCall":
                assert node["op"] == {"MoveCall": "et.move", "JumpFalseCall": "et.jump_if_false"}[kind]
                continue
            kernel = plan["operators"][call["op_index"]]
            assert node["op"] == f"{kernel['name'].replace('::', '.')}.{kernel['overload'] or 'default'}"
            returned = plan["values"][call["args"][-1]]["val"]
            tensors = [plan["values"][i]["val"] for i in returned.get("items", call["args"][-1:])]
            for result, tensor in zip(node["results"], tensors, strict=True):
                assert result["type"].endswith(str(tensor["sizes"]))
                offset = tensor["allocation_info"]["memory_offset_low"]
                assert f"%{result['name']}: arena 1, offset {offset}," in node["metadata"]["memory"]
    counter, net = (method["graph"] for method in ours["methods"])
    assert "aten.max.dim_max(%input, 0, False)" in counter
    assert "aten.copy_.default(%state_0, %add, False)" in counter
    # ExecuTorch dropped the view between these two, and let them share memory.
    assert "aten.addmm.out(%const_3, %cat, " in net


def test_an_xnnpack_delegate_reads_as_its_schema_says(tmp_path):
    data = (DATA / "xnnpack.pte").read_bytes()
    blob = data[data.index(b"XH00") - 4 :]
    start, size = struct.unpack_from("<II", blob, 10)
    theirs = decode("backends/xnnpack/serialization/schema.fbs", blob[start : start + size], tmp_path)
    [call] = fxsleuth_json("inspect", DATA / "xnnpack.pte")["methods"][0]["nodes"]
    nodes = call["options"]["contents"]["nodes"]
    for position, (node, xnode) in enumerate(zip(nodes, theirs["xnodes"], strict=True)):
        assert node["op"] == xnode["xnode_union_type"].replace("XNN", "xnn.")
        assert node["metadata"]["position"] == f"0/{position}"
        assert node["options"].items() <= (xnode["xnode_union"] | xnode.get("output_min_max", {})).items()
    assert [len(node["operands"]) for node in nodes] == [1, 3, 2, 2, 1, 3]


def test_weights_behind_a_tflite(tmp_path):
    model, tail = unpack("signatures.tflite"), b""
    for buffer in model.buffers:
        if buffer.data is not None:
            buffer.offset, buffer.size = 8192 + len(tail), len(buffer.data)
            tail, buffer.data = tail + bytes(buffer.data), None
    inline = fxsleuth_json("inspect", DATA / "signatures.tflite")
    assert fxsleuth_json("inspect", pack(model, tmp_path, tail)) == inline
    assert "lie outside" in refusal(pack(model, tmp_path, tail[:-1]))


def test_a_missing_or_damaged_weight_file_is_named(tmp_path):
    program = shutil.copy(DATA / "external.pte", tmp_path)
    [warning] = fxsleuth_json("inspect", program)["warnings"]
    assert ".ptd" in warning
    (tmp_path / "cut.ptd").write_bytes((DATA / "_default_external_constant.ptd").read_bytes()[:-4])
    assert "cut.ptd" in refusal(program)


def test_a_method_is_chosen_by_name():
    [method] = fxsleuth_json("inspect", DATA / "methods.pte", "--method", "net")["methods"]
    assert method["method"] == "net"
    assert '"counter", "net"' in refusal(DATA / "methods.pte", "--method", "other")


def test_other_commands_say_what_to_do_with_an_artifact():
    assert "--artifact" in fxsleuth("check", DATA / "xnnpack.pte", expect=2).stderr


@pytest.mark.parametrize("name", ["signatures.tflite", "net.circle", "xnnpack.pte"])
def test_a_cut_file_is_refused(name, tmp_path):
    (tmp_path / name).write_bytes((DATA / name).read_bytes()[:600])
    assert "cut short" in refusal(tmp_path / name)


@pytest.mark.parametrize(
    ("part", "field", "value", "reason"),
    [
        (lambda model: model.subgraphs[0].operators[0], "inputs", [0, 99], 'entry 99 of "tensors"'),
        (lambda model: model.subgraphs[0].operators[0], "outputs", [-2], 'entry -2 of "tensors"'),
        (lambda model: model.subgraphs[0].operators[0], "opcodeIndex", 99, '"operator_codes"'),
        (lambda model: model.subgraphs[0].tensors[1], "buffer", 99, '"buffers"'),
        (lambda model: model.subgraphs[0].tensors[1], "shape", [1000], "has only 8 bytes"),
        (lambda model: model.subgraphs[0].tensors[0], "shape", [-5], "shape [-5]"),
        (lambda model: model.signatureDefs[0], "subgraphIndex", 7, '"subgraphs"'),
        (
            lambda model: model.subgraphs[1].operators[0].builtinOptions2,
            "decompositionSubgraphIndex",
            1,
            "itself",
        ),
    ],
)
def test_a_wrong_number_is_refused_with_the_reason(part, field, value, reason, tmp_path):
    model = unpack("signatures.tflite")
    setattr(part(model), field, value)
    assert reason in refusal(pack(model, tmp_path))


@pytest.mark.parametrize(
    ("depth", "calls", "reason"), [(40, 1, "nest more than"), (30, 2, "repeat each other")]
)
def test_subgraphs_do_not_expand_without_end(depth, calls, reason, tmp_path):
    model = unpack("signatures.tflite")
    model.signatureDefs, model.subgraphs = None, model.subgraphs[2:]
    for level in range(depth, 0, -1):
        graph = unpack("signatures.tflite").subgraphs[1]
        graph.operators[0].builtinOptions2.decompositionSubgraphIndex = level
        graph.operators[:1] *= calls
        model.subgraphs.insert(0, graph)
    assert reason in refusal(pack(model, tmp_path))
