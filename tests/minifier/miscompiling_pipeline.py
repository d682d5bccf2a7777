"""A user's pipeline that runs the program in PyTorch, with the one fault that its options ask for."""

import io

import torch


def convert(program, inflate="", rescale=""):
    """`inflate` names a node whose result grows by 1%, and `rescale` one whose int8 scale grows by 5%."""
    graph = program.graph
    for node in list(graph.nodes):
        if node.name == rescale:
            node.update_arg(1, node.args[1] * 1.05)
        if node.name == inflate:
            # The copy computes, so that the node keeps its name in the signature.
            with graph.inserting_before(node):
                exact = graph.node_copy(node)
            node.target, node.args, node.kwargs = torch.ops.aten.mul.Tensor, (exact, 1.01), {}
    program.graph_module.recompile()
    artifact = io.BytesIO()
    torch.export.save(program, artifact)
    return artifact.getvalue()


def run(artifact, inputs):
    return torch.export.load(io.BytesIO(artifact)).module()(*inputs)
