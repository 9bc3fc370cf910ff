"""Measures `l1face live --headless` on 720p streams at 30 frames a second, and prints Markdown. It has no peers.

`./run bench live` sets this script up. L1FACE_BIN names the program. The cameras are served here, on loopback.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from shared_data import ROOT
from tables import print_table

sys.path.append(str(ROOT / "tests/support"))
from stream_servers import Camera, MjpegCamera, RtspCamera

MEDIA = ROOT / "build/sample-media"
RATE = 30
# Over and over: a stranger paces the room alone, and then an enrolled visitor walks in.
ALONE_SECONDS = 2
LOOP_SECONDS = 4
WARM_UP_SECONDS = 1
VISIT = f"x='(t-{ALONE_SECONDS})*150':enable='gte(t,{ALONE_SECONDS})'"
ALWAYS = f"x='200+150*sin(2*PI*t/{LOOP_SECONDS})'"
EMPTY_ROOM = ["-f", "lavfi", "-i", f"smptebars=size=1280x720:rate={RATE}:duration=1,noise=c0s=5:c0f=t"]
CAMERA_BITRATE = ("-maxrate", "2M", "-bufsize", "2M")
CAMERAS: dict[str, type[RtspCamera] | type[MjpegCamera]] = {"RTSP, H.264": RtspCamera, "HTTP, MJPEG": MjpegCamera}


@dataclass
class Result:
    seen: float  # When the line reached us, in seconds since the camera's first frame.
    line: dict[str, Any]

    @property
    def named(self) -> bool:
        return any(face["name"] == "Obama" for face in self.line["faces"])


@dataclass
class Run:
    results: list[Result]
    load: float  # In cores.

    @property
    def rate(self) -> float:
        return (len(self.results) - 1) / (self.results[-1].seen - self.results[0].seen)

    def times_to_name(self) -> list[float]:
        """From the camera's sending a visit's first frame to our reading the name."""
        first: dict[float, float] = {}
        for result in self.results:
            if result.named:
                visit, since = divmod(result.seen - ALONE_SECONDS, LOOP_SECONDS)
                first.setdefault(visit, since)
        return list(first.values())

    def times_to_vanish(self) -> list[tuple[float, float]]:
        """When, and how long after the camera sent a visit's end, we read of it. No buffer can hide from this."""
        pairs = zip(self.results, self.results[1:], strict=False)
        return [(now.seen, now.seen % LOOP_SECONDS) for last, now in pairs if last.named and not now.named]


def scene(still: bool, visit: str = VISIT) -> list[object]:
    """FFmpeg's input: two people in a room, with noise. A larger visitor would pass for a cut, and be found at once."""
    visitor = "x=100" if still else visit
    stranger = "x=860" if still else f"x='860+60*sin(2*PI*t/{LOOP_SECONDS})'"
    graph = (
        "[1]crop=626:626:0:120,scale=240:240[visitor];[2]scale=340:-2[stranger];"
        f"[0][visitor]overlay=y=120:{visitor}[room];[room][stranger]overlay=y=160:{stranger},noise=c0s=5:c0f=t"
    )
    room = f"color=0x607080:size=1280x720:rate={RATE}:duration={1 if still else LOOP_SECONDS}"
    photos = ["-i", MEDIA / "photos/obama-speaking.jpg", "-i", MEDIA / "photos/stranger.jpg"]
    return ["-f", "lavfi", "-i", room, *photos, "-filter_complex", graph]


def cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def percentile_95(values: list[float]) -> float:
    return quantiles(values, n=20, method="inclusive")[-1]


def milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:.1f} ms"


class Benchmark:
    def __init__(self, pack: str, gallery: Path) -> None:
        self.binary = os.environ.get("L1FACE_BIN", str(ROOT / "build/bin/l1face"))
        self.options = ["--pack", pack, "--models", str(ROOT / "build/test-models"), "--gallery", str(gallery)]
        enroll = [self.binary, "enroll", "--name", "Obama", str(MEDIA / "people/Barack Obama/1.jpg"), *self.options]
        subprocess.run(enroll, check=True, stdout=subprocess.DEVNULL)

    def watch(self, camera: Camera, seconds: float, *options: str, **environment: str) -> Run:
        results: list[Result] = []
        with camera:
            command = [self.binary, "live", camera.address(), "--headless", "--jsonl", "-", *options, *self.options]
            with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | environment) as process:
                for line in process.stdout or ():
                    seen = time.monotonic() - camera.began
                    if seen < WARM_UP_SECONDS:
                        continue
                    if not results:
                        cpu_before = cpu_seconds(process.pid)
                    results.append(Result(seen, json.loads(line)))
                    if seen > seconds:
                        load = (cpu_seconds(process.pid) - cpu_before) / (seen - results[0].seen)
                        process.terminate()
                        return Run(results, load)
        raise SystemExit("l1face live ended early")

    def timings(self, seconds: float) -> None:
        columns = []
        for kind in CAMERAS.values():
            run = self.watch(kind(kind.encode(*scene(still=False)), RATE), seconds)
            idle = self.watch(kind(kind.encode(*scene(still=True)), RATE), seconds / 3)
            lines = [result.line for result in run.results]
            names = run.times_to_name()
            columns.append(
                [
                    f"{run.rate:.1f}",
                    milliseconds(median(line["took"] for line in lines)),
                    milliseconds(percentile_95([line["took"] for line in lines])),
                    milliseconds(percentile_95([line["delay"] for line in lines])),
                    f"{max(names):.2f} s, of {len(names)}",
                    f"{run.load:.0%}",
                    f"{idle.load:.0%}",
                ]
            )
        measures = {
            "Frames a second": "30",
            "Decoded frame to result: median": "",
            "Decoded frame to result: 95th percentile": "< 33.3 ms",
            "Arrival to result: 95th percentile": "",
            "Face sent to name read: the slowest visit": "< 0.5 s",
            "Load of one core": "",
            "Load of one core, in a still scene": "",
        }
        rows = zip(measures, *columns, measures.values(), strict=True)
        print_table("720p at 30 frames a second", ["Measure", *CAMERAS, "Target"], rows)

    def cameras_a_core(self, count: int, seconds: float) -> None:
        """The program and all its cameras' decoding are held to one core. They are served from the others."""
        rows = []
        for label, source in (("An empty room", EMPTY_ROOM), ("Two people who move", scene(False, ALWAYS))):
            frames = RtspCamera.encode(*source, *CAMERA_BITRATE)
            with ExitStack() as stack:
                cameras = [stack.enter_context(RtspCamera(frames, RATE)).address() for _ in range(count)]
                pinned = ["taskset", "--cpu-list", str(max(os.sched_getaffinity(0))), self.binary]
                lines = stack.enter_context(tempfile.TemporaryFile())
                process = subprocess.Popen(
                    [*pinned, "live", *cameras, "--headless", "--jsonl", "-", *self.options], stdout=lines
                )
                time.sleep(3 * WARM_UP_SECONDS)
                cpu, written = cpu_seconds(process.pid), os.fstat(lines.fileno()).st_size
                time.sleep(seconds)
                load = (cpu_seconds(process.pid) - cpu) / seconds
                rate = os.pread(lines.fileno(), 1 << 30, written).count(b"\n") / seconds / count
                process.terminate()
                process.wait()
            rows.append([label, f"{rate:.1f}", f"{load:.0%}", f"{count / load:.0f}"])
        header = ["Scene", "Frames a second, each", "Load", "Cameras at full load"]
        print_table(f"{count} RTSP cameras on one core, 720p at 2 Mbit/s", header, rows)

    def overload(self, minutes: int, isa: str) -> None:
        camera = RtspCamera(RtspCamera.encode(*scene(still=False)), RATE)
        run = self.watch(camera, 60 * minutes, L1FACE_ISA=isa)
        rows = []
        for minute in range(minutes):
            part = Run([result for result in run.results if result.seen // 60 == minute], run.load)
            took = [result.line["took"] for result in part.results]
            waits = [result.line["delay"] - result.line["took"] for result in part.results]
            end_to_end = [delay for when, delay in run.times_to_vanish() if when // 60 == minute]
            cells = map(milliseconds, [median(took), median(waits), median(end_to_end)])
            rows.append([minute + 1, f"{part.rate:.1f}", *cells])
        header = ["Minute", "Frames a second", "Recognition", "Waiting and decoding", "Sent to read"]
        print_table(f"Median delay with recognition slowed by L1FACE_ISA={isa}", header, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=30, help="for each camera's timings; 0 leaves them out")
    parser.add_argument("--cameras", type=int, default=10, help="that share one core; 0 leaves that out")
    parser.add_argument("--minutes", type=int, default=5, help="with slowed recognition; 0 leaves that out")
    parser.add_argument("--isa", default="scalar", help="the instruction set that slows it")
    parser.add_argument("--pack", default="sface")
    arguments = parser.parse_args()
    if not MEDIA.exists():
        subprocess.run([sys.executable, ROOT / "samples/demo/sample_media.py"], check=True)
    with tempfile.TemporaryDirectory() as folder:
        benchmark = Benchmark(arguments.pack, Path(folder) / "gallery.db")
        if arguments.seconds:
            benchmark.timings(arguments.seconds)
        if arguments.cameras:
            benchmark.cameras_a_core(arguments.cameras, 15)
        if arguments.minutes:
            benchmark.overload(arguments.minutes, arguments.isa)


if __name__ == "__main__":
    main()
