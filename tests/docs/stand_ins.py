"""Small files in place of those that the manual says the reader has."""

import shutil

import torch

from tests.support.converters import python_of
from tests.support.product import FEATURES, HOME, ROOT, fxsleuth

OPERATORS = """import torch


@torch.library.custom_op("mine::twice", mutates_args=())
def twice(x: torch.Tensor) -> torch.Tensor:
    return 2 * x
"""


class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        for number in range(1, 5):
            self.add_module(f"layer{number}", torch.nn.Conv2d(2, 2, 1))

    def forward(self, x):
        return self.layer4(self.layer3(self.layer2(self.layer1(x))))


def furnish(folder):
    torch.manual_seed(0)
    x = torch.randn(1, 2, 4, 4)
    for name in ("model.pt2", "detector.pt2", "quantised.pt2"):
        torch.export.save(torch.export.export(Net().eval(), (x,)), folder / name)
    shutil.copy(FEATURES / "torch-2.14/cnn.pt2", folder)
    shutil.copy(ROOT / "tests/minifier/miscompiling_pipeline.py", folder)
    shutil.copytree(ROOT / "resources/examples", folder / "resources/examples")
    for suffix, converter in [("tflite", "builtin"), ("circle", "builtin-circle"), ("pte", "executorch")]:
        fxsleuth("convert", "model.pt2", "-c", converter, "-o", f"model.{suffix}", cwd=folder)
    for name in ("convert.py", "test.py"):
        (folder / name).write_text("import sys, zipfile\nsys.exit(not zipfile.is_zipfile(sys.argv[1]))\n")
    (folder / "my_ops.py").write_text(OPERATORS)
    (folder / ".venv").symlink_to(python_of("executorch").parents[1])
    (folder / ".local/share").mkdir(parents=True)
    (folder / ".local/share/fxsleuth").symlink_to(HOME)
