"""Measures scans of many files: on two cores, with each preset, in memory, and with a million tracks."""

import argparse
import json
import shutil
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright
from scan_runs import Face, Scanner, cost_of, output_of, scene
from scan_scores import claim
from shared_data import SHARED, exit_without
from synthetic_archive import make_archive
from tables import print_table

SEEDS = range(1, 6)
SCENE_FPS = 30
CLEAR = 0.8  # The share of a face that must be visible, as the scenes' scorer has it.
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def cores(folder: Path) -> None:
    for seed in SEEDS[:4]:
        shutil.copy(scene(seed) / "scene.mp4", folder / f"{seed}.mp4")
    for photo in sorted((SHARED / "data/lfw").glob("A*/*.jpg"))[:100]:
        shutil.copy(photo, folder)
    runs = [[cost_of("scan", folder, "--threads", threads).seconds for threads in (1, 2)] for _ in range(3)]
    one, two = (median(column) for column in zip(*runs, strict=True))
    row = [f"{one:.1f} s", f"{two:.1f} s", f"{one / two:.2f}x", "≥ 1.8x"]
    print_table("Four 720p videos and 100 photos", ["one core", "two cores", "ratio", "target"], [row])


def count_appearances(truth: list[dict[str, list[Face]]], results: Path) -> Counter[str]:
    """An appearance is found, or named, if it is so in any frame in which it is clear."""
    sets: dict[str, set[object]] = {key: set() for key in ("all", "enrolled", "found", "named", "misnamed")}
    reported = {frame["frame"]: frame["faces"] for frame in map(json.loads, results.read_text().splitlines())}
    for number, frame in enumerate(truth):
        for face in frame["faces"]:
            ours = claim(face["box"], reported.get(number, []))
            if face["visible"] < CLEAR:
                continue
            name = ours and ours["name"]
            facts = (True, face["name"], ours, name and name == face["name"], name and name != face["name"])
            for members, holds in zip(sets.values(), facts, strict=True):
                if holds:
                    members.add(face["appearance"])
    return Counter({key: len(members) for key, members in sets.items()})


def presets(folder: Path) -> None:
    rows = []
    for preset in ("full", "fast"):
        count: Counter[str] = Counter()
        footage = seconds = 0.0
        for seed in SEEDS:
            gallery, results = Scanner([], reenroll=False).gallery(scene(seed) / "people"), folder / "frames.jsonl"
            options = ("--gallery", gallery, "--preset", preset, "--jsonl", results, "--threads", 1)
            seconds += cost_of("scan", scene(seed) / "scene.mp4", *options).seconds
            truth = [json.loads(line) for line in (scene(seed) / "truth.jsonl").read_text().splitlines()]
            footage += len(truth) / SCENE_FPS
            count += count_appearances(truth, results)
        missed = f"{count['all'] - count['found']} of {count['all']}"
        unnamed = f"{count['enrolled'] - count['named']} of {count['enrolled']}"
        rows.append([preset, f"{footage / seconds:.1f}", missed, unnamed, count["misnamed"]])
    header = ["preset", "hours a core-hour", "appearances missed", "enrolled but unnamed", "misnamed"]
    print_table("Five 720p scenes, 1,000 people enrolled", header, rows)


def memory(folder: Path) -> None:
    short, long = folder / "short.mp4", folder / "long.mp4"
    output_of("ffmpeg", "-i", scene(1) / "scene.mp4", "-t", 30, "-s", "1920x1080", "-preset", "veryfast", short)
    output_of("ffmpeg", "-stream_loop", 9, "-i", short, "-c", "copy", long)
    outputs = ("--index", folder / "index", "--jsonl", folder / "frames.jsonl", "--report", folder / "report.html")
    peaks = [f"{cost_of('scan', video, *outputs, '--threads', 1).megabytes:.0f} MB" for video in (short, long)]
    print_table("Peak memory at 1080p", ["30 seconds", "5 minutes", "target"], [[*peaks, "< 500 MB, within 10%"]])


def open_and_filter(report: Path) -> tuple[float, float]:
    """Seconds until the page is painted, and from typing a label until its appearances are."""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.perf_counter()
        page.goto(report.as_uri())
        page.evaluate(PAINTED)
        opened = time.perf_counter()
        page.fill("#filter", "unknown 17")
        page.wait_for_function("() => document.getElementById('matches').textContent")
        page.evaluate(PAINTED)
        return opened - start, time.perf_counter() - opened


def tracks(folder: Path) -> None:
    photo = min((SHARED / "data/video/people/obama").iterdir())
    rows = []
    for count in (100_000, 1_000_000):
        (place := folder / str(count)).mkdir()
        videos, index = make_archive(place, count, photo)
        scan, report = ("scan", videos, "--index", index), place / "report.html"
        costs = [cost_of(*scan), cost_of(*scan), cost_of("find", photo, "--index", index)]
        costs.append(cost_of(*scan, "--report", report))
        gallery = ("--gallery", place / "gallery.db")
        cost_of("enroll", "--name", "Regular", photo, *gallery)
        costs += [cost_of("scan", "--index", index, "--person", "Regular", *gallery) for _ in range(2)]
        costs.append(cost_of("people", "forget", "Regular", "--index", index, "--yes", *gallery))
        browser = "{:.1f} s, {:.1f} s".format(*open_and_filter(report))
        cells = [f"{cost.seconds:.2f} s, {cost.megabytes:.0f} MB" for cost in costs]
        rows.append([f"{count:,}", *cells, f"{report.stat().st_size / 1e6:.0f} MB", browser])
    header = [
        "tracks",
        "first grouping",
        "asking again",
        "find",
        "with a report",
        "one person, new gallery",
        "one person again",
        "forget",
        "report's size",
        "open, filter",
    ]
    print_table("Synthetic tracks", header, rows)


def main() -> None:
    parts = {part.__name__: part for part in (cores, presets, memory, tracks)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts), help="the parts to measure")
    chosen = parser.parse_args().only
    exit_without("tools/scene.py", "data/lfw", "data/models", "data/video")
    for name in chosen:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
