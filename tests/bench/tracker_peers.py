"""Measures l1face.Tracker against the trackers of PyPI's `trackers`, with that package's scorer, and prints Markdown.

Each has its default settings and is told the frame rate. `./run bench tracker` sets this script up.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from typing import Any

import l1face
import numpy as np
import supervision
import trackers
from box_sequences import BoxSequence, Rows, read_mot, read_scene
from scan_runs import scene
from shared_data import SHARED, exit_without
from tables import print_table
from trackers import eval as scorer

# For each frame of a sequence, rows of x, y, width, height and id.
Follow = Callable[[BoxSequence], list[Rows]]


def corners(rows: Rows) -> Rows:
    return np.hstack([rows[:, :2], rows[:, :2] + rows[:, 2:4]])


def ours(sequence: BoxSequence) -> list[Rows]:
    tracker = l1face.Tracker(fps=sequence.fps)
    frames = (tracker.update(rows[:, :4], rows[:, 4]) for rows in sequence.detections)
    return [np.reshape([(*track.box, track.id) for track in tracks], (-1, 5)) for tracks in frames]


def peer(kind: Callable[..., Any], sequence: BoxSequence) -> list[Rows]:
    tracker = kind(frame_rate=sequence.fps)
    frames = []
    for rows in sequence.detections:
        found = tracker.update(supervision.Detections(xyxy=corners(rows), confidence=rows[:, 4]))
        tracks = np.column_stack([supervision.xyxy_to_xywh(found.xyxy), found.tracker_id])
        frames.append(tracks[tracks[:, 4] >= 0])
    return frames


TRACKERS: dict[str, Follow] = {
    "l1face": ours,
    "ByteTrack": partial(peer, trackers.ByteTrackTracker),
    "OC-SORT": partial(peer, trackers.OCSORTTracker),
    "BoT-SORT": partial(peer, trackers.BoTSORTTracker),
}


def score(sequences: list[BoxSequence], results: list[list[Rows]]) -> list[str]:
    """IDF1, HOTA, MOTA and identity switches, over all sequences together."""
    matchings = [
        (
            [rows[:, 4].astype(int) for rows in sequence.truth],
            [rows[:, 4].astype(int) for rows in frames],
            [scorer.box_iou(corners(a), corners(b)) for a, b in zip(sequence.truth, frames, strict=True)],
        )
        for sequence, frames in zip(sequences, results, strict=True)
    ]
    identity = scorer.aggregate_identity_metrics([scorer.compute_identity_metrics(*each) for each in matchings])
    hota = scorer.aggregate_hota_metrics([scorer.compute_hota_metrics(*each) for each in matchings])
    clear = scorer.aggregate_clear_metrics([scorer.compute_clear_metrics(*each) for each in matchings])
    return [*(f"{100 * share:.1f}" for share in (identity["IDF1"], hota["HOTA"], clear["MOTA"])), str(clear["IDSW"])]


def compare(title: str, sequences: list[BoxSequence]) -> None:
    rows = []
    for name, follow in TRACKERS.items():
        start = time.process_time()
        results = [follow(sequence) for sequence in sequences]
        seconds = (time.process_time() - start) / sum(map(len, results))
        rows.append([name, *score(sequences, results), f"{seconds * 1e6:,.0f}"])
    print_table(title, ["", "IDF1", "HOTA", "MOTA", "identity switches", "µs a frame"], rows)


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    exit_without("data/mot", "data/lfw", "tools/scene.py")
    print(f"# l1face.Tracker and trackers {version('trackers')}, on boxes alone")
    compare("MOT15 pedestrians", [read_mot(folder) for folder in sorted((SHARED / "data/mot").iterdir())])
    for fps in (30, 5):
        sequences = [read_scene(scene(seed), fps) for seed in range(1, 6)]
        compare(f"Faces of the composed scenes, simulated detections, {fps} frames a second", sequences)


if __name__ == "__main__":
    main()
