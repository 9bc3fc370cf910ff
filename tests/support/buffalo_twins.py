"""Builds networks with the layers of buffalo_l's SCRFD-10G and IResNet-50, and seeded random weights.

They find and recognise nobody. They follow the published architectures, and the habits of PyTorch's exporter that
det_500m.onnx shows: sizes computed for Resize, and heads that are transposed and flattened.
"""

import math

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper


class _Graph:
    def __init__(self, seed: int) -> None:
        self.random = np.random.default_rng(seed)
        self.nodes: list[NodeProto] = []
        self.weights: list[TensorProto] = []

    def step(self, operator: str, *inputs: str, **attributes: object) -> str:
        node = helper.make_node(operator, list(inputs), [f"{operator}_{len(self.nodes)}"])
        node.attribute.extend(helper.make_attribute(key, value) for key, value in attributes.items())
        self.nodes.append(node)
        return str(node.output[0])

    def constant(self, values: object, kind: type = np.float32) -> str:
        self.weights.append(numpy_helper.from_array(np.asarray(values, kind), f"constant_{len(self.weights)}"))
        return self.weights[-1].name

    def filters(self, *shape: int) -> object:
        """Random filters of unit length, which keep the power of their input."""
        rows = self.random.standard_normal((shape[0], math.prod(shape[1:])))
        return (rows / np.linalg.norm(rows, axis=1, keepdims=True)).reshape(shape)

    def conv(self, x: str, inputs: int, outputs: int, kernel: int = 3, stride: int = 1, bias: float = 0) -> str:
        weights = self.constant(self.filters(outputs, inputs, kernel, kernel))
        biases = self.constant(self.random.normal(bias, 0.02, outputs))
        window = {"kernel_shape": [kernel] * 2, "pads": [kernel // 2] * 4, "strides": [stride] * 2}
        return self.step("Conv", x, weights, biases, **window)

    def relu_conv(self, x: str, inputs: int, outputs: int, stride: int = 1) -> str:
        return self.step("Relu", self.conv(x, inputs, outputs, stride=stride))

    def normalised(self, x: str, channels: int, gain: float = 1) -> str:
        epsilon, variance = 1e-5, self.random.uniform(0.002, 0.05, channels)  # Small, so that a wrong epsilon shows.
        gamma = gain * np.sqrt(variance + epsilon) * self.random.uniform(0.8, 1.2, channels)
        beta, mean = self.random.normal(0, 0.02, (2, channels))
        return self.step("BatchNormalization", x, *map(self.constant, (gamma, beta, mean, variance)), epsilon=epsilon)

    def prelu(self, x: str, channels: int) -> str:
        return self.step("PRelu", x, self.constant(self.random.uniform(0.5, 0.9, (channels, 1, 1))))

    def enlarged_to(self, x: str, like: str) -> str:
        def side(axis: int) -> str:
            extent = self.step("Gather", self.step("Shape", like), self.constant(axis, np.int64), axis=0)
            return self.step("Unsqueeze", extent, axes=[0])

        first_two = self.step("Slice", self.step("Shape", x), *(self.constant([i], np.int64) for i in (0, 2, 0)))
        sizes = self.step("Concat", first_two, side(2), side(3), axis=0)
        modes = {"mode": "nearest", "nearest_mode": "floor", "coordinate_transformation_mode": "asymmetric"}
        return self.step("Resize", x, self.constant([]), self.constant([]), sizes, **modes)

    def model(self, shape: list[int | str], outputs: list[str]) -> bytes:
        ports = [helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, None]) for name in outputs]
        data = helper.make_tensor_value_info("data", TensorProto.FLOAT, shape)
        graph = helper.make_graph(self.nodes, "twin", [data], ports, self.weights)
        model = helper.make_model(graph, ir_version=6, opset_imports=[helper.make_opsetid("", 11)])
        return bytes(model.SerializeToString())


def _scrfd_stages(graph: _Graph) -> list[tuple[str, int]]:
    x = graph.relu_conv(graph.relu_conv(graph.relu_conv("data", 3, 28, 2), 28, 28), 28, 56)
    x, channels = graph.step("MaxPool", x, kernel_shape=[2, 2], strides=[2, 2]), 56
    stages: list[tuple[str, int]] = []
    for blocks, outputs in [(3, 56), (4, 88), (2, 88), (3, 224)]:
        for block in range(blocks):
            shortcut, stride = x, 2 if stages and block == 0 else 1
            if stride == 2:
                pooled = graph.step("AveragePool", x, kernel_shape=[2, 2], strides=[2, 2], ceil_mode=1)
                shortcut = graph.conv(pooled, channels, outputs, 1)
            branch = graph.conv(graph.relu_conv(x, channels, outputs, stride), outputs, outputs)
            x, channels = graph.step("Relu", graph.step("Add", branch, shortcut)), outputs
        stages.append((x, channels))
    return stages[1:]


def scrfd_10g() -> bytes:
    graph = _Graph(10)
    levels = [graph.conv(x, channels, 56, 1) for x, channels in _scrfd_stages(graph)]
    for i in (1, 0):
        levels[i] = graph.step("Add", levels[i], graph.enlarged_to(levels[i + 1], levels[i]))
    levels = [graph.conv(x, 56, 56) for x in levels]
    for i in (1, 2):
        levels[i] = graph.step("Add", levels[i], graph.conv(levels[i - 1], 56, 56, stride=2))
    levels[1:] = [graph.conv(x, 56, 56) for x in levels[1:]]

    def rows(x: str, width: int) -> str:
        return graph.step(
            "Reshape", graph.step("Transpose", x, perm=[2, 3, 0, 1]), graph.constant([-1, width], np.int64)
        )

    scores, boxes, landmarks = [], [], []
    for level in levels:
        x = graph.relu_conv(graph.relu_conv(graph.relu_conv(level, 56, 80), 80, 80), 80, 80)
        scores.append(graph.step("Sigmoid", rows(graph.conv(x, 80, 2, bias=-12), 1)))
        boxes.append(rows(graph.step("Mul", graph.conv(x, 80, 8), graph.constant(0.9)), 4))
        landmarks.append(rows(graph.conv(x, 80, 20), 10))
    return graph.model([1, 3, "?", "?"], scores + boxes + landmarks)


def iresnet_50() -> bytes:
    graph = _Graph(50)
    x, channels = graph.prelu(graph.conv("data", 3, 64), 64), 64
    for blocks, outputs in [(3, 64), (4, 128), (14, 256), (3, 512)]:
        for block in range(blocks):
            branch = graph.prelu(graph.conv(graph.normalised(x, channels, 0.3), channels, outputs), outputs)
            branch = graph.conv(branch, outputs, outputs, stride=1 if block else 2)
            x, channels = graph.step("Add", branch, x if block else graph.conv(x, channels, outputs, 1, 2)), outputs
    flat = graph.step("Flatten", graph.normalised(x, 512), axis=1)
    dense = graph.constant(graph.filters(512, 512 * 7 * 7)), graph.constant(np.zeros(512))
    return graph.model(["None", 3, 112, 112], [graph.normalised(graph.step("Gemm", flat, *dense, transB=1), 512)])
