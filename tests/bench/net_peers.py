"""Measures our executor against ONNX Runtime, OpenVINO, OpenCV and dlib on one core, and prints Markdown.

`./run bench net` sets this script up. Ours is timed by `l1face bench net`, in turns with the peers.
"""

import argparse
import json
import logging
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnx
import onnxruntime
from onnxruntime import quantization
from shared_data import SHARED
from tables import print_table

ROOT = Path(__file__).resolve().parents[2]
MODELS = ROOT / "build/test-models"
PROGRAM = os.environ.get("L1FACE_BIN", ROOT / "build/bin/l1face")
YUNET = MODELS / "face_detection_yunet_2023mar.onnx"
# Containers set these to make OpenBLAS portable, which slows it.
BLAS_OVERRIDES = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")

Timer = Callable[[], float]  # Returns milliseconds a run.


@dataclass(frozen=True)
class Case:
    name: str
    file: Path
    width: int
    height: int
    precision: str = "auto"


CASES = [
    Case("YuNet 640x640", YUNET, 640, 640),
    Case("YuNet 1280x736", YUNET, 1280, 736),
    Case("MobileFaceNet", SHARED / "data/models/mobilefacenet.onnx", 112, 112),
    Case("SFace's architecture", MODELS / "sface_twin.onnx", 112, 112, "int8"),
    Case("dlib's ResNet", MODELS / "dlib_face_recognition_resnet_model_v1.dat", 150, 150),
]


def median_ms(work: Callable[[], object]) -> float:
    work()
    times: list[float] = []
    while sum(times) < 0.3 or len(times) < 5:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times)


def ours(case: Case, precision: str) -> float:
    size = ["--size", str(case.width), "--height", str(case.height)]
    command = [str(PROGRAM), "bench", "net", str(case.file), *size, "--precision", precision, "--json"]
    return float(json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["ms"])


def fixed_to_size(case: Case, file: Path) -> str:
    """Saves the model with this input size and its weights as constants, which peers need to do their best."""
    model = onnx.load(case.file)
    dims = model.graph.input[0].type.tensor_type.shape.dim
    dims[2].dim_value, dims[3].dim_value = case.height, case.width
    del model.graph.input[1:], model.graph.value_info[:]
    for output in model.graph.output:
        output.type.tensor_type.ClearField("shape")
    if model.opset_import[0].version < 13:  # Per-channel quantisation needs it.
        model = onnx.version_converter.convert_version(model, 13)
    onnx.save(onnx.shape_inference.infer_shapes(model), file)
    return str(model.graph.input[0].name)


def quantise(source: Path, target: Path, feed: dict[str, Any]) -> None:
    """Static per-channel int8, calibrated on the one input that it is timed on. Its accuracy is not measured."""

    class Reader:
        get_next = partial(next, iter([feed]), None)

    logging.disable(logging.WARNING)
    quantization.quant_pre_process(source, target, skip_symbolic_shape=True)
    quantization.quantize_static(
        target, target, Reader(), per_channel=True, activation_type=quantization.QuantType.QUInt8
    )


def onnx_peers(case: Case, folder: Path) -> Iterator[tuple[str, Timer]]:
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]  # Or importing OpenVINO reports to Intel.
    openvino = import_module("openvino")
    files = {"fp32": folder / "fp32.onnx", "int8": folder / "int8.onnx"}
    pixels = np.random.default_rng(1).uniform(0, 255, (1, 3, case.height, case.width)).astype(np.float32)
    feed = {fixed_to_size(case, files["fp32"]): pixels}
    quantise(files["fp32"], files["int8"], feed)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    settings = {"INFERENCE_NUM_THREADS": 1, "INFERENCE_PRECISION_HINT": "f32", "PERFORMANCE_HINT": "LATENCY"}
    for precision, file in files.items():
        session = onnxruntime.InferenceSession(file, options)
        yield f"ONNX Runtime {precision}", partial(median_ms, partial(session.run, None, feed))
        request = openvino.Core().compile_model(file, "CPU", settings).create_infer_request()
        infer = partial(request.infer, feed, share_inputs=True, share_outputs=True)
        yield f"OpenVINO {precision}", partial(median_ms, infer)

    net = cv2.dnn.readNetFromONNX(str(files["fp32"]))

    def forward() -> None:
        net.setInput(pixels)
        net.forward(net.getUnconnectedOutLayersNames())

    yield "OpenCV fp32", partial(median_ms, forward)


def dlib_peer(case: Case) -> Iterator[tuple[str, Timer]]:
    """PyPI has no dlib with OpenBLAS, so a small program uses Debian's."""
    program = ROOT / "build/bin/dlib_peer"
    source = Path(__file__).with_name("dlib_peer.cxx")
    if not program.exists() or program.stat().st_mtime < source.stat().st_mtime:
        flags = ["-std=c++17", "-O3", "-march=native", "-DNDEBUG", "-DDLIB_USE_BLAS", "-ldlib", "-lopenblas"]
        subprocess.run(["g++", str(source), "-o", str(program), *flags], check=True)
    environment = {key: value for key, value in os.environ.items() if key not in BLAS_OVERRIDES}
    environment["OPENBLAS_NUM_THREADS"] = "1"
    yield "dlib fp32", lambda: float(subprocess.check_output([program, case.file], env=environment))


def race(case: Case, rounds: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        peers = dict(dlib_peer(case) if case.file.suffix == ".dat" else onnx_peers(case, Path(folder)))
    timers: dict[str, Timer] = {"fp32": partial(ours, case, "fp32"), "default": partial(ours, case, case.precision)}
    times = defaultdict(list)
    for _ in range(rounds):
        for name, timer in (timers | peers).items():
            times[name].append(timer())
    return {name: statistics.median(values) for name, values in times.items()}


def row(case: Case, rounds: int) -> list[str]:
    times = race(case, rounds)
    best = min(ms for name, ms in times.items() if name.endswith(" fp32"))
    cells = [f"{times[name]:.2f} ({best / times[name]:.2f}x)" for name in ("fp32", "default")]
    for suffix in (" fp32", " int8"):
        peers = sorted((ms, name.removesuffix(suffix)) for name, ms in times.items() if name.endswith(suffix))
        cells.append(", ".join(f"{name} {ms:.2f}" for ms, name in peers))
    return [case.name, *cells]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="measure only the networks whose name holds this")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    cv2.setNumThreads(1)
    print(", ".join(f"{name} {version(name)}" for name in ("onnxruntime", "openvino", "opencv-python-headless")))
    cases = [case for case in CASES if arguments.only in case.name]
    for case in cases:
        if not case.file.exists():
            print(f"{case.name} is left out: it needs {case.file}")
    print_table(
        "Milliseconds a run, and our speed as a ratio to the fastest peer at fp32",
        ["Network", "Our fp32", "Our default precision", "Peers at fp32", "Peers at int8"],
        (row(case, arguments.rounds) for case in cases if case.file.exists()),
    )


if __name__ == "__main__":
    main()
