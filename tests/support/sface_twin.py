"""Builds a network of SFace's shape with seeded random weights, to test the default pack's path without its weights.

It recognises nobody. It has the published file's layers and its habits: opset 11, every weight listed as a graph
input, a Dropout, and a BatchNormalization on a rank-2 tensor.
"""

import math

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import TensorProto, helper, numpy_helper

SIZE = 112
DIM = 128
STEM_CHANNELS = 32
# MobileNet-v1: each block is a 3x3 depthwise layer with this stride, then a 1x1 layer to this many channels.
BLOCKS = [(1, 64), (2, 128), (1, 128), (2, 256), (1, 256), (2, 512), *[(1, 512)] * 5, (2, 1024), (1, 1024)]

# With slopes near 0, a deep random network maps every picture to almost the same vector.
SLOPES = (0.5, 0.9)
# Undoes the loss of power in a PReLU of the middle slope.
GAIN = math.sqrt(2 / (1 + (sum(SLOPES) / 2) ** 2))

PACK = {
    "name": "sface-twin",
    "detector": {"file": "face_detection_yunet_2023mar.onnx"},
    "embedder": {
        "file": "sface_twin.onnx",
        "size": SIZE,
        "channels": "rgb",
        "mean": [0, 0, 0],
        "std": [1, 1, 1],
        "landmarks": [
            [38.2946, 51.6963],
            [73.5318, 51.5014],
            [56.0252, 71.7366],
            [41.5493, 92.3655],
            [70.7299, 92.2041],
        ],
    },
    "pair_threshold": 0.363,
}


class Chain:
    """A graph in which each node takes the output of the one before."""

    def __init__(self, seed: int) -> None:
        self.random = np.random.default_rng(seed)
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[TensorProto] = []
        self.last = "data"

    def add(self, operator: str, name: str, weights: dict[str, ArrayLike], **attributes: object) -> None:
        self.weights += [numpy_helper.from_array(np.asarray(v, np.float32), key) for key, v in weights.items()]
        node = helper.make_node(operator, [self.last, *weights], [name], name)
        node.attribute.extend(helper.make_attribute(key, value) for key, value in attributes.items())
        self.nodes.append(node)
        self.last = name

    def filters(self, *shape: int) -> ArrayLike:
        """Random filters of unit length, which keep the power of their input."""
        rows = self.random.standard_normal((shape[0], math.prod(shape[1:])))
        rows /= np.linalg.norm(rows, axis=1, keepdims=True)
        return rows.reshape(shape)

    def batch_norm(self, name: str, channels: int, epsilon: float, gain: float = 1) -> None:
        # Variances are small, so that a wrong epsilon shows.
        variance = self.random.uniform(0.002, 0.05, channels)
        weights: dict[str, ArrayLike] = {
            f"{name}_gamma": gain * np.sqrt(variance + epsilon) * self.random.uniform(0.8, 1.2, channels),
            f"{name}_beta": self.random.normal(0, 0.02, channels),
            f"{name}_moving_mean": self.random.normal(0, 0.02, channels),
            f"{name}_moving_var": variance,
        }
        self.add("BatchNormalization", name, weights, epsilon=epsilon, momentum=0.9)

    def unit(self, name: str, inputs: int, outputs: int, kernel: int, stride: int = 1, groups: int = 1) -> None:
        self.add(
            "Conv",
            f"{name}_conv2d",
            {f"{name}_conv2d_weight": self.filters(outputs, inputs // groups, kernel, kernel)},
            dilations=[1, 1],
            group=groups,
            kernel_shape=[kernel] * 2,
            pads=[kernel // 2] * 4,
            strides=[stride] * 2,
        )
        self.batch_norm(f"{name}_batchnorm", outputs, 1e-3, GAIN)
        self.add("PRelu", f"{name}_relu", {f"{name}_relu_gamma": self.random.uniform(*SLOPES, (outputs, 1, 1))})


def build(seed: int = 2021) -> bytes:
    """Returns the ONNX file."""
    chain = Chain(seed)
    chain.add("Sub", "centred", {"scalar_op1": [127.5]})
    chain.add("Mul", "scaled", {"scalar_op2": [1 / 128]})
    chain.unit("conv_1", 3, STEM_CHANNELS, kernel=3)
    channels, side = STEM_CHANNELS, SIZE
    for number, (stride, outputs) in enumerate(BLOCKS, start=2):
        chain.unit(f"conv_{number}_dw", channels, channels, kernel=3, stride=stride, groups=channels)
        chain.unit(f"conv_{number}", channels, outputs, kernel=1)
        channels, side = outputs, side // stride
    chain.batch_norm("bn1", channels, 2e-5)
    chain.add("Dropout", "dropout0", {}, ratio=0.4)
    chain.add("Flatten", "flatten0", {})
    dense = {
        "pre_fc1_weight": chain.filters(DIM, channels * side * side),
        "pre_fc1_bias": chain.random.normal(0, 0.02, DIM),
    }
    chain.add("Gemm", "pre_fc1", dense, alpha=1.0, beta=1.0, transA=0, transB=1)
    chain.batch_norm("fc1", DIM, 2e-5)

    shapes = {"data": [1, 3, SIZE, SIZE]} | {weight.name: list(weight.dims) for weight in chain.weights}
    graph = helper.make_graph(
        chain.nodes,
        "mxnet_converted_model",
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name, shape in shapes.items()],
        [helper.make_tensor_value_info("fc1", TensorProto.FLOAT, [1, DIM])],
        chain.weights,
    )
    model = helper.make_model(graph, ir_version=6, opset_imports=[helper.make_opsetid("", 11)])
    onnx.checker.check_model(model)
    return bytes(model.SerializeToString())
