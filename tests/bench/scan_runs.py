"""Runs `l1face scan` and the baseline script on a video, and keeps what is slow to make under build/bench."""

import json
import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from shared_data import ROOT, SHARED

BINARY = os.environ.get("L1FACE_BIN", ROOT / "build/bin/l1face")
CACHE = ROOT / "build/bench"
MODELS = ROOT / "build/test-models"
PACK = "sface"

# A gallery notes each index that it is used with, so the default one must not be the user's.
os.environ["XDG_DATA_HOME"] = str(CACHE / "data")

Face = dict[str, Any]


def output_of(*command: object, tolerated: int = 0) -> str:
    """Keeps a command's progress out of the report, unless it fails."""
    words = list(map(str, command))
    result = subprocess.run(words, capture_output=True, text=True)
    if result.returncode not in (0, tolerated):
        sys.exit(f"{result.stderr}{' '.join(words)} failed with status {result.returncode}")
    return result.stdout


def tool(name: str, *arguments: object) -> str:
    return output_of(sys.executable, SHARED / "tools" / name, *arguments)


def read_frames(results: Path) -> list[list[Face]]:
    return [json.loads(line)["faces"] for line in results.read_text().splitlines()]


def scene(seed: int) -> Path:
    """The folder of a composed scene."""
    folder = CACHE / "scenes" / str(seed)
    if not folder.exists():
        print(f"Composing scene {seed}, once", file=sys.stderr)
        partial = folder.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        tool("scene.py", "make", SHARED / "data/lfw", partial, "--seed", seed)
        partial.rename(folder)
    return folder


@dataclass(frozen=True)
class Footage:
    name: str
    video: Path
    people: Path
    baseline_threshold: float

    def results(self, program: str) -> Path:
        (CACHE / "results").mkdir(parents=True, exist_ok=True)
        return CACHE / "results" / f"{self.name}.{program}.jsonl"


@dataclass(frozen=True)
class Run:
    results: Path
    frames: list[list[Face]]
    seconds: float
    startup: float = 0  # The part of `seconds` that a scan of next to nothing takes too.

    @property
    def rate(self) -> float:
        return len(self.frames) / self.seconds

    @property
    def steady_rate(self) -> float:
        return len(self.frames) / (self.seconds - self.startup)


def run_baseline(footage: Footage) -> Run:
    """Its time is what it reports itself, which leaves out its start-up."""
    results = footage.results("baseline")
    partial = results.with_suffix(".partial")
    threshold = ("--threshold", footage.baseline_threshold)
    report = tool(
        "baseline.py", MODELS / "sface_floats.json", MODELS, footage.people, footage.video, partial, *threshold
    )
    frames = read_frames(partial.replace(results))
    return Run(results, frames, len(frames) / float(report.split()[-2]))


def baseline_frames(footage: Footage) -> list[list[Face]]:
    """What the baseline found when it last ran."""
    results = footage.results("baseline")
    return read_frames(results) if results.exists() else run_baseline(footage).frames


def blank_video() -> Path:
    """One small black frame, whose scan is all start-up."""
    video = CACHE / "blank.mp4"
    CACHE.mkdir(exist_ok=True)
    if not video.exists():
        output_of("ffmpeg", "-f", "lavfi", "-i", "color=size=64x64", "-frames:v", 1, video)
    return video


class Scanner:
    """`options` go to every scan. With `reenroll`, no gallery of an earlier benchmark is used."""

    def __init__(self, options: list[str], reenroll: bool) -> None:
        self.options = options
        self.reenroll = reenroll
        self.enrolled: set[Path] = set()

    def gallery(self, people: Path) -> Path:
        gallery = CACHE / "galleries" / f"{people.parent.name}.db"
        if not gallery.exists() or (self.reenroll and people not in self.enrolled):
            print(f"Enrolling {people}", file=sys.stderr)
            gallery.parent.mkdir(parents=True, exist_ok=True)
            partial = gallery.with_suffix(".partial")
            partial.unlink(missing_ok=True)
            options = ("--gallery", partial, "--pack", PACK, "--models", MODELS)
            output_of(BINARY, "enroll", people, *options, tolerated=1)  # A blurred photo may be skipped.
            partial.replace(gallery)
            self.enrolled.add(people)
        return gallery

    def scan(self, footage: Footage) -> Run:
        options = ("--gallery", self.gallery(footage.people), "--pack", PACK, "--models", MODELS, "--threads", 1)
        results = footage.results("l1face")

        def seconds(video: Path) -> float:
            start = time.perf_counter()
            output_of(BINARY, "scan", video, "--jsonl", results, *options, *self.options)
            return time.perf_counter() - start

        startup = min(seconds(blank_video()) for _ in range(2))
        whole = seconds(footage.video)
        return Run(results, read_frames(results), whole, startup)


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def cost_of(*arguments: object) -> Cost:
    """The time and peak memory of the program, with the default pack."""
    command = ["time", "-o", CACHE / "cost", "-f", "%e %M", BINARY, *arguments, "--pack", PACK, "--models", MODELS]
    output_of(*command)
    seconds, kibibytes = (CACHE / "cost").read_text().split()
    return Cost(float(seconds), int(kibibytes) * 1024 / 1e6)
