"""Measures `l1face scan` on one core against a script that recognises every face in every frame, and prints Markdown.

`./run bench scan` sets this script up. L1FACE_BIN names the program, and further options go to its scans.
"""

import argparse
import json
import os
from collections.abc import Callable
from statistics import mean

from scan_runs import Footage, Run, Scanner, baseline_frames, run_baseline, scene, tool
from scan_scores import found_of, frames_by_name, frames_by_track
from shared_data import SHARED, exit_without
from tables import print_table

VIDEOS = SHARED / "data/video"
SCENE_TARGETS = {
    "found": "≥ 0.98",
    "named": "≥ 0.80",
    "misnamed": "≤ 0.01",
    "ghosts": "≤ 0.02",
    "name_changes": "≤ 0.3",
    "track_changes": "≤ 0.2",
}
# The baseline is given a threshold that suits each gallery: 1,000 people in a scene, and four for the clips.
SCENE_THRESHOLD = 0.47
CLIP_THRESHOLD = 0.36
CROWD_LEAST_SIDE = 40
DAVID_FIRST_LABELLED = 299


class Benchmark:
    def __init__(self, scanner: Scanner, seeds: list[int], with_baseline: bool) -> None:
        self.scanner = scanner
        self.seeds = seeds
        self.with_baseline = with_baseline
        self.speeds: list[list[object]] = []

    def race(self, footage: Footage, speed_target: str | None = None) -> tuple[Run, Run | None]:
        """Our run and, where the speed has a target, the baseline's right after it."""
        ours = self.scanner.scan(footage)
        theirs = run_baseline(footage) if speed_target and self.with_baseline else None
        row = [footage.name, len(ours.frames), f"{ours.rate:.0f}", f"{ours.steady_rate:.0f}"]
        if theirs:
            row += [f"{theirs.rate:.1f}", f"{ours.rate / theirs.rate:.1f}x", f"{ours.steady_rate / theirs.rate:.1f}x"]
        else:
            row += ["", "", ""]
        self.speeds.append([*row, speed_target or ""])
        return ours, theirs

    def scenes(self) -> None:
        header = ["", *(key.replace("_", " ") for key in SCENE_TARGETS)]
        scores: dict[str, dict[str, float]] = {}
        baseline = {}
        for seed in self.seeds:
            folder = scene(seed)
            footage = Footage(f"scene-{seed}", folder / "scene.mp4", folder / "people", SCENE_THRESHOLD)
            # The baseline takes minutes on a scene, so it gets only the first.
            ours, theirs = self.race(footage, "≥ 8x" if seed == self.seeds[0] else None)
            scores[f"l1face, seed {seed}"] = json.loads(tool("scene.py", "score", folder, ours.results))
            if theirs:
                baseline[f"baseline, seed {seed}"] = json.loads(tool("scene.py", "score", folder, theirs.results))
        average = {key: mean(score[key] for score in scores.values()) for key in SCENE_TARGETS}
        table = baseline | scores | {"**l1face, mean**": average}
        rows = [[label, *(f"{score[key]:.3f}" for key in SCENE_TARGETS)] for label, score in table.items()]
        print_table("Composed scenes, 1,000 people enrolled", header, [*rows, ["target", *SCENE_TARGETS.values()]])

    def hamilton(self) -> None:
        people = ("lin-manuel-miranda", "obama", "biden")
        runs = self.race(clip("short_hamilton_clip.mp4"), "≥ 4x")
        rows = [
            [label, *(frames_by_name(run.frames)[person] for person in people)]
            for label, run in zip(("l1face", "baseline"), runs, strict=True)
            if run
        ]
        print_table("Hamilton: frames with a name", ["", *people], [*rows, ["target", "≥ 120", "≥ 63", 0]])

    def crowd(self) -> None:
        footage = clip("crowd.mp4")
        ours, _ = self.race(footage, "≥ 4x")
        found, faces = found_of(ours.frames, baseline_frames(footage), CROWD_LEAST_SIDE)
        title = f"Crowd: faces of {CROWD_LEAST_SIDE} px or more that the baseline finds"
        print_table(title, ["faces", "l1face finds", "target"], [[faces, f"{found / faces:.1%}", "≥ 90%"]])

    def david(self) -> None:
        labels = [[float(value) for value in line.split(",")] for line in (VIDEOS / "david.gt.txt").read_text().split()]
        ours, _ = self.race(clip("david.webm"))
        tracks = frames_by_track(ours.frames[DAVID_FIRST_LABELLED:][: len(labels)], labels)
        shares = (f"{count / len(labels):.1%}" for count in (tracks.total(), max(tracks.values(), default=0)))
        header = ["frames", "tracks", "found", "under one track", "target"]
        print_table("David: labelled frames", header, [[len(labels), len(tracks), *shares, "≥ 90%"]])

    def strangers(self) -> None:
        ours, _ = self.race(clip("one-by-one-person-detection.mp4"))
        faces = [face for frame in ours.frames for face in frame]
        named = sum(face["name"] is not None for face in faces)
        print_table("One by one: strangers only", ["faces", "named", "target"], [[len(faces), named, 0]])

    def print_speeds(self) -> None:
        header = ["video", "frames", "l1face", "without start-up", "baseline", "ratio", "without start-up", "target"]
        print_table("Frames a second on one core, decoding included", header, self.speeds)
        print("\nl1face is timed as a whole process. The baseline's time never includes its start-up.")


PARTS: dict[str, Callable[[Benchmark], None]] = {
    part.__name__: part
    for part in (Benchmark.scenes, Benchmark.hamilton, Benchmark.crowd, Benchmark.david, Benchmark.strangers)
}


def clip(file: str) -> Footage:
    return Footage((VIDEOS / file).stem, VIDEOS / file, VIDEOS / "people", CLIP_THRESHOLD)


def seed_range(text: str) -> range:
    first, _, last = text.partition("-")
    seeds = range(int(first), int(last or first) + 1)
    if not seeds:
        raise argparse.ArgumentTypeError(f"{text} runs backwards")
    return seeds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS), help="the parts to measure")
    parser.add_argument("--seeds", nargs="+", type=seed_range, default=[range(1, 6)], help="the scenes (default: 1-5)")
    parser.add_argument("--no-baseline", action="store_true", help="measure only l1face, which is far quicker")
    parser.add_argument("--reenroll", action="store_true", help="remake the cached galleries")
    parser.add_argument("--core", type=int, choices=os.sched_getaffinity(0), default=max(os.sched_getaffinity(0)))
    arguments, scan_options = parser.parse_known_args()
    exit_without("tools/scene.py", "tools/baseline.py", "data/lfw", "data/models", "data/video")

    os.sched_setaffinity(0, {arguments.core})
    seeds = [seed for seeds in arguments.seeds for seed in seeds]
    benchmark = Benchmark(Scanner(scan_options, arguments.reenroll), seeds, not arguments.no_baseline)
    print("# l1face scan with the default pack")
    for part in arguments.only:
        PARTS[part](benchmark)
    benchmark.print_speeds()


if __name__ == "__main__":
    main()
