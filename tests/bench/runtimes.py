"""Sets an ONNX model up in each of the other runtimes, on one thread, in every precision that they offer."""

import json
import logging
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray
from onnxruntime import quantization

Picture = NDArray[np.float32]  # [1, 3, height, width]

# Or OpenVINO and NNCF report to Intel, and MNN's tools to Alibaba.
for reporter in ("openvino_telemetry", "MNN.tools.utils.log"):
    sys.modules[reporter] = None  # type: ignore[assignment]


@dataclass(frozen=True)
class Runtime:
    name: str
    precision: str
    # Takes a picture in, and returns the part to time, which returns the outputs.
    load: Callable[[Picture], Callable[[], Sequence[Any]]]
    as_array: Callable[[Any], Any] = np.asarray


@dataclass(frozen=True)
class Model:
    """A file with a fixed input size and its weights as constants, which peers need to do their best."""

    file: Path
    input: str
    outputs: list[str]
    calibration: list[Picture]

    @classmethod
    def fixed(cls, source: Path, folder: Path, calibration: list[Picture]) -> "Model":
        model = onnx.load(source)
        for dim, size in zip(model.graph.input[0].type.tensor_type.shape.dim, calibration[0].shape, strict=True):
            dim.dim_value = size
        del model.graph.input[1:], model.graph.value_info[:]
        for output in model.graph.output:
            output.type.tensor_type.ClearField("shape")
        if model.opset_import[0].version < 13:  # Per-channel quantisation needs it.
            model = onnx.version_converter.convert_version(model, 13)
        file = folder / "model.onnx"
        onnx.save(onnx.shape_inference.infer_shapes(model), file)
        return cls(file, model.graph.input[0].name, [output.name for output in model.graph.output], calibration)


def onnx_runtime(model: Model) -> Iterator[Runtime]:
    class Reader:
        get_next = partial(next, ({model.input: picture} for picture in model.calibration), None)

    def runtime(precision: str, file: Path) -> Runtime:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        options.add_session_config_entry("session.set_denormal_as_zero", "1")
        session = onnxruntime.InferenceSession(file, options)
        return Runtime("ONNX Runtime", precision, lambda picture: partial(session.run, None, {model.input: picture}))

    yield runtime("fp32", model.file)
    logging.disable(logging.ERROR)
    rounded = model.file.with_name("int8.onnx")
    quantization.quant_pre_process(model.file, rounded, skip_symbolic_shape=True)
    quantization.quantize_static(
        rounded,
        rounded,
        Reader(),
        per_channel=True,
        activation_type=quantization.QuantType.QUInt8,
        reduce_range="vnni" not in Path("/proc/cpuinfo").read_text(),
    )
    yield runtime("int8", rounded)


def openvino(model: Model) -> Iterator[Runtime]:
    core, nncf = import_module("openvino").Core(), import_module("nncf")

    def runtime(precision: str, network: Any, floats: str = "f32") -> Runtime:
        settings = {"INFERENCE_NUM_THREADS": 1, "INFERENCE_PRECISION_HINT": floats, "PERFORMANCE_HINT": "LATENCY"}
        request = core.compile_model(network, "CPU", settings).create_infer_request()

        def load(picture: Picture) -> Callable[[], Sequence[Any]]:
            request.infer([picture])

            def run() -> Sequence[Any]:
                return list(request.infer(share_outputs=True).values())

            return run

        return Runtime("OpenVINO", precision, load)

    yield runtime("fp32", model.file)
    if "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES") and "ONEDNN_MAX_CPU_ISA" not in os.environ:
        yield runtime("bf16", model.file, "bf16")
    yield runtime("int8", nncf.quantize(core.read_model(model.file), nncf.Dataset(model.calibration)))


def mnn(model: Model) -> Iterator[Runtime]:
    engine = import_module("MNN")

    def tool(call: str, *arguments: object) -> None:
        program = f"import sys, _tools; _tools.{call}"
        subprocess.run([sys.executable, "-c", program, *map(str, arguments)], check=True, capture_output=True)

    def convert(source: Path, name: str, *options: object) -> Path:
        file = source.with_name(f"{name}.mnn")
        tool("mnnconvert(sys.argv)", "-f", "ONNX", "--modelFile", source, "--MNNModel", file, *options)
        return file

    def runtime(label: str, file: Path, **settings: object) -> Runtime:
        manager = engine.nn.create_runtime_manager(({"backend": 0, "numThread": 1, **settings},))
        module = engine.nn.load_module_from_file(str(file), [model.input], model.outputs, runtime_manager=manager)
        packing = module.get_info()["inputs"][0].data_format

        def load(picture: Picture) -> Callable[[], Sequence[Any]]:
            tensor = engine.expr.convert(engine.expr.const(picture, picture.shape, engine.expr.NCHW), packing)
            tensor.fix_as_const()
            return partial(module.forward, [tensor])

        return Runtime("MNN", label, load, lambda out: engine.expr.convert(out, engine.expr.NCHW).read().copy())

    plain = convert(model.file, "fp32")
    yield runtime("fp32", plain, precision="high")
    yield runtime("dynamic int8", convert(model.file, "dynamic", "--weightQuantBits", 8), memory=2)  # "Low".

    (samples := model.file.with_name("samples")).mkdir()
    low, step = float(np.min(model.calibration)), float(np.ptp(model.calibration)) / 255
    for number, picture in enumerate(model.calibration):
        cv2.imwrite(str(samples / f"{number}.png"), np.rint((picture[0].transpose(1, 2, 0) - low) / step).astype("u1"))
    height, width = model.calibration[0].shape[2:]
    pictures = {"format": "BGR", "mean": [-low / step] * 3, "normal": [step] * 3, "width": width, "height": height}
    methods = {"feature_quantize_method": "KL", "weight_quantize_method": "MAX_ABS"}
    settings, rounded = samples.with_suffix(".json"), plain.with_name("int8.mnn")
    settings.write_text(json.dumps({"path": f"{samples}/", **pictures, **methods}))
    tool("mnnquant(sys.argv)", plain, rounded, settings)
    yield runtime("int8", rounded)


def ncnn(model: Model) -> Iterator[Runtime]:
    """PyPI's ncnn comes without the tools that make an int8 model."""
    engine, folder = import_module("ncnn"), model.file.parent
    converter = str(distribution("pnnx").locate_file("pnnx/pnnx"))
    subprocess.run([converter, model.file.name, "fp16=0"], cwd=folder, check=True, capture_output=True)

    def runtime(precision: str) -> Runtime:
        net = engine.Net()
        net.opt.num_threads, net.opt.use_vulkan_compute, net.opt.use_bf16_storage = 1, False, precision == "bf16"
        net.opt.use_fp16_packed = net.opt.use_fp16_storage = net.opt.use_fp16_arithmetic = False
        net.load_param(str(folder / "model.ncnn.param"))
        net.load_model(str(folder / "model.ncnn.bin"))

        def run(tensor: Any) -> Sequence[Any]:
            with net.create_extractor() as extractor:
                extractor.input("in0", tensor)
                return [extractor.extract(f"out{i}")[1] for i in range(len(model.outputs))]

        return Runtime("ncnn", precision, lambda picture: partial(run, engine.Mat(picture[0]).clone()))

    yield from map(runtime, ("fp32", "bf16"))


RUNTIMES = (onnx_runtime, openvino, mnn, ncnn)
