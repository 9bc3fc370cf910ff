"""What recognition returns. Boxes are (x, y, width, height), in pixels of the upright picture."""

import functools
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

Box: TypeAlias = tuple[float, float, float, float]
Landmarks: TypeAlias = tuple[tuple[float, float], ...]


@dataclass(frozen=True, slots=True)
class DetectedFace:
    """A face that the detector has found, with its `confidence`.

    `quality` says how well it can be recognised, from 0 to 1; below 0.15 it is too poor to enrol. `landmarks` holds
    (x, y) for the person's right eye, left eye, nose tip, and right and left mouth corner.
    """

    box: Box
    confidence: float
    quality: float
    landmarks: Landmarks = field(repr=False)


@dataclass(frozen=True, slots=True)
class Face:
    """A face in a still picture.

    `name` is None for a stranger. `score` is the cosine to the nearest enrolled person, or 0 if there is none.
    `embedding` has unit length. The rest is as in DetectedFace.
    """

    box: Box
    name: str | None
    score: float
    confidence: float
    landmarks: Landmarks = field(repr=False)
    embedding: NDArray[np.float32] = field(repr=False, compare=False)
    quality: float = field(default=0, compare=False)


@functools.lru_cache(maxsize=64)
def _shared(embedding: bytes) -> NDArray[np.float32]:
    """A track's embedding seldom changes, so its frames share one array, in memory and when they are pickled."""
    return np.frombuffer(embedding, np.float32)


@dataclass(frozen=True, slots=True)
class TrackedFace:
    """A face in a frame. `track` stays the same while it is followed.

    A stranger has no `name`, and a number in `unknown` from shortly after they appear. `score` is the cosine to the
    nearest enrolled person, or 0 if there is none. `embedding` is pooled from the track's best frames so far, and is
    read-only. The rest is as in DetectedFace, but `confidence` and `quality` are 0 in a frame where a gap was filled.
    """

    track: int
    box: Box
    name: str | None
    unknown: int | None
    score: float
    confidence: float = field(default=0, repr=False, compare=False)
    quality: float = field(default=0, repr=False, compare=False)
    landmarks: Landmarks = field(default=(), repr=False, compare=False)
    embedding: NDArray[np.float32] = field(default_factory=lambda: _shared(b""), repr=False, compare=False)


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
        faces = []
        for track, box, name, unknown, score, confidence, quality, landmarks, embedding in rows:
            faces.append(
                TrackedFace(
                    track, box, name, unknown or None, score, confidence, quality, landmarks, _shared(embedding)
                )
            )
        return cls(source, number, time, tuple(faces))


@dataclass(frozen=True, slots=True)
class Verification:
    """The cosine between two faces, and whether it reaches the threshold."""

    score: float
    same: bool


class Matches(NamedTuple):
    """For each vector, k names and their cosines, and which of those reach the threshold.

    Where the gallery has too few people, a name is None and its score is minus infinity.
    """

    names: list[list[str | None]]
    scores: NDArray[np.float32]
    matched: NDArray[np.bool_]


@dataclass(frozen=True, slots=True)
class Template:
    """One enrolled face. `source` identifies what it was made from, and `jpeg` shows it, if a crop was kept."""

    id: int
    source: str
    vector: NDArray[np.float32] = field(repr=False, compare=False)
    jpeg: bytes | None = field(repr=False)


@dataclass(frozen=True, slots=True)
class Enrolment:
    """One person's new templates, the files that they had been enrolled from before, and those that gave nothing."""

    name: str
    added: int
    repeated: int
    failures: tuple[Exception, ...]


@dataclass(frozen=True, slots=True)
class Doubts:
    """`lookalikes` holds two names and their cosine. `strays` holds a name, a template's id and its middle cosine."""

    lookalikes: list[tuple[str, str, float]]
    strays: list[tuple[str, int, float]]


@dataclass(frozen=True, slots=True)
class Calibration:
    """`thresholds` is by the number of templates. `most_alike` are the two photos to check first for a wrong label."""

    people: int
    photos: int
    thresholds: dict[int, float]
    most_alike: tuple[str, str]
    file: str
    curves: str


@dataclass(frozen=True, slots=True)
class Added:
    """How many `files` the index answers for, how many were `decoded` now, and how many have `older` scans."""

    files: int
    decoded: int
    older: int
    damaged: tuple[Exception, ...]
    failures: tuple[Exception, ...]
    passed_over: tuple[Exception, ...]


@dataclass(frozen=True, slots=True)
class Appearance:
    """A stretch of seconds in which one person is in view: a row of the CSV. Both times are 0 in a photo.

    `person` is the `name`, or else "unknown" and that number. `score` is the best cosine to anyone enrolled.
    """

    file: str
    person: str
    start: float
    end: float
    score: float
    name: str | None = field(repr=False)
    unknown: int | None = field(repr=False)
    track: int = field(repr=False, compare=False)


@dataclass(frozen=True, slots=True)
class Stranger:
    """A group of faces without a name: its number, and for how long and in how many files it is seen.

    One who is not `recognisable` is too small, blurred or hidden to be compared or enrolled.
    """

    unknown: int
    seconds: float
    files: int
    track: int = field(repr=False, compare=False)
    recognisable: bool = field(repr=False)


@dataclass(frozen=True, slots=True)
class ScreenTime:
    """For how many seconds a person or a stranger is on screen, and in how many videos and photos."""

    person: str
    seconds: float
    videos: int
    photos: int


@dataclass(frozen=True, slots=True)
class Suggestion:
    """A question for the user: is the stranger `unknown` the person `name`, or else the stranger `other_unknown`?

    The tracks are for Archive.picture().
    """

    unknown: int
    name: str | None
    other_unknown: int | None
    score: float
    track: int = field(repr=False, compare=False)
    other_track: int | None = field(repr=False, compare=False)


@dataclass(frozen=True, slots=True)
class Event:
    """Someone has come into a source's view, or has gone from it. A stranger has no `name`, and a label in `unknown`.

    `time` is when they were first seen, or else last seen: seconds since the start, or a file's own. `clock` is that
    moment by the wall clock, and `stay` the seconds between the two for a leave. Both have the same `visit`, and the
    `box` in which the face was seen last. An arrival that corrects another has that one's label in `replaces`.
    """

    kind: Literal["arrive", "leave"]
    source: str
    name: str | None
    unknown: int | None
    score: float
    time: float
    stay: float
    clock: datetime
    visit: int
    box: Box
    replaces: str | None
    replaced_visit: int | None

    @classmethod
    def _from_core(cls, *fields: Any) -> Self:
        kind, source, name, unknown, score, time, stay, seconds, visit, box, replaces, replaced = fields
        clock = datetime.fromtimestamp(seconds, UTC)
        return cls(
            kind, source, name, unknown or None, score, time, stay, clock, visit, box, replaces, replaced or None
        )
