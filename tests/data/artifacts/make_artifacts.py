"""Makes the small artifacts in this folder with the real converters.

Run it once with each converter's Python: python make_artifacts.py litert|tico|executorch
"""

import sys
from pathlib import Path

import torch

FOLDER = Path(__file__).parent


class Net(torch.nn.Module):
    """Each weight is small enough for a listing to print, and has values of its own."""

    def __init__(self):
        super().__init__()
        self.conv = torch.nn.Conv2d(2, 3, 1, stride=2)
        self.linear = torch.nn.Linear(2, 2)
        with torch.no_grad():
            for start, weight in enumerate(self.parameters(), 1):
                weight.copy_(torch.arange(weight.numel()).reshape(weight.shape) + 10 * start)

    def forward(self, x):
        y = torch.relu(self.conv(x))
        return self.linear(torch.cat([y, y * y], 1))


class Normalised(Net):
    def forward(self, x):
        return torch.nn.functional.instance_norm(
            super().forward(x), weight=torch.ones(6), bias=torch.zeros(6)
        )


class Interrupted(torch.nn.Module):
    """XNNPACK has no erf, which thus parts it in two."""

    def forward(self, x):
        return torch.sigmoid(torch.erf(x * x))


class Counter(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("total", torch.tensor([7.0, 8.0]))

    def forward(self, x):
        values, indices = x.max(0)
        self.total.add_(values)
        return torch.cond(x.sum() > 0, torch.sin, torch.cos, (x,)), indices


class Linear(torch.nn.Sequential):
    def __init__(self):
        super().__init__(torch.nn.Linear(64, 64))


IMAGE = (torch.ones(1, 2, 4, 4),)


def make_litert():
    import litert_torch
    from ai_edge_quantizer import quantizer, recipe
    from litert_torch.hlfb import StableHLOCompositeBuilder

    class Composite(torch.nn.Module):
        def forward(self, x):
            builder = StableHLOCompositeBuilder("test.wave", {"gain": 1.5, "mode": "fast"})
            return builder.mark_outputs(torch.sin(builder.mark_inputs(x)) * 1.5) + 1

    both = litert_torch.signature("net", Net().eval(), IMAGE).signature("wave", Composite().eval(), IMAGE)
    both.convert().export(str(FOLDER / "signatures.tflite"))
    path = FOLDER / "quantised.tflite"
    litert_torch.convert(Linear().eval(), (torch.ones(1, 64),)).export(str(path))
    path.write_bytes(quantizer.Quantizer(str(path), recipe.dynamic_wi8_afp32()).quantize().quantized_model)


def make_tico():
    import tico

    tico.convert(Normalised().eval(), IMAGE).save(FOLDER / "net.circle")
    program = torch.export.export(
        torch.nn.ReLU(), (torch.ones(3, 2),), dynamic_shapes=({0: torch.export.Dim("rows")},)
    )
    tico.convert_from_exported_program(program).save(FOLDER / "dynamic.circle")


def make_executorch():
    from executorch import exir
    from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
    from executorch.exir.passes.init_mutable_pass import InitializedMutableBufferPass

    def save(name, programs, partitioner=None, **config):
        edge = exir.to_edge_transform_and_lower(programs, partitioner=partitioner)
        lowered = edge.to_executorch(exir.ExecutorchBackendConfig(**config))
        (FOLDER / name).write_bytes(lowered.buffer)
        return lowered

    def net():
        return torch.export.export(Net().eval(), IMAGE)

    counter = torch.export.export(Counter(), (torch.ones(3, 2),))
    save("methods.pte", {"net": net(), "counter": counter}, passes=[InitializedMutableBufferPass(["total"])])
    save("xnnpack.pte", net(), [XnnpackPartitioner()])
    save("partitions.pte", torch.export.export(Interrupted(), IMAGE), [XnnpackPartitioner()])
    save("external.pte", net(), external_constants=True).write_tensor_data_to_file(str(FOLDER))


if __name__ == "__main__":
    torch.manual_seed(0)
    {"litert": make_litert, "tico": make_tico, "executorch": make_executorch}[sys.argv[1]]()
