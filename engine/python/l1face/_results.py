"""What recognition returns. Boxes are (x, y, width, height), in pixels of the upright picture."""

from dataclasses import dataclass, field
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

Box: TypeAlias = tuple[float, float, float, float]


@dataclass(frozen=True, slots=True)
class Face:
    """A face in a still picture.

    `name` is None for a stranger. `score` is the cosine to the nearest enrolled person, or 0 if there is none, and
    `confidence` is the detector's. `landmarks` holds (x, y) for the person's right eye, left eye, nose tip, and right
    and left mouth corner. `embedding` has unit length.
    """

    box: Box
    name: str | None
    score: float
    confidence: float
    landmarks: tuple[tuple[float, float], ...] = field(repr=False)
    embedding: NDArray[np.float32] = field(repr=False, compare=False)


@dataclass(frozen=True, slots=True)
class TrackedFace:
    """A face in a frame. `track` stays the same while it is followed.

    A stranger has no `name`, and a number in `unknown` from shortly after they appear. `score` is the cosine to the
    nearest enrolled person, or 0 if there is none.
    """

    track: int
    box: Box
    name: str | None
    unknown: int | None
    score: float


@dataclass(frozen=True, slots=True)
class Frame:
    """The faces of frame number `frame`, counted from 0 and shown at `time` seconds. `source` is its file, if any."""

    source: str | None
    frame: int
    time: float
    faces: tuple[TrackedFace, ...]

    @classmethod
    def _from_core(cls, source: str | None, result: tuple[int, float, list[Any]]) -> Self:
        number, time, rows = result
        faces = (TrackedFace(track, box, name, unknown or None, score) for track, box, name, unknown, score in rows)
        return cls(source, number, time, tuple(faces))
