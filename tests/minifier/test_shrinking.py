"""Shrunk and anonymized programs, with PyTorch as the judge."""

import subprocess

import torch
import torch.nn.functional as F
from torch import nn

from tests.minifier.test_cuts import check_at_other_sizes, other_symbol_values, run
from tests.support.product import BINARY, FEATURES


def check_types(path):
    """Runs the program, and compares each node's saved type with what it gives."""
    program = torch.export.load(path)

    class Checker(torch.fx.Interpreter):
        def run_node(self, node):
            value, saved = super().run_node(node), node.meta.get("val")
            if node.op == "call_function" and isinstance(saved, torch.Tensor):
                assert value.dtype == saved.dtype, (path, node)
                for size, expected in zip(value.shape, saved.shape, strict=True):
                    hint = expected if isinstance(expected, int) else expected.node.hint
                    assert hint in (size, None), (path, node)
            return value

    with torch.no_grad():
        Checker(program.module(check_guards=False)).run(*program.example_inputs[0])
    return program


def shrink_all(models, folder):
    """Checks every candidate, and returns the results."""
    command = [BINARY.with_name("shrink_programs"), folder, *models]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr[-1000:]
    for candidate in folder.glob("*-*.pt2"):
        check_types(candidate)
    return [check_types(folder / f"{position}.pt2") for position in range(len(models))]


def largest_tensor(program):
    tensors = [*program.state_dict.values(), *program.constants.values(), *program.example_inputs[0]]
    return max(tensor.numel() for tensor in tensors if isinstance(tensor, torch.Tensor))


def test_every_feature_stays_valid(tmp_path):
    models = sorted(FEATURES.glob("torch-2.14/*.pt2"))
    assert len(models) >= 19
    dynamic = [program for program in shrink_all(models, tmp_path) if other_symbol_values(program)]
    assert len(dynamic) >= 2
    for program in dynamic:
        check_at_other_sizes(program, other_symbol_values(program))


class SecretAttention(nn.Module):
    def __init__(self):
        super().__init__()
        self.secret_table = nn.Embedding(1000, 96)
        self.secret_norm = nn.LayerNorm(96)
        self.secret_projection = nn.Linear(96, 288)

    def forward(self, secret_ids):
        x = self.secret_table(secret_ids)
        q, k, v = self.secret_projection(self.secret_norm(x)).view(5, 20, 3, 6, 16).permute(2, 0, 3, 1, 4)
        q = torch.cat([-q[..., 8:], q[..., :8]], -1)
        return x + F.scaled_dot_product_attention(q, k, v).transpose(1, 2).reshape(5, 20, 96)


class SecretImages(nn.Module):
    def __init__(self):
        super().__init__()
        self.secret_layers = nn.Sequential(
            nn.Conv2d(24, 48, 3, 2, 1, groups=4), nn.BatchNorm2d(48), nn.GroupNorm(8, 48), nn.MaxPool2d(2)
        )
        self.secret_head = nn.Linear(48 * 7 * 7, 10)

    def forward(self, secret_x, secret_skip):
        return self.secret_head((self.secret_layers(secret_x) + secret_skip).flatten(1))


class SecretBranch(nn.Module):
    def forward(self, secret_x, *, secret_y):
        torch._assert_async(secret_x.isfinite().all(), "secret message")
        return {"secret_key": torch.cond(secret_x.sum() > 0, torch.mm, torch.matmul, (secret_x, secret_y))}


def test_sizes_follow_through_whole_blocks_and_no_name_stays(tmp_path):
    torch.manual_seed(0)
    attention = torch.export.export(SecretAttention(), (torch.randint(1000, (5, 20)),))
    pictures = (torch.randn(1, 24, 28, 28), torch.randn(1, 48, 7, 7))
    images = torch.export.export(SecretImages().eval(), pictures)
    branch = torch.export.export(SecretBranch(), (torch.randn(30, 40),), {"secret_y": torch.randn(40, 50)})
    models = []
    for program in (attention, images, images.run_decompositions(), branch):
        models.append(tmp_path / f"model{len(models)}.pt2")
        torch.export.save(program, models[-1])

    for position, program in enumerate(shrink_all(models, tmp_path)):
        assert largest_tensor(program) <= 300, program
        assert all(output.isfinite().all() for output in run(program, program.example_inputs[0]))
        assert b"secret" in models[position].read_bytes().lower()
        written = (tmp_path / f"{position}.pt2").read_bytes().lower()
        assert b"secret" not in written
        assert b"test_shrinking" not in written
