"""Measures scans against their limits: bare decoding, a second core, and InsightFace's pipeline on the same models."""

import argparse
import io
import json
import resource
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
from insightface.app import FaceAnalysis
from judging import PACKS
from PIL import Image
from precision_peers import read_labels
from scan_runs import BINARY, MODELS, PACK, Face, cost_of, output_of, read_frames, scene, tool
from scan_scores import found_of
from shared_data import SHARED, exit_without
from tables import print_table

VIDEOS = SHARED / "data/video"
CLIPS = [VIDEOS / f"{name}.mp4" for name in ("crowd", "one-by-one-person-detection", "short_hamilton_clip")]
OPTIONS = ("--pack", PACK, "--models", MODELS)
ROUNDS = 3
PHOTO_SIZE = (4000, 3000)
CONFIDENT = 0.6  # Of InsightFace's detections, which start at 0.5.
LEAST_SIDE = 40  # The smallest face that a scan looks for.


def cpu_seconds(work: Callable[[], object]) -> float:
    """Of this process and its children."""

    def spent() -> float:
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = spent()
    work()
    return spent() - before


def race(*contenders: Callable[[], object]) -> list[float]:
    """They take turns, and each gets its least CPU time."""
    return [min(times) for times in zip(*([cpu_seconds(it) for it in contenders] for _ in range(ROUNDS)), strict=True)]


def drama(folder: Path) -> Path:
    """Twelve clips of one series, joined."""
    clips = sorted((SHARED / "data/series/clips/house").iterdir())[:12]
    (listing := folder / "clips.txt").write_text("".join(f"file '{clip}'\n" for clip in clips))
    output_of("ffmpeg", "-f", "concat", "-safe", 0, "-i", listing, "-an", "-c", "copy", folder / "drama.mkv")
    return folder / "drama.mkv"


def decoding(folder: Path) -> None:
    output_of(BINARY, "enroll", VIDEOS / "people", *OPTIONS, "--gallery", folder / "gallery.db")
    lines = tool(
        "pace.py",
        drama(folder),
        VIDEOS / "interview.mp4",
        *CLIPS,
        "--",
        BINARY,
        *OPTIONS,
        "--gallery",
        folder / "gallery.db",
    ).splitlines()
    figures = {name: json.loads(text) for name, text in (line.split(" ", 1) for line in lines)}
    header = ["footage", "full", "fast", "two cores", "seconds seen", "seconds seen, fast"]
    print_table("CPU time over FFmpeg's decoding", header, [[name, *row.values()] for name, row in figures.items()])


def cores(folder: Path) -> None:
    rows = []
    for minutes in (1, 10):
        video = folder / f"{minutes}.mp4"
        output_of(
            "ffmpeg", "-stream_loop", minutes, "-i", scene(1) / "scene.mp4", "-t", 60 * minutes, "-c", "copy", video
        )
        runs = [[cost_of("scan", video, "--threads", threads) for threads in (1, 2)] for _ in range(ROUNDS)]
        one, two = (min(costs, key=lambda cost: cost.seconds) for costs in zip(*runs, strict=True))
        rows.append(
            [
                minutes,
                f"{one.seconds:.1f} s",
                f"{one.seconds / two.seconds:.2f}x",
                f"{one.megabytes:.0f} MB",
                f"{two.megabytes:.0f} MB",
            ]
        )
    print_table("One 720p video", ["minutes", "one core", "two cores", "memory on one", "on two"], rows)


def photos(folder: Path) -> None:
    """WIDER's photos, enlarged and given a sensor's noise. Start-up is taken off by scanning the first alone too."""
    noise = np.random.default_rng(1).normal(0, 3, (*PHOTO_SIZE[::-1], 3))
    files, labelled = [], []
    for name, boxes in list(read_labels(SHARED / "data/wider").items())[::2]:
        picture = Image.open(SHARED / "data/wider" / name).convert("RGB")
        if picture.width <= picture.height:
            continue
        scale = max(np.divide(PHOTO_SIZE, picture.size))
        width, height = np.minimum(np.divide(PHOTO_SIZE, scale), picture.size)
        enlarged = np.asarray(picture.resize(PHOTO_SIZE, box=(0, 0, width, height)))
        files.append(folder / name)
        Image.fromarray(np.clip(enlarged + noise, 0, 255).astype(np.uint8)).save(files[-1], quality=92)
        inside = [box for box in scale * boxes[boxes[:, 6] > 0, :4] if all(box[:2] + box[2:] <= PHOTO_SIZE)]
        labelled.append([{"box": box} for box in inside if box[3] > PHOTO_SIZE[1] / 20])

    def scan(preset: str, chosen: list[Path]) -> Callable[[], object]:
        results = folder / f"{preset}{len(chosen)}.jsonl"
        return lambda: output_of(
            BINARY, "scan", *chosen, "--preset", preset, "--threads", 1, "--jsonl", results, *OPTIONS
        )

    def decode() -> None:
        for file in files[1:]:
            Image.open(io.BytesIO(file.read_bytes())).load()

    bare, first_fast, fast, first_full, full = race(
        decode, *(scan(p, some) for p in ("fast", "full") for some in (files[:1], files))
    )
    found = [found_of(read_frames(folder / f"{preset}{len(files)}.jsonl"), labelled, 0) for preset in ("fast", "full")]
    rows = [
        [preset, f"{seconds / bare:.2f}", "{} of {}".format(*share)]
        for preset, seconds, share in zip(("fast", "full"), (fast - first_fast, full - first_full), found, strict=True)
    ]
    header = [
        "preset",
        f"over libjpeg-turbo's {1000 * bare / (len(files) - 1):.0f} ms",
        "faces over a twentieth of the height",
    ]
    print_table(f"{len(files)} JPEGs of 12 megapixels", header, rows)


def copy(folder: Path) -> None:
    rows = []
    for clip in (drama(folder), VIDEOS / "interview.mp4", *CLIPS):
        encoding = ("-c:v", "libx264", "-threads", 1, "-preset", "veryfast", "-crf", 20, "-bf", 0, "-c:a", "copy")
        scan = (BINARY, "scan", clip, "--threads", 1, *OPTIONS)
        ours = (*scan, "--video", folder / "ours.mkv")
        commands = (
            ("ffmpeg", "-y", "-threads", 1, "-i", clip, *encoding, folder / "theirs.mkv"),
            ours,
            (*ours, "--index", folder / "index"),
            (*scan, "--blurred", folder / "blurred"),
        )
        theirs, *times = race(*(partial(output_of, *command) for command in commands))
        rows.append([clip.name, *(f"{seconds / theirs:.2f}" for seconds in times)])
    print_table("A copy, over FFmpeg's transcoding", ["footage", "annotated", "from an index", "blurred"], rows)


def run_peer(peer: FaceAnalysis, clip: Path, frames: list[list[Face]]) -> None:
    video = cv2.VideoCapture(str(clip), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    while (frame := video.read()[1]) is not None:
        corners = (face.bbox for face in peer.get(frame) if face.det_score >= CONFIDENT)
        frames.append([{"box": [left, top, right - left, bottom - top]} for left, top, right, bottom in corners])


def insightface(folder: Path) -> None:
    """It detects at its usual 640 pixels, and embeds every face of every frame. Its start-up does not count."""
    pack = PACKS["w600k"]
    for network in ("detector", "embedder"):
        name = json.loads(pack.read_text())[network]["file"]
        (folder / name).symlink_to(pack.with_name(name))
    session = onnxruntime.SessionOptions()
    session.intra_op_num_threads = session.inter_op_num_threads = 1
    cv2.setNumThreads(1)
    peer = FaceAnalysis(str(folder), providers=["CPUExecutionProvider"], sess_options=session)
    peer.prepare(ctx_id=-1, det_size=(640, 640))
    rows = []
    for clip in CLIPS:
        theirs: list[list[Face]] = []
        results = folder / "frames.jsonl"
        ours = race(partial(output_of, BINARY, "scan", clip, "--pack", pack, "--threads", 1, "--jsonl", results))[0]
        seconds = cpu_seconds(partial(run_peer, peer, clip, theirs))
        found, faces = found_of(read_frames(results), theirs, LEAST_SIDE)
        rates = (f"{len(theirs) / spent:.1f}" for spent in (ours, seconds))
        rows.append([clip.name, *rates, f"{seconds / ours:.1f}x", f"{found} of {faces}"])
    header = ["footage", "l1face", "InsightFace", "ratio", "its confident faces that we find"]
    print_table("Frames a second of CPU time, on SCRFD-500M and w600k_mbf", header, rows)


def main() -> None:
    parts = {part.__name__: part for part in (decoding, cores, photos, copy, insightface)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts), help="the parts to measure")
    chosen = parser.parse_args().only
    exit_without(
        "tools/pace.py", "tools/scene.py", "data/lfw", "data/models", "data/series", "data/video", "data/wider"
    )
    for name in chosen:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
