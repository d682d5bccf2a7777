"""Archives as users bring them: re-packed, newer, huge, from a GPU, or something else altogether."""

import io
import json
import os
import pickle
import shutil
import struct
import zipfile

import numpy as np
import pytest
import torch

from tests.support.product import FEATURES, ROOT, fxsleuth, fxsleuth_json

CNN = FEATURES / "torch-2.14/cnn.pt2"
LAYOUTS = ["2.5", "2.8", "2.14"]


def repack(source, target, edit=lambda name, data: data, compression=zipfile.ZIP_STORED):
    """Copies an archive through Python's zipfile. An entry for which edit gives None is left out."""
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w", compression) as new:
        for name in old.namelist():
            if (data := edit(name, old.read(name))) is not None:
                new.writestr(name, data)
    return target


def editing_graph(change):
    def edit(name, data):
        if not name.endswith("models/model.json"):
            return data
        program = json.loads(data)
        change(program)
        return json.dumps(program)

    return edit


def assert_runs_like(model, original, folder, *options):
    fxsleuth("run", model, "-o", folder / "out.npz", *options)
    expected = np.load(original.with_suffix(".npz"))["output_0"]
    np.testing.assert_allclose(np.load(folder / "out.npz")["output_0"], expected, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("version", LAYOUTS)
@pytest.mark.parametrize("compression", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_rezipped_archive_with_an_awkward_path(version, compression, tmp_path):
    original = FEATURES / f"torch-{version}/tied_and_strided_weights.pt2"
    (tmp_path / "mein Ordner").mkdir()
    model = repack(original, tmp_path / "mein Ordner/größe 層's.pt2", compression=compression)
    assert_runs_like(model, original, tmp_path)


@pytest.mark.parametrize("version", LAYOUTS)
def test_tensors_saved_from_a_gpu(version, tmp_path):
    def to_gpu(name, data):
        if name.endswith(".json"):
            return data.replace(b'"type": "cpu"', b'"type": "cuda"').replace(b'"index": null', b'"index": 0')
        if name.endswith("data.pkl"):
            return data.replace(b"X\x03\0\0\0cpu", b"X\x06\0\0\0cuda:0")
        return repack(io.BytesIO(data), io.BytesIO(), to_gpu).getvalue() if data[:2] == b"PK" else data

    for name in ["cnn", "symbolic_arithmetic"]:
        original = FEATURES / f"torch-{version}/{name}.pt2"
        model = repack(original, tmp_path / "gpu.pt2", to_gpu)
        assert b"cuda:0" in model.read_bytes()
        assert_runs_like(model, original, tmp_path)


def test_newer_minor_schema_warns_and_keeps_its_fields(tmp_path):
    def renew(program):
        program["schema_version"]["minor"] = 99
        graph = program["graph_module"]["graph"]
        for part in [program, graph, *graph["nodes"], *graph["tensor_values"].values()]:
            part["novelty"] = {"kept": [1, None]}

    model = repack(CNN, tmp_path / "new.pt2", editing_graph(renew))
    assert "8.99" in fxsleuth("inspect", model).stderr
    assert_runs_like(model, CNN, tmp_path)
    fxsleuth("minify", model, "-o", tmp_path / "cut", "--predicate", "op=conv2d", "--no-replay")
    with zipfile.ZipFile(tmp_path / "cut/culprit-1/repro.pt2") as archive:
        program = json.loads(archive.read("archive/models/model.json"))
    graph = program["graph_module"]["graph"]
    assert program["schema_version"]["minor"] == 99
    for part in [program, graph, graph["nodes"][-1]]:
        assert part["novelty"] == {"kept": [1, None]}


def test_newer_major_schema_is_refused(tmp_path):
    model = repack(CNN, tmp_path / "new.pt2", editing_graph(lambda p: p["schema_version"].update(major=9)))
    assert "schema 9." in fxsleuth("inspect", model, expect=2).stderr


def test_several_programs(tmp_path):
    from torch.export.pt2_archive._package import package_pt2

    other = FEATURES / "torch-2.14/every_state_kind.pt2"
    model = tmp_path / "both.pt2"
    package_pt2(model, exported_programs={"see": torch.export.load(CNN), "keep": torch.export.load(other)})
    assert "--method: see, keep" in fxsleuth("inspect", model, expect=2).stderr
    assert "--method: see, keep" in fxsleuth("run", model, "-o", tmp_path / "out.npz", expect=2).stderr
    assert "no program named hear" in fxsleuth("inspect", model, "--method", "hear", expect=2).stderr
    assert_runs_like(model, CNN, tmp_path, "--method", "see")
    assert_runs_like(model, other, tmp_path, "--method", "keep")


def test_archive_beyond_4_gb(tmp_path):
    """The model's entries lie behind a hole in a sparse file, so only ZIP64 offsets reach them."""
    model = tmp_path / "huge.pt2"
    with open(model, "wb") as file:
        file.write(b"PK\3\4")
        file.seek(5 << 30)
        repack(CNN, file)
    assert_runs_like(model, CNN, tmp_path)


@pytest.mark.parametrize("version", LAYOUTS)
def test_graph_opens_without_weights_or_inputs(version, tmp_path):
    def strip(name, data):
        return None if any(part in name for part in ["weights", "state_dict", "_inputs"]) else data

    model = repack(FEATURES / f"torch-{version}/cnn.pt2", tmp_path / "bare.pt2", strip)
    result = fxsleuth_json("inspect", model)
    assert (result["weight_bytes"], result["has_example_inputs"]) == (0, False)
    assert result["node_count"] >= 7
    assert "no plain data" in result["warnings"][0]


def test_inspect_shows_the_whole_signature():
    def inspect(name):
        return fxsleuth_json("inspect", FEATURES / f"torch-2.14/{name}.pt2")

    assert inspect("nested_and_keyword_inputs")["call"] == (
        '([pair_0, pair_1], 3, extras={"bias": extras_bias}, mode="tanh")'
        ' -> {"total": add_1, "rest": [None, gelu]}'
    )
    weights = [(w["target"], w["kind"], w.get("persistent")) for w in inspect("every_state_kind")["weights"]]
    assert weights[1:] == [
        ("fc.bias", "parameter", None),
        ("kept", "buffer", True),
        ("transient", "buffer", False),
        ("plain", "constant tensor", None),
    ]
    mutation = inspect("buffer_mutation_functional")["outputs"][0]
    assert (mutation["kind"], mutation["target"]) == ("buffer mutation", "cache")
    dynamic = inspect("dynamic_batch_and_size")
    side = next(s["name"] for s in dynamic["symbols"] if (s["min"], s["max"]) == (4, 32))
    assert f"2*{side}" in dynamic["inputs"][0]["type"]


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


@pytest.mark.parametrize("version", LAYOUTS)
def test_opening_runs_no_pickle(version, tmp_path):
    trap = io.BytesIO()
    torch.save({"0.weight": Trap(tmp_path / "sprung")}, trap)
    original = FEATURES / f"torch-{version}/cnn.pt2"
    model = repack(original, tmp_path / "trap.pt2", lambda n, d: trap.getvalue() if n.endswith(".pt") else d)
    assert "example inputs cannot be used" in fxsleuth("inspect", model).stderr
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize(
    ("program", "text", "code"),
    [
        ("data_dependent_size", "Symbol('u0', integer=True)", "__import__('os').mkdir('sprung')"),
        ("every_state_kind", '"linear"', '"linear = print(1)"'),
    ],
)
def test_code_in_a_name_or_an_expression_is_not_passed_on(program, text, code, tmp_path):
    def plant(name, data):
        return data.replace(text.encode(), code.encode()) if name.endswith(".json") else data

    model = repack(FEATURES / f"torch-2.14/{program}.pt2", tmp_path / "code.pt2", plant)
    assert code.encode() in model.read_bytes()
    fxsleuth("inspect", model)
    # With --method the script gets our copy of the whole program.
    options = ["--method", "model", "-o", tmp_path / "cut", "--script", f"cp {{}} {tmp_path}/seen.pt2"]
    fxsleuth("minify", model, *options, expect=2)
    assert not (tmp_path / "seen.pt2").exists()


def test_an_attribute_name_that_torch_would_run_is_renamed(tmp_path):
    def plant(name, data):
        return data.replace(b'"kept"', b'"x\\"); print(1); (\\""') if name.endswith(".json") else data

    original = FEATURES / "torch-2.14/every_state_kind.pt2"
    model = repack(original, tmp_path / "code.pt2", plant)
    assert "as code" in fxsleuth("inspect", model).stderr
    assert_runs_like(model, original, tmp_path)
    fxsleuth("minify", model, "-o", tmp_path / "cut", "--script", "! grep -q aten.mul {}")
    assert list(torch.export.load(tmp_path / "cut/culprit-1/repro.pt2").state_dict) == ["x_); print(1); (_"]


def test_limits_refuse_at_once(tmp_path):
    deep = repack(CNN, tmp_path / "deep.pt2", lambda n, d: "[" * 10**6 + "]" * 10**6 if "models/" in n else d)
    assert "nested more than 1024" in fxsleuth("inspect", deep, expect=2).stderr

    def widen(program):
        next(iter(program["graph_module"]["graph"]["tensor_values"].values()))["sizes"] = [{"as_int": 1}] * 65

    assert "64 axes" in fxsleuth("inspect", repack(CNN, deep, editing_graph(widen)), expect=2).stderr

    bomb = bytearray(repack(CNN, deep, compression=zipfile.ZIP_DEFLATED).read_bytes())
    struct.pack_into("<I", bomb, bomb.rindex(b"cnn/models/model.json") - 22, 2_000_000_000)
    deep.write_bytes(bomb)
    assert "limit of 1.0 GB" in fxsleuth("inspect", deep, expect=2).stderr


def test_a_weight_that_leaves_its_file_is_refused(tmp_path):
    model = repack(CNN, tmp_path / "short.pt2", lambda n, d: d[:-4] if n.endswith("weight_0") else d)
    assert "needs 432 bytes" in fxsleuth("inspect", model, expect=2).stderr


def write_safetensors(path):
    header = json.dumps({"w": {"dtype": "F32", "shape": [1], "data_offsets": [0, 4]}}).encode()
    path.write_bytes(struct.pack("<Q", len(header)) + header + bytes(4))


@pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::DeprecationWarning")
@pytest.mark.parametrize(
    ("write", "name", "remedy"),
    [
        (
            lambda p: torch.jit.save(torch.jit.trace(torch.nn.ReLU(), torch.ones(1)), p),
            "TorchScript",
            "export",
        ),
        (lambda p: torch.save(torch.nn.Linear(2, 2).state_dict(), p), "state dict", "torch.export.save"),
        (lambda p: p.write_bytes(pickle.dumps({"w": 1})), "state dict", "torch.export.save"),
        (lambda p: p.write_bytes(b"\x08\x0a\x12\x07pytorch\x1a\x062.14.1:\0"), "ONNX", "torch.export.save"),
        (write_safetensors, "safetensors", "torch.export.save"),
        (lambda p: p.write_text("version https://git-lfs.github.com/spec/v1\n"), "Git LFS", "git lfs pull"),
        (lambda p: shutil.copy(CNN.with_suffix(".npz"), p), "NumPy", "--inputs"),
        (lambda p: shutil.copy(ROOT / "README.md", p), "not a .pt2", "torch.export.save"),
    ],
)
def test_a_foreign_file_is_named(write, name, remedy, tmp_path):
    write(tmp_path / "model.pt2")
    [line] = fxsleuth("inspect", tmp_path / "model.pt2", expect=2).stderr.splitlines()
    assert name in line
    assert remedy in line


@pytest.mark.parametrize(
    ("version", "entry"), [("2.7", "serialized_state_dict.pt"), ("2.8", "weights/model.pt")]
)
def test_a_repro_can_be_written_for_an_older_torch(version, entry, tmp_path):
    fxsleuth(
        "minify",
        CNN,
        "-o",
        tmp_path,
        "--for-torch",
        version,
        "--no-shrink",
        "--script",
        "grep -q aten.conv2d {}; [ $? = 1 ]",
    )
    repro = tmp_path / "culprit-1/repro.pt2"
    assert any(name.endswith(entry) for name in zipfile.ZipFile(repro).namelist())
    old, original = torch.export.load(repro), torch.export.load(CNN)
    [image] = original.example_inputs[0]
    expected = torch.conv2d(image, original.state_dict["0.weight"], original.state_dict["0.bias"], padding=1)
    torch.testing.assert_close(old.module()(*old.example_inputs[0])[0], expected)
