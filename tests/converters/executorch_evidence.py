"""Saves what ExecuTorch's own tools say of each operator of a .pte. It runs in ExecuTorch's environment.

usage: python executorch_evidence.py (MODEL.pt2 ARTIFACT.pte)...

ARTIFACT.evidence gets a list: an entry for each instruction, a delegate's followed by those of its nodes.
"""

import json
import re
import sys
from collections import defaultdict
from importlib.resources import files
from pathlib import Path

import torch
from executorch.backends.xnnpack.serialization.xnnpack_graph_serialize import XNNHeader
from executorch.devtools.etdump.serialize import deserialize_from_etdump_flatcc
from executorch.devtools.inspector._inspector_utils import inflate_runtime_output
from executorch.exir._serialize._flatbuffer import _flatc_decompile
from executorch.exir._serialize._program import deserialize_pte_binary
from executorch.exir.schema import DelegateCall, OptionalTensorList, Tensor, TensorList
from executorch.runtime import Runtime
from torch.utils._pytree import tree_leaves


def traced_values(model, artifact):
    """By instruction: the results of a kernel, or the operands and results of a delegate."""
    program = Runtime.get().load_program(artifact, enable_etdump=True, debug_buffer_size=2**28)
    program.load_method("forward").execute(tree_leaves(torch.export.load(model).example_inputs))
    dump, buffer = artifact.with_suffix(".etdump"), artifact.with_suffix(".values")
    program.write_etdump_result_to_file(str(dump), str(buffer))
    values, contents = defaultdict(list), buffer.read_bytes()
    for run in deserialize_from_etdump_flatcc(dump.read_bytes()).run_data:
        for event in filter(None, (event.debug_event for event in run.events or [])):
            values[event.instruction_id] += tree_leaves(inflate_runtime_output(event.debug_entry, contents))
    buffer.unlink()
    return values


def decoded(blob, folder):
    header = XNNHeader.from_bytes(blob[: XNNHeader.EXPECTED_LENGTH])
    (folder / "blob.bin").write_bytes(blob[header.flatbuffer_offset :][: header.flatbuffer_size])
    schema = files("executorch.backends.xnnpack.serialization") / "schema.fbs"
    _flatc_decompile(str(folder), str(schema), str(folder / "blob.bin"), ["--raw-binary"])
    return json.loads(re.sub(r"\binf\b", "Infinity", (folder / "blob.json").read_text()))


def nodes_of(graph, named_data, traced, arguments, scope):
    tensors = {value["xvalue_union"]["id_out"]: value["xvalue_union"] for value in graph["xvalues"]}
    place = {number: tensors[number]["external_id"] for number in graph["input_ids"] + graph["output_ids"]}

    def names(fields, prefix):
        numbers = [value for key, value in fields.items() if key.startswith(prefix) and key.endswith("_id")]
        return [arguments[place[n]] if n in place else f"{scope}/{n}" for n in numbers if n in tensors]

    for node in graph["xnodes"]:
        fields = node["xnode_union"]
        entry = {"inputs": names(fields, "input"), "outputs": names(fields, "output")}
        if fields.get("output_id") in place:
            entry["values"] = [traced[place[fields["output_id"]] - len(arguments)]]
        if "filter_id" in fields:
            key = graph["constant_data"][tensors[fields["filter_id"]]["constant_buffer_idx"]]["named_key"]
            data = named_data.buffers[named_data.pte_data[key].buffer_index]
            entry["weight"] = torch.frombuffer(bytearray(bytes(data)), dtype=torch.float32)
            entry["has_activation"] = "output_min_max" in node
        yield entry


class Memory:
    """Names a tensor after the last write to its place, since a view only shares a place."""

    def __init__(self, plan):
        self.values, self.writes = plan.values, {}

    def places(self, numbers):
        for number in numbers:
            value = self.values[number].val
            if isinstance(value, TensorList | OptionalTensorList):
                yield from self.places(item for item in value.items if item >= 0)
            elif isinstance(value, Tensor):
                allocation = value.allocation_info
                yield (allocation.memory_id, allocation.memory_offset) if allocation else number

    def read(self, numbers):
        return [self.writes.get(place, str(place)) for place in self.places(numbers)]

    def write(self, numbers, index):
        self.writes.update({place: f"{index} at {place}" for place in self.places(numbers)})
        return self.read(numbers)


def evidence_of(model, artifact):
    traced, file = traced_values(model, artifact), deserialize_pte_binary(artifact.read_bytes())
    [plan] = file.program.execution_plan
    memory = Memory(plan)
    for index, instruction in enumerate(plan.chains[0].instructions):
        call = instruction.instr_args
        if isinstance(call, DelegateCall):
            blob = file.program.backend_delegate_data[plan.delegates[call.delegate_index].processed.index]
            graph = decoded(bytes(blob.data), artifact.parent)
            count = len(graph["output_ids"])
            arguments = memory.read(call.args[:-count]) + memory.write(call.args[-count:], index)
            yield {"inputs": [], "outputs": []}
            yield from nodes_of(graph, file.named_data, traced[index], arguments, index)
        else:
            # The results come last, and before that as the out arguments.
            outputs = memory.write(call.args[-1:], index)
            inputs = [name for name in memory.read(call.args) if name not in outputs]
            values = [value for value in traced[index] if torch.is_tensor(value) and value.numel()]
            yield {"inputs": inputs, "outputs": outputs, "values": values}


if __name__ == "__main__":
    for model, artifact in zip(sys.argv[1::2], map(Path, sys.argv[2::2]), strict=True):
        torch.save(list(evidence_of(model, artifact)), artifact.with_suffix(".evidence"))
