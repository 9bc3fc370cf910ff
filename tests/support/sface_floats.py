"""Turns SFace's 8-bit file back into floats, for the peers that cannot read it, and writes a pack for the result.

It is laid out as the published float file is, but has another hash. So it also stands for a model of a user's own.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from fetch_test_models import FOLDER, SFACE, YUNET, write
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator

NETWORK = FOLDER / "sface_floats.onnx"
LANDMARKS = [[38.2946, 51.6963], [73.5318, 51.5014], [56.0252, 71.7366], [41.5493, 92.3655], [70.7299, 92.2041]]
PACK: dict[str, Any] = {
    "name": "sface-floats",
    "detector": {"file": YUNET.name},
    "embedder": {
        "file": NETWORK.name,
        "size": 112,
        "channels": "rgb",
        "mean": [0, 0, 0],
        "std": [1, 1, 1],
        "landmarks": LANDMARKS,
    },
    "pair_threshold": 0.363,
}


def in_floats(file: Path) -> bytes:
    """Opset 11, with every weight among the inputs."""
    graph = onnx.load(file).graph
    constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    nodes = []
    for node in graph.node:
        if all(name in constants for name in node.input):
            operands = {name: constants[name] for name in node.input}
            constants[node.output[0]] = np.asarray(next(iter(ReferenceEvaluator(node).run(None, operands))))
        elif node.op_type == "Dropout":
            nodes.append(helper.make_node("Dropout", node.input[:1], node.output, ratio=0.4))
        else:
            nodes.append(node)
    used = {name for node in nodes for name in node.input}
    weights = [numpy_helper.from_array(value, name) for name, value in constants.items() if name in used]
    inputs = [graph.input[0], *(helper.make_tensor_value_info(it.name, it.data_type, it.dims) for it in weights)]
    floats = helper.make_graph(nodes, graph.name, inputs, graph.output, weights)
    model = helper.make_model(floats, ir_version=6, opset_imports=[helper.make_opsetid("", 11)])
    onnx.checker.check_model(model)
    return bytes(model.SerializeToString())


if __name__ == "__main__":
    write(NETWORK, in_floats(FOLDER / SFACE.name))
    write(NETWORK.with_suffix(".json"), json.dumps(PACK, indent=2).encode() + b"\n")
