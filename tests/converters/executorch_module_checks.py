"""Checks of the ExecuTorch modules on tiny programs, in one process, since a worker is slow to start.

usage: python executorch_module_checks.py FOLDER_OF_THE_FXSLEUTH_PACKAGE
"""

# The environments have no pytest.
# ruff: noqa: PT009, PT027

import copy
import operator
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

sys.path.insert(0, sys.argv.pop())

import torch

from fxsleuth.workers.converters import executorch as portable
from fxsleuth.workers.converters import executorch_stages, executorch_xnnpack
from fxsleuth.workers.job import Call, Job
from fxsleuth.workers.protocol import SetupError
from fxsleuth.workers.provenance import Provenance


class Counter(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("count", torch.zeros(3))

    def forward(self, x, scale):
        return x.add_(1) * scale + self.count.add_(2)


class Checks(unittest.TestCase):
    def convert(self, converter, module, *inputs, options=None, is_observed=False):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        program = torch.export.export(module.eval(), copy.deepcopy(inputs))
        calls = [node for node in program.graph.nodes if node.op == "call_function"]
        provenance = Provenance([node.name for node in calls if node.target is not operator.getitem])
        provenance.stamp(program)
        self.artifact, events = folder / "model.pte", []
        stages_folder = folder if is_observed else None
        converter.convert(
            Job({"": program}, options or {}, self.artifact, provenance, events.append, stages_folder)
        )
        self.stages = {
            event["finished"]["name"]: event["finished"] for event in events if "finished" in event
        }
        self.warnings = [event["warning"] for event in events if "warning" in event]

    def assert_gives(self, expected, *inputs):
        torch.testing.assert_close(portable.run(Call(self.artifact, "", list(inputs), 1)), [expected])

    def test_only_user_outputs_are_returned(self):
        self.convert(portable, Counter(), torch.ones(3), 5)
        self.assert_gives(torch.full((3,), 12.0), torch.ones(3))

    def test_inputs_get_the_layout_of_the_method(self):
        module, image = torch.nn.Conv2d(3, 2, 3), torch.randn(1, 3, 5, 10)[..., ::2]
        layouts = [image.contiguous(), image.contiguous(memory_format=torch.channels_last)]
        for example in layouts:
            self.convert(portable, module, example)
            for given in [*layouts, image, image.mT.contiguous().mT]:
                self.assert_gives(module(image), given)

    def test_a_failed_run_starts_with_its_reason(self):
        self.convert(portable, torch.nn.Embedding(4, 2), torch.tensor([1]))
        with self.assertRaisesRegex(RuntimeError, r"\Aop_embedding\.cpp: .* 7 "):
            portable.run(Call(self.artifact, "", [torch.tensor([7])], 1))

    def test_fusions_and_inserted_nodes_have_origins(self):
        replace = torch.fx.Node.replace_all_uses_with
        module = torch.nn.Sequential(torch.nn.Conv2d(3, 2, 3), torch.nn.ReLU(), torch.nn.Softplus())
        self.convert(executorch_xnnpack, module, torch.randn(1, 3, 5, 5), is_observed=True)
        self.assertEqual(self.warnings, [])
        self.assertEqual(self.stages["pte"]["origins"]["0/1"], ["conv2d", "relu"])
        # The transposition into the delegate's layout comes before the convolution.
        self.assertIn("0/0", self.stages["pte"]["inferred"])
        self.assertNotIn("0/1", self.stages["pte"]["inferred"])
        self.assertIn(["softplus"], [line["origins"] for line in self.stages["memory_plan"]["text"]])
        self.assertIs(torch.fx.Node.replace_all_uses_with, replace)

    def test_a_missing_hook_costs_only_its_stages(self):
        with mock.patch.object(executorch_stages, "PROGRAM_MODULE", "executorch.exir.no_such_module"):
            self.convert(portable, torch.nn.Tanh(), torch.ones(2), is_observed=True)
        self.assertIn("ATen and edge stages are unavailable", self.warnings[0])
        self.assert_gives(torch.ones(2).tanh(), torch.ones(2))

    def test_partitioner_options_take_effect(self):
        module = torch.nn.Sequential(torch.nn.Linear(2, 2), torch.nn.Sigmoid())
        options = {"partitioner.configs": "SigmoidConfig", "partitioner.config_precisions": "FP32"}
        self.convert(executorch_xnnpack, module, torch.ones(1, 2), options=options, is_observed=True)
        inside = [names for position, names in self.stages["pte"]["origins"].items() if "/" in position]
        self.assertEqual(inside, [["sigmoid"]])

    def test_bad_options_are_no_verdict(self):
        for key, value, message in [
            ("compile", 1, "needs a keyword"),
            ("compile.typo", 1, "has no keyword typo"),
            ("compile._skip_dim_order", "no", "of type bool"),
            ("compile._core_aten_ops_exception_list", ["aten.nothing"], "names aten.nothing"),
            ("backend.passes", [], "takes a Python object"),
            ("partitioner.config_precisions", "FP3", "one of FP32"),
        ]:
            with self.subTest(key), self.assertRaisesRegex(SetupError, message):
                self.convert(executorch_xnnpack, torch.nn.Tanh(), torch.ones(2), options={key: value})


if __name__ == "__main__":
    unittest.main()
