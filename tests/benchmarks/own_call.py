"""For each line on standard input, times a converter's own call on a file. Runs in the converter's Python."""

import os
import sys
import time

import torch


def litert_torch(program):
    import litert_torch

    litert_torch.convert(program.module(), program.example_inputs[0]).model_content()


def executorch(program, partitioners=()):
    from executorch.exir import to_edge_transform_and_lower

    return to_edge_transform_and_lower(program, partitioner=list(partitioners)).to_executorch().buffer


def executorch_xnnpack(program):
    from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner

    executorch(program, [XnnpackPartitioner()])


def tico(program):
    import tico

    tico.convert_from_exported_program(program)


def onnx(program):
    torch.onnx.export(program, dynamo=True, verbose=False).model_proto.SerializeToString()


if __name__ == "__main__":
    convert = globals()[sys.argv[1].replace("-", "_")]
    results = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    for _ in sys.stdin:
        loaded = torch.export.load(sys.argv[2])
        start = time.perf_counter()
        convert(loaded)
        print(time.perf_counter() - start, file=results, flush=True)
