"""Labelled boxes with their detections, for trackers that see no pixels."""

import json
from configparser import ConfigParser
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.float64]

SCENE_FPS = 30
JITTER = 0.03  # In box sizes.
MISSED = 0.05
LEAST_VISIBLE = 0.5
PAUSE_SECONDS = 2


@dataclass(frozen=True)
class BoxSequence:
    fps: float
    detections: list[Rows]  # For each frame, rows of x, y, width, height and score.
    truth: list[Rows]  # For each frame, rows of x, y, width, height and id.


def read_mot(folder: Path) -> BoxSequence:
    info = ConfigParser()
    info.read(folder / "seqinfo.ini")
    frames = range(1, info.getint("Sequence", "seqLength") + 1)
    detections, truth = (np.loadtxt(folder / file, delimiter=",") for file in ("det.txt", "gt.txt"))
    truth = truth[truth[:, 6] != 0]
    return BoxSequence(
        info.getfloat("Sequence", "frameRate"),
        [detections[detections[:, 0] == frame, 2:7] for frame in frames],
        [truth[truth[:, 0] == frame][:, [2, 3, 4, 5, 1]] for frame in frames],
    )


def with_simulated_detector(truth: list[Rows], fps: float) -> BoxSequence:
    """Shakes the true boxes, and misses some."""
    rng = np.random.default_rng(0)
    detections = []
    for rows in truth:
        boxes = rows[rng.random(len(rows)) > MISSED, :4]
        boxes += rng.normal(0, JITTER, boxes.shape) * boxes[:, [2, 3, 2, 3]]
        detections.append(np.column_stack([boxes, np.full(len(boxes), 0.9)]))
    return BoxSequence(fps, detections, truth)


def read_scene(folder: Path, fps: int) -> BoxSequence:
    """A composed scene's faces. Boxes do not show a cut, so a pause takes the place of each."""
    frames = [json.loads(line)["faces"] for line in (folder / "truth.jsonl").read_text().splitlines()]
    truth = []
    for _, shot in groupby(frames, key=lambda faces: faces[0]["appearance"]):
        for faces in list(shot)[:: SCENE_FPS // fps] + [[]] * (PAUSE_SECONDS * fps):
            rows = [[*face["box"], face["appearance"]] for face in faces if face["visible"] >= LEAST_VISIBLE]
            truth.append(np.reshape(rows, (-1, 5)))
    return with_simulated_detector(truth, fps)
