"""Holds the built-in converter to eager PyTorch, on LiteRT, without starting a process for each case.

    def test_relu(judge):                       # Outside pytest: with Judge() as judge
        conversion = judge.check(lambda x: x.relu(), torch.randn(3))
        assert conversion.operators == {"RELU": 1}

A subject is a function, a module or an ExportedProgram. judge_comparison.py says what counts as equal.
"""

import copy
import logging

import torch
from torch.export import ExportedProgram
from torch.utils import _pytree as pytree

from tests.support.function_module import Function
from tests.support.judge_session import Session
from tests.support.programs import as_saved

# pytest would capture its empty records, and print them with every failure.
logging.getLogger("torch.__trace").disabled = True


def arrays_in(tree):
    return [as_saved(leaf.resolve_neg()) for leaf in pytree.tree_leaves(tree) if torch.is_tensor(leaf)]


def in_inference_mode(subject):
    """A captured graph has its mode built in, and refuses eval()."""
    is_eager = isinstance(subject, torch.nn.Module) and not isinstance(subject, torch.fx.GraphModule)
    return subject.eval() if is_eager else subject


def exported(subject, inputs, dynamic_shapes):
    if isinstance(subject, ExportedProgram):
        return subject
    if not isinstance(subject, torch.nn.Module):
        subject = Function(subject)
        dynamic_shapes = dynamic_shapes and (tuple(dynamic_shapes),)
    inputs = copy.deepcopy(inputs)
    return torch.export.export(in_inference_mode(subject), inputs, dynamic_shapes=dynamic_shapes)


def eager_outputs(subject, inputs):
    """Works on copies, since a subject may write to its inputs or its buffers."""
    function = subject.module() if isinstance(subject, ExportedProgram) else in_inference_mode(subject)
    with torch.no_grad():
        return arrays_in(copy.deepcopy(function)(*copy.deepcopy(inputs)))


class Judge(Session):
    def convert(self, subject, *inputs, core=False, dynamic_shapes=None, **settings):
        """Exports, in core ATen if asked, and converts. dynamic_shapes has an entry for each input."""
        program = exported(subject, inputs, dynamic_shapes)
        model = self.new_path(".pt2")
        torch.export.save(program.run_decompositions() if core else program, model)
        return self.convert_file(model, **settings)

    def check(self, subject, *inputs, more_inputs=(), xnnpack=(True, False), rtol=None, atol=None, **options):
        """Asserts that the artifact matches on the inputs and on each tuple of more_inputs, and returns the
        Conversion. The options are those of convert."""
        __tracebackhide__ = True
        conversion = self.convert(subject, *inputs, **options)
        if conversion.failure:
            raise AssertionError("{type} in {stage}: {message}".format(**conversion.failure))
        if options.get("dynamic_shapes") and not options.get("fixed_sizes"):
            assert conversion.has_dynamic_inputs, f"the converter fixed the sizes: {conversion.warnings}"
        for given in [inputs, *more_inputs]:
            arrays = arrays_in(given)
            faults = self.faults(conversion.path, arrays, eager_outputs(subject, given), xnnpack, rtol, atol)
            if faults:
                raise AssertionError("\n".join([f"on shapes {[list(a.shape) for a in arrays]}:", *faults]))
        return conversion

    def refuses(self, subject, *inputs, reason, **options):
        """Asserts a refusal whose message holds the reason, and returns the Conversion."""
        conversion = self.convert(subject, *inputs, **options)
        assert conversion.is_refused, conversion.failure or "it converts"
        assert reason in conversion.failure["message"]
        assert not conversion.path.exists()
        return conversion
