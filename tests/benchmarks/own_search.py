"""Prints the operators of the first culprit that litert-torch's own search finds. Runs in its Python."""

import os
import sys

import torch
from litert_torch.debug import find_culprits

if __name__ == "__main__":
    program = torch.export.load(sys.argv[1])
    culprit = next(find_culprits(program.module(), program.example_inputs[0]))
    print("\n", *(node.target for node in culprit.graph.nodes if node.op == "call_function"), flush=True)
    os._exit(0)  # Tearing the interpreter down is no part of the search.
