"""Checks which fault and which node a converter's failures name, on tiny programs and in one process.

usage: python blame_checks.py CLASS FOLDER_OF_THE_FXSLEUTH_PACKAGE
"""

# The environments have no pytest.
# ruff: noqa: PT009

import importlib
import sys
import tempfile
import types
import unittest
from pathlib import Path

sys.path.insert(0, sys.argv.pop())
sys.path.append(str(Path(__file__).parents[1] / "support"))

import torch
from function_module import Function

from fxsleuth.workers.conversion import failure_reply
from fxsleuth.workers.job import Call, Job
from fxsleuth.workers.provenance import Provenance


class Checks(unittest.TestCase):
    def failure(self, converter, function, *inputs, run_on=None):
        if isinstance(converter, str):
            converter = importlib.import_module(f"fxsleuth.workers.converters.{converter}")
        program = torch.export.export(Function(function), inputs)
        provenance = Provenance([node.name for node in program.graph.nodes if node.op == "call_function"])
        provenance.stamp(program)
        artifact = Path(self.enterContext(tempfile.TemporaryDirectory()), "model")
        try:
            converter.convert(Job({"": program}, {}, artifact, provenance, lambda _: None))
            converter.run(Call(artifact, "", list(run_on or inputs), 1))
        except Exception as error:
            return failure_reply(error, "any", provenance)["failure"]
        return self.fail("nothing failed")

    def assert_names_the_first(self, converter, first, second, names):
        """Each function has one fault, at the node of that name."""
        x = torch.rand(2, 3)
        both = self.failure(converter, lambda x: second(first(x)), x)
        alone = [self.failure(converter, function, x) for function in (first, second)]
        lines = [failure["message"].splitlines()[0] for failure in alone]
        self.assertEqual(both["message"].splitlines()[:2], lines)
        self.assertEqual([failure["nodes"] for failure in alone], [[name] for name in names])
        self.assertEqual((both["nodes"], both["frames"]), (alone[0]["nodes"], alone[0]["frames"]))


class Tico(Checks):
    def test_unsupported_operators(self):
        self.assert_names_the_first("tico", torch.floor, torch.atan, ["floor", "atan"])


class ExecuTorch(Checks):
    def test_missing_out_variants(self):
        library = torch.library.Library("mine", "DEF")
        for name in ("first", "second"):
            library.define(f"{name}(Tensor x) -> Tensor")
            library.impl(name, torch.clone, "CompositeExplicitAutograd")
        self.assert_names_the_first(
            "executorch", torch.ops.mine.second, torch.ops.mine.first, ["second", "first"]
        )

    def test_mismatched_dtypes(self):
        failure = self.failure(
            "executorch", lambda x: (x.sin() + 1).to(torch.complex64).cos().abs(), torch.rand(3)
        )
        self.assertRegex(failure["message"].splitlines()[0], "mismatched dtypes: aten.cos")
        self.assertEqual(failure["nodes"], ["cos"])

    def test_the_instruction_that_fails_among_its_like(self):
        x, good, bad = torch.rand(3, 2), torch.tensor([0, 1]), torch.tensor([0, 9])

        def function(x, a, b):
            return x.index_select(0, a).sin().index_select(0, b).cos()

        failure = self.failure("executorch", function, x, good, good.clone(), run_on=(x, good, bad))
        self.assertEqual(failure["nodes"], ["index_select_1"])
        self.assertIn("aten::index_select.out", failure["message"].splitlines()[0])


class Pipeline(Checks):
    def blamed_by(self, convert):
        return self.failure(
            types.SimpleNamespace(convert=convert), lambda x: x.sin().cos().tan(), torch.rand(2)
        )

    def test_the_node_that_a_loop_is_at(self):
        def convert(job):
            for node in job.program.graph.nodes:
                if node.name == "cos":
                    raise ValueError("refused")

        failure = self.blamed_by(convert)
        self.assertEqual(failure["nodes"], ["cos"])
        self.assertEqual(
            failure["frames"][0], f"blame_checks.py:convert:{convert.__code__.co_firstlineno + 3}"
        )

    def test_the_node_that_a_loop_stopped_at(self):
        def convert(job):
            for node in job.program.graph.nodes:
                if node.name == "cos":
                    break
            raise ValueError("refused")

        self.assertEqual(self.blamed_by(convert)["nodes"], ["cos"])

    def test_not_the_node_that_a_loop_left_behind(self):
        def convert(job):
            refused = False
            for node in list(job.program.graph.nodes)[:-1]:
                refused |= node.name == "cos"
            raise ValueError(refused)

        self.assertEqual(self.blamed_by(convert)["nodes"], [])


if __name__ == "__main__":
    unittest.main()
