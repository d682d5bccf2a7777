"""Saves every node's results, by ONNX Runtime: tap_onnx.py MODEL INPUTS.npz VALUES.npz"""

import sys

import numpy as np
import onnx
import onnxruntime

path, inputs, values = sys.argv[1:]
model = onnx.load(path)
names = {f"{i}/{j}": name for i, node in enumerate(model.graph.node) for j, name in enumerate(node.output)}
del model.graph.output[:]
model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names.values())
options = onnxruntime.SessionOptions()
options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
session = onnxruntime.InferenceSession(model.SerializeToString(), options)
feeds = {port.name: array for port, array in zip(session.get_inputs(), np.load(inputs).values(), strict=True)}
np.savez(values, **dict(zip(names, session.run(None, feeds), strict=True)))
