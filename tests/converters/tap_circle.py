"""Saves every operator's results, by TICO's reference runtime: tap_circle.py MODEL INPUTS.npz VALUES.npz"""

import sys
from pathlib import Path

import numpy as np
from tico.circle import CircleDocument
from tico.circle.runtime import run_circle

model, inputs, values = sys.argv[1:]
content = Path(model).read_bytes()
tensors = run_circle(content, list(np.load(inputs).values()), trace=True).tensor_values
operators = CircleDocument.from_bytes(content).subgraph().operators
np.savez(
    values, **{f"{i}/{j}": tensors[t] for i, op in enumerate(operators) for j, t in enumerate(op.outputs)}
)
