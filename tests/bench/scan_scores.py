"""Scores a scan of a real clip. Boxes are x, y, width, height."""

from collections import Counter
from collections.abc import Sequence

from scan_runs import Face

Frames = Sequence[Sequence[Face]]
Box = Sequence[float]

SAME_FACE = 0.4  # The overlap that the scenes' scorer asks for too.


def overlap(a: Box, b: Box) -> float:
    width, height = (max(min(a[i] + a[i + 2], b[i] + b[i + 2]) - max(a[i], b[i]), 0) for i in (0, 1))
    return width * height / (a[2] * a[3] + b[2] * b[3] - width * height)


def claim(box: Box, faces: list[Face]) -> Face | None:
    """Takes the face at `box` out of `faces`, so that it counts once."""
    best = max(faces, key=lambda face: overlap(box, face["box"]), default=None)
    if best is None or overlap(box, best["box"]) < SAME_FACE:
        return None
    faces.remove(best)
    return best


def frames_by_name(frames: Frames) -> Counter[str]:
    return Counter(name for faces in frames for name in {face["name"] for face in faces} if name is not None)


def found_of(frames: Frames, reference: Frames, least_side: float) -> tuple[int, int]:
    """How many of the reference's faces with a longer side of at least `least_side` were found, and of how many."""
    hits = []
    for ours, theirs in zip(map(list, frames), reference, strict=True):
        hits += [claim(face["box"], ours) is not None for face in theirs if max(face["box"][2:]) >= least_side]
    return sum(hits), len(hits)


def frames_by_track(frames: Frames, labels: Sequence[Box]) -> Counter[int]:
    """In how many frames each track covers the one labelled box."""
    found = (claim(box, list(faces)) for faces, box in zip(frames, labels, strict=True))
    return Counter(face["track"] for face in found if face is not None)
