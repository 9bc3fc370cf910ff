"""Measures our executor against ONNX Runtime, OpenVINO, MNN, ncnn and dlib on one core, and prints Markdown.

`./run bench net` sets this script up. Ours is timed by `l1face bench net`, in turns with the peers. A contender's error
is the length of its outputs' difference from fp32's, as a share of their length, on photos that calibrated nothing.
With L1FACE_ISA=avx2, the only peer is OpenVINO, since the others cannot be held to that instruction set.
"""

import argparse
import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from pathlib import Path

import cv2
import numpy as np
from runtimes import RUNTIMES, Model, Picture, Runtime, openvino
from shared_data import ROOT, SHARED
from tables import print_table

sys.path.append(str(ROOT / "tests/support"))
import buffalo_twins

MODELS = ROOT / "build/test-models"
PROGRAM = Path(os.environ.get("L1FACE_BIN", ROOT / "build/bin/l1face"))
YUNET = MODELS / "face_detection_yunet_2023mar.onnx"
SCRFD = SHARED / "data/models/det_500m.onnx"
IRESNET = MODELS / "iresnet_50_twin.onnx"
# Containers set these to make OpenBLAS portable, which slows it.
BLAS_OVERRIDES = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
HELD_TO_AVX2 = os.environ.get("L1FACE_ISA") == "avx2"
TURN_SECONDS = 0.15
PHOTOS = 12  # To calibrate on, and as many to take the error on.


@dataclass(frozen=True)
class Case:
    name: str
    file: Path
    side: int
    mean: float = 127.5
    std: float = 127.5
    precision: str = "auto"
    middle: float = 1  # The share of a photo's side that the network sees.


CASES = [
    *(Case(f"YuNet {side}x{side}", YUNET, side, 0, 1) for side in (640, 128, 96)),
    *(Case(f"SCRFD-500M {side}x{side}", SCRFD, side) for side in (640, 128, 96)),
    Case("SFace", MODELS / "sface_floats.onnx", 112, 0, 1, "int8", 0.5),
    Case("w600k_mbf", SHARED / "data/models/w600k_mbf_restored.onnx", 112, precision="int8", middle=0.5),
    Case("IResNet-50's architecture", IRESNET, 112, precision="int8", middle=0.5),
    Case("dlib's ResNet", MODELS / "dlib_face_recognition_resnet_model_v1.dat", 150, 115, 256, middle=0.5),
]


@dataclass
class Contender:
    name: str
    precision: str
    timer: Callable[[], float]  # Returns milliseconds a run.
    outputs: Picture | None = None  # For all of the photos.
    turns: list[float] = field(default_factory=list)

    @property
    def ms(self) -> float:
        """The best turn's median. Other guests of a shared host slow whole turns by a third."""
        return min(self.turns)


def median_ms(work: Callable[[], object]) -> float:
    work()
    times: list[float] = []
    while sum(times) < TURN_SECONDS or len(times) < 5:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times)


def pictures_for(case: Case) -> list[Picture]:
    files = sorted(SHARED.glob("data/lfw/*/*_0001.jpg")) or sorted(ROOT.glob("build/sample-media/photos/*.jpg"))

    def picture(number: int) -> Picture:
        photo = np.asarray(cv2.imread(str(files[number * len(files) // (2 * PHOTOS)])))
        top, left = (round(side * (1 - case.middle) / 2) for side in photo.shape[:2])
        pixels = cv2.resize(photo[top : -top or None, left : -left or None, ::-1], (case.side, case.side))
        return np.ascontiguousarray((pixels.transpose(2, 0, 1)[None] - case.mean) / case.std, np.float32)

    return [picture(number) for number in range(2 * PHOTOS)]


def ours(case: Case, precision: str, pictures: list[Picture]) -> Contender:
    def bench() -> dict[str, str]:
        options = ["--size", str(case.side), "--precision", precision, "--json"]
        return dict(json.loads(subprocess.check_output([PROGRAM, "bench", "net", case.file, *options])))

    chosen = bench()["precision"]
    command = [str(part) for part in (PROGRAM.with_name("run_network"), case.file, case.side, case.side, 0, chosen)]
    outputs = b"".join(subprocess.check_output(command, input=p[0].transpose(1, 2, 0).tobytes()) for p in pictures)
    return Contender("l1face", chosen, lambda: float(bench()["ms"]), np.frombuffer(outputs, np.float32))


def onnx_peers(case: Case, pictures: list[Picture], folder: Path) -> Iterator[Contender]:
    def contender(runtime: Runtime) -> Contender:
        outputs = [np.array(runtime.as_array(out)).ravel() for p in pictures[::2] for out in runtime.load(p)()]
        timer = partial(median_ms, runtime.load(pictures[0]))
        return Contender(runtime.name, runtime.precision, timer, np.concatenate(outputs))

    model = Model.fixed(case.file, folder, pictures[1::2])
    for runtimes in (openvino,) if HELD_TO_AVX2 else RUNTIMES:
        yield from map(contender, runtimes(model))


def dlib_peer(case: Case) -> Contender:
    """PyPI has no dlib with OpenBLAS, so a small program uses Debian's."""
    program = ROOT / "build/bin/dlib_peer"
    source = Path(__file__).with_name("dlib_peer.cxx")
    if not program.exists() or program.stat().st_mtime < source.stat().st_mtime:
        flags = ["-std=c++17", "-O3", "-march=native", "-DNDEBUG", "-DDLIB_USE_BLAS", "-ldlib", "-lopenblas"]
        subprocess.run(["g++", str(source), "-o", str(program), *flags], check=True)
    environment = {key: value for key, value in os.environ.items() if key not in BLAS_OVERRIDES}
    environment["OPENBLAS_NUM_THREADS"] = "1"
    return Contender("dlib", "fp32", lambda: float(subprocess.check_output([program, case.file], env=environment)))


def race(case: Case, rounds: int) -> list[Contender]:
    """Returns ours at fp32, ours at its default precision, and then the peers, the fastest first."""
    pictures = pictures_for(case)
    own = [ours(case, precision, pictures[::2]) for precision in ("fp32", case.precision)]
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(sys.stderr):
        peers = [dlib_peer(case)] if case.file.suffix == ".dat" else list(onnx_peers(case, pictures, Path(folder)))
    for _ in range(rounds):
        for contender in own + peers:
            contender.turns.append(contender.timer())
    return own + sorted(peers, key=lambda peer: peer.ms)


def row(case: Case, rounds: int) -> list[str]:
    exact, default, *peers = race(case, rounds)

    def describe(contender: Contender) -> str:
        text = f"{contender.name} {contender.precision} {contender.ms:.3g}"
        if contender.precision == "fp32" or contender.outputs is None or exact.outputs is None:
            return text
        error = np.linalg.norm(contender.outputs.astype(float) - exact.outputs) / np.linalg.norm(exact.outputs)
        return f"{text} ({error:.1%})"

    best_fp32 = next(peer for peer in peers if peer.precision == "fp32")
    ratios = (f"{peer.ms / default.ms:.2f}x" for peer in (best_fp32, peers[0]))
    return [case.name, describe(exact), describe(default), *ratios, ", ".join(map(describe, peers))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="measure only the networks whose name holds this")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    if HELD_TO_AVX2:
        os.environ["ONEDNN_MAX_CPU_ISA"] = "AVX2"
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    print(", ".join(f"{name} {version(name)}" for name in ("onnxruntime", "openvino", "nncf", "MNN", "ncnn")))
    if not IRESNET.exists():
        IRESNET.write_bytes(buffalo_twins.iresnet_50())
    cases = [case for case in CASES if arguments.only in case.name]
    for case in cases:
        if not case.file.exists():
            print(f"{case.name} is left out: it needs {case.file}")
    print_table(
        "Milliseconds a run, with the error in brackets",
        ["Network", "Ours in fp32", "Ours as it runs", "Against the fastest in fp32", "Against any", "Peers"],
        (row(case, arguments.rounds) for case in cases if case.file.exists()),
    )


if __name__ == "__main__":
    main()
