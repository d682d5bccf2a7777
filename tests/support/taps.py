"""Converts a model, and gives each operator of the last stage the values that its runtime computes."""

import subprocess
from pathlib import Path

import numpy as np

from tests.support.converters import python_of
from tests.support.product import ROOT, fxsleuth_json
from tests.support.provenance import Reference, read_stage


class TappedConversion:
    def __init__(self, model, converter, artifact):
        """The artifact's suffix chooses the script that taps it."""
        folder = artifact.parent
        self.artifact = artifact
        result = fxsleuth_json(
            "convert", model, "-c", converter, "-o", artifact, "--stages", folder / "stages"
        )
        self.stages = result["stages"]
        self.operators = read_stage(Path(self.stages[-1]["file"]))
        self.reference = Reference(model)

        inputs, values = folder / "inputs.npz", folder / "values.npz"
        np.savez(inputs, *(tensor.numpy() for tensor in self.reference.inputs))
        script = ROOT / f"tests/converters/tap_{artifact.suffix[1:]}.py"
        subprocess.run([python_of(converter), script, artifact, inputs, values], check=True, timeout=600)
        for position, value in np.load(values).items():
            self.operators[int(position.partition("/")[0])].values.append(value)
