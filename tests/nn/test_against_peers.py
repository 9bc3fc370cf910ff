"""Our executor against ONNX Runtime and dlib, on every instruction set that this CPU has."""

import os
import platform
import subprocess
from types import SimpleNamespace

import cv2
import dlib
import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import helper, numpy_helper
from onnxruntime import quantization

DLIB = "dlib_face_recognition_resnet_model_v1.dat"
SFACE = "face_recognition_sface_2021dec_int8bq.onnx"
YUNET = "face_detection_yunet_2023mar.onnx"
WHOLE, NATIVE, TINY = 1 << 32, 0, 2048  # Cache sizes: no strips, this CPU's, and as many as possible.


@pytest.fixture(params=["avx512", "avxvnni", "avx512bw", "avx2", "sse41", "neon", "armv8", "scalar"])
def ours(request, binary):
    def run(model, picture, cache=NATIVE, precision="fp32", isa=request.param):
        command = [
            binary.parent / "run_network",
            model,
            *map(str, (picture.shape[1], picture.shape[0], cache, precision)),
        ]
        environment = os.environ | {"L1FACE_ISA": isa}
        result = subprocess.run(command, input=picture.astype("f4").tobytes(), capture_output=True, env=environment)
        if b"L1FACE_ISA" in result.stderr:
            pytest.skip(f"this CPU lacks {request.param}")
        if result.returncode != 0:
            raise RuntimeError(result.stderr.decode())
        return np.frombuffer(result.stdout, "f4")

    return run


def picture(width, height):
    coarse = np.random.default_rng(1).uniform(0, 255, (height // 4, width // 4, 3))
    return cv2.resize(coarse, (width, height)).astype("u1")


def theirs(file, pixels):
    model = onnx.load(file)
    for port in [model.graph.input[0], *model.graph.output]:
        port.type.tensor_type.ClearField("shape")
    del model.graph.value_info[:], model.graph.input[1:]
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return session.run(None, {model.graph.input[0].name: pixels.astype("f4").transpose(2, 0, 1)[None]})


def assert_same(flat, outputs):
    assert flat.size == sum(output.size for output in outputs)
    for output in outputs:
        mine, flat, expected = flat[: output.size].astype("f8"), flat[output.size :], output.ravel().astype("f8")
        assert mine @ expected >= 0.9999 * np.linalg.norm(mine) * np.linalg.norm(expected) > 0
        np.testing.assert_allclose(mine, expected, atol=2e-4 * np.abs(expected).max() + 1e-6)


@pytest.mark.parametrize(("width", "height"), [(640, 640), (32, 32), (416, 96)])
def test_yunet(ours, test_models, width, height):
    model, pixels = test_models / YUNET, picture(width, height)
    assert_same(ours(model, pixels), theirs(model, pixels))


@pytest.mark.parametrize(("width", "height"), [(640, 640), (32, 32), (416, 96)])
def test_scrfd(ours, shared_data, width, height):
    model, pixels = shared_data / "models/det_500m.onnx", picture(width, height) / 128 - 1
    assert_same(ours(model, pixels), theirs(model, pixels))


@pytest.mark.parametrize("file", [SFACE, "sface_floats.onnx"])
def test_sface(ours, test_models, file):
    model, pixels = test_models / file, picture(112, 112)
    assert_same(ours(model, pixels), theirs(model, pixels))


def test_mobilefacenet(ours, shared_data):
    model, pixels = shared_data / "models/mobilefacenet.onnx", picture(112, 112) / 64 - 2
    assert_same(ours(model, pixels), theirs(model, pixels))


@pytest.mark.parametrize("cache", [NATIVE, TINY])
def test_dlib(ours, test_models, cache):
    model, pixels = test_models / DLIB, picture(150, 150)
    expected = dlib.face_recognition_model_v1(str(model)).compute_face_descriptor(pixels)
    assert_same(ours(model, (pixels - (122.782, 117.001, 104.298)) / 256, cache), [np.array(expected)])


NETWORKS = pytest.mark.parametrize(("file", "side", "scale"), [(YUNET, 320, 1), (SFACE, 112, 1), (DLIB, 150, 1 / 256)])


@NETWORKS
@pytest.mark.parametrize("ours", ["avx512", "avxvnni", "avx512bw", "neon"], indirect=True)
def test_wider_kernels_give_the_very_bits_of_narrower_ones(ours, test_models, file, side, scale):
    pixels, narrower = picture(side, side) * scale, "armv8" if platform.machine() == "aarch64" else "avx2"
    for precision in ("fp32", "int8"):
        wide = ours(test_models / file, pixels, precision=precision)
        np.testing.assert_array_equal(wide, ours(test_models / file, pixels, precision=precision, isa=narrower))


@NETWORKS
def test_int8_is_near_fp32_and_does_not_depend_on_strips(ours, test_models, sample_media, file, side, scale):
    photo = cv2.imread(str(sample_media / "photos/simm.jpg"))
    pixels = cv2.resize(photo, (side, side), interpolation=cv2.INTER_AREA) * scale
    exact, rounded = ours(test_models / file, pixels), ours(test_models / file, pixels, WHOLE, "int8")
    assert 1e-4 < np.linalg.norm(rounded - exact) / np.linalg.norm(exact) < 0.12
    np.testing.assert_array_equal(ours(test_models / file, pixels, TINY, "int8"), rounded)


class Builder:
    """Writes a small ONNX model with seeded weights."""

    def __init__(self, seed=0):
        self.random, self.nodes, self.constants = np.random.default_rng(seed), [], []

    def node(self, op, *inputs, **attributes):
        names = []
        for value in inputs:
            if not isinstance(value, str):
                self.constants.append(numpy_helper.from_array(np.asarray(value), f"c{len(self.constants)}"))
            names.append(value if isinstance(value, str) else self.constants[-1].name)
        self.nodes.append(helper.make_node(op, names, [f"t{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def weights(self, *shape):
        return self.random.normal(0, np.prod(shape[1:]) ** -0.5, shape).astype("f4")

    def conv(self, x, inputs, outputs, window=(1, 1), group=1, **attributes):
        weights = self.weights(outputs, inputs // group, *window)
        return self.node("Conv", x, weights, self.weights(outputs), group=group, **attributes)

    def normalise(self, x, channels):
        return self.node("BatchNormalization", x, *(1 + self.weights(channels) ** 2 for _ in range(4)))

    def save(self, file, outputs, width, height, opset=12):
        def port(name, shape=None):
            return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)

        ports = [port("x", ["n", 3, height, width])], [port(name) for name in outputs]
        graph = helper.make_graph(self.nodes, "test", *ports, self.constants)
        onnx.save(helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", opset)]), file)
        return file


def arcface_resnet(b):
    x = b.node("PRelu", b.conv("x", 3, 20, (3, 3), pads=[1] * 4), b.weights(20, 1, 1))
    branch = b.node("LeakyRelu", b.conv(b.normalise(x, 20), 20, 40, (3, 3), pads=[1] * 4), alpha=0.2)
    branch = b.conv(branch, 40, 40, (3, 3), group=4, pads=[1] * 4, strides=[2, 2])
    x = b.node("Add", branch, b.conv(x, 20, 40, strides=[2, 2]))
    x = b.node("AveragePool", b.normalise(x, 40), kernel_shape=[8, 8], strides=[8, 8])
    batch = b.node("Unsqueeze", b.node("Gather", b.node("Shape", x), 0), axes=[0])
    x = b.node("Reshape", x, b.node("Concat", batch, [-1], axis=0))
    return [b.normalise(b.node("Gemm", x, b.weights(33, 40 * 12 * 2), b.weights(33), transB=1), 33)]


def odd_windows(b):
    x = b.conv(
        b.node("Div", b.node("Sub", "x", b.weights(1, 3, 1, 1)), np.float32(3)), 3, 17, (2, 5), pads=[0, 2, 1, 1]
    )
    x = b.node("Clip", b.conv(x, 17, 17, (5, 3), group=17, auto_pad="SAME_UPPER", strides=[1, 2]), np.float32(-1))
    x = b.node("MaxPool", x, kernel_shape=[3, 3], pads=[1] * 4, strides=[2, 1])
    x = b.node("Resize", x, np.float32([]), np.float32([1, 1, 2, 3]))
    return [b.conv(x, 17, 34, (3, 3), group=17, auto_pad="SAME_LOWER", strides=[2, 2])]


def shared_tensors(b):
    x = b.conv("x", 3, 16)
    doubled = b.node("Add", x, x)
    summed = b.node("Add", b.conv(doubled, 16, 16, (3, 3), group=16, pads=[1] * 4), b.node("Relu", x))
    pooled = b.node("Flatten", b.node("GlobalAveragePool", summed))
    dense = b.node("Add", b.weights(5), b.node("MatMul", pooled, b.weights(16, 5)))
    return [doubled, b.node("Sigmoid", b.node("Transpose", summed, perm=[0, 2, 3, 1])), dense]


def squeeze_and_excitation(b):
    x = b.node("Relu", b.conv("x", 3, 20, (3, 3), strides=[2, 2]))
    gates = b.conv(b.node("Relu", b.conv(b.node("GlobalAveragePool", x), 20, 5)), 5, 20)
    x = b.conv(b.node("Mul", x, b.node("Sigmoid", gates)), 20, 40)
    gates = b.node("Gemm", b.node("ReduceMean", x, axes=[2, 3], keepdims=0), b.weights(40, 40), b.weights(40), transB=1)
    x = b.node("Mul", b.node("Reshape", b.node("Sigmoid", gates), [1, 40, 1, 1]), x)
    gates = b.node("MatMul", b.node("Flatten", b.node("GlobalAveragePool", x)), b.weights(40, 40))
    return [b.node("Mul", x, b.node("Unsqueeze", b.node("HardSigmoid", gates), axes=[2, 3]))]


def pairs_and_heads(b):
    x = b.node("PRelu", b.conv(b.conv("x", 3, 34), 34, 34, (3, 3), group=17, pads=[1] * 4), b.weights(34, 1, 1))
    x = b.conv(x, 34, 34, (3, 5), group=17, strides=[2, 2])
    return [b.conv(x, 34, channels, (3, 3), pads=[1] * 4) for channels in (2, 8, 20)]


@pytest.mark.parametrize(
    "build", [arcface_resnet, odd_windows, shared_tensors, squeeze_and_excitation, pairs_and_heads]
)
def test_operators(ours, tmp_path, build):
    builder, pixels = Builder(), picture(201, 37) / 128 - 1
    model = builder.save(tmp_path / "model.onnx", build(builder), 201, 37)
    for cache in (WHOLE, TINY):
        assert_same(ours(model, pixels, cache), theirs(model, pixels))
    exact, rounded = ours(model, pixels), ours(model, pixels, TINY, "int8")
    assert np.linalg.norm(rounded - exact) < 0.04 * np.linalg.norm(exact)
    np.testing.assert_array_equal(ours(model, pixels, WHOLE, "int8"), rounded)


def small_embedder(b):
    x = b.node("Relu", b.conv("x", 3, 16, (3, 3), pads=[1] * 4))
    branch = b.node("PRelu", b.conv(x, 16, 16, (3, 3), group=16, pads=[1] * 4), b.weights(16, 1, 1))
    x = b.node("MaxPool", b.node("Add", x, b.conv(branch, 16, 16)), kernel_shape=[4, 4], strides=[4, 4])
    x = b.node("Mul", x, b.node("Sigmoid", b.conv(b.node("GlobalAveragePool", x), 16, 16)))
    x = b.node("Gemm", b.node("Flatten", x), b.weights(48, 16 * 4 * 4), b.weights(48), transB=1)
    return b.node("MatMul", b.node("LeakyRelu", x), b.weights(48, 32))


@pytest.mark.parametrize("per_channel", [False, True])
@pytest.mark.parametrize("form", ["QDQ", "QOperator", "dynamic"])
@pytest.mark.parametrize("ours", ["scalar"], indirect=True)
def test_quantised_files(ours, tmp_path, form, per_channel):
    builder, pixels = Builder(), picture(16, 16) / 128 - 1
    plain, rounded = builder.save(tmp_path / "plain.onnx", [small_embedder(builder)], 16, 16), tmp_path / "int8.onnx"
    onnx.save(onnx.version_converter.convert_version(onnx.load(plain), 13), plain)
    settings = {"per_channel": per_channel, "reduce_range": True}
    if form == "dynamic":
        quantization.quantize_dynamic(plain, rounded, weight_type=quantization.QuantType.QUInt8, **settings)
    else:
        feeds = iter([{"x": pixels.astype("f4").transpose(2, 0, 1)[None]}])
        reader = SimpleNamespace(get_next=lambda: next(feeds, None))
        activations = quantization.QuantType.QInt8 if per_channel else quantization.QuantType.QUInt8
        form = quantization.QuantFormat[form]
        quantization.quantize_static(plain, rounded, reader, form, activation_type=activations, **settings)
    for scale in (1, 3):  # The second leaves the calibrated ranges.
        expected = theirs(rounded, scale * pixels)[0].ravel()
        assert np.linalg.norm(ours(rounded, scale * pixels) - expected) < 0.04 * np.linalg.norm(expected)


@pytest.mark.parametrize(("shape", "axis", "block"), [((8, 27), 1, 10), ((8, 3, 3, 3), 1, 2), ((216,), 0, 64)])
@pytest.mark.parametrize("ours", ["scalar"], indirect=True)
def test_weights_in_blocks(ours, tmp_path, shape, axis, block):
    b, pixels = Builder(), picture(16, 16) / 128 - 1
    blocks = (*shape[:axis], -(-shape[axis] // block), *shape[axis + 1 :])
    weights, zeros = (b.random.integers(-128, 128, it, np.int8) for it in (shape, blocks))
    restored = b.node("DequantizeLinear", weights, b.weights(*blocks) / 99, zeros, axis=axis, block_size=block)
    model = b.save(tmp_path / "m.onnx", [b.node("Conv", "x", b.node("Reshape", restored, [8, 3, 3, 3]))], 16, 16, 21)
    assert_same(ours(model, pixels), theirs(model, pixels))


@pytest.mark.parametrize("ours", ["scalar"], indirect=True)
def test_weights_that_several_nodes_read(ours, tmp_path):
    b, pixels = Builder(), picture(16, 16) / 128 - 1
    restored = b.node("DequantizeLinear", b.random.integers(-128, 128, (3, 27), np.int8), np.float32(0.002))
    again = b.node("DequantizeLinear", "c0", np.float32(0.001))
    first, second, third = (b.node("Reshape", it, [3, 3, 3, 3]) for it in (restored, restored, again))
    x = "x"
    for weights in (first, first, second, third):
        x = b.node("Conv", x, weights)
    model = b.save(tmp_path / "m.onnx", [x], 16, 16, 21)
    assert_same(ours(model, pixels), theirs(model, pixels))


def requantised(b, scale, zero):
    return b.node("DequantizeLinear", b.node("QuantizeLinear", b.conv("x", 3, 8), np.float32(1), zero), scale, zero)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda b: b.node("Tanh", b.conv("x", 3, 8)), "we lack the operator Tanh"),
        (lambda b: b.conv("x", 3, 8, (3, 3), dilations=[2, 2]), "we lack the operator Conv with dilation"),
        (lambda b: requantised(b, np.float32(2), np.uint8(0)), "we lack the operator DequantizeLinear with integers"),
        (lambda b: requantised(b, np.float32(1), np.int16(0)), "we lack the operator QuantizeLinear with a parameter"),
        (lambda b: b.conv("x", 4, 8), "Conv: its weights do not fit its input"),
        (lambda b: b.conv("x", 3, 8, (9, 9)), "Conv: a layer has no output"),
        (lambda b: b.node("Conv", "x", np.full((8, 3, 1, 1), np.nan, "f4")), "a weight is not a finite number"),
        (lambda b: b.node("Div", b.conv("x", 3, 8), np.float32(0)), "a weight is not a finite number"),
    ],
)
@pytest.mark.parametrize("ours", ["scalar"], indirect=True)
def test_refusals_name_the_operator(ours, tmp_path, build, message):
    builder = Builder()
    with pytest.raises(RuntimeError, match=f"model.onnx: {message}"):
        ours(builder.save(tmp_path / "model.onnx", [build(builder)], 8, 8), picture(8, 8))
