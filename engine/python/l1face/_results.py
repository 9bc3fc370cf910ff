"""What recognition returns. Boxes are (x, y, width, height), in pixels of the upright picture.

The engine fills these in by their fields' names, in results.cpp.
"""

import functools
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple, Self, TypeAlias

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

    `name` is None unless it is sure, and `maybe` then holds a doubtful match, if there is one. `score` is the cosine to
    the nearest enrolled person, or 0 if there is none. `embedding` has unit length. The rest is as in DetectedFace.
    """

    box: Box
    name: str | None
    score: float
    confidence: float
    landmarks: Landmarks = field(repr=False)
    embedding: NDArray[np.float32] = field(repr=False, compare=False)
    quality: float = field(compare=False)
    maybe: str | None = None


@functools.lru_cache(maxsize=64)
def _shared(embedding: bytes) -> NDArray[np.float32]:
    """A track's embedding seldom changes, so its frames share one array, in memory and when they are pickled."""
    return np.frombuffer(embedding, np.float32)


@dataclass(frozen=True, slots=True)
class TrackedFace:
    """A face in a frame. `track` stays the same while it is followed.

    A stranger has no `name`, and a number in `unknown` from shortly after they appear. `score` is the cosine to the
    nearest enrolled person, or 0 if there is none. `embedding` is pooled from the track's best frames so far, and is
    read-only. The rest is as in Face, but `confidence` and `quality` are 0 in a frame where a gap was filled.
    """

    track: int
    box: Box
    name: str | None
    unknown: int | None
    score: float
    confidence: float = field(repr=False, compare=False)
    quality: float = field(repr=False, compare=False)
    landmarks: Landmarks = field(repr=False, compare=False)
    embedding: NDArray[np.float32] = field(repr=False, compare=False)
    maybe: str | None = None


@dataclass(frozen=True, slots=True)
class Frame:
    """The faces of frame number `frame`, counted from 0 and shown at `time` seconds. `source` is its file, if any."""

    source: str | None
    frame: int
    time: float
    faces: tuple[TrackedFace, ...]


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
class EnrolmentDoubt:
    """Why the new template with the id `template` deserves a second look. `message` is the same as a warning.

    `other` is the lookalike's name. `cosine` is to them, or to the nearest of the person's other faces.
    """

    kind: Literal["unlike_their_others", "dark_glasses", "lookalike"]
    template: int
    other: str | None
    cosine: float | None
    message: str = field(repr=False)


@dataclass(frozen=True, slots=True)
class Enrolment:
    """One person's new templates, the files that they had been enrolled from before, and those that gave nothing.

    `templates` holds the ids of the new ones.
    """

    name: str
    added: int
    repeated: int
    failures: tuple[Exception, ...]
    templates: tuple[int, ...] = ()
    doubts: tuple[EnrolmentDoubt, ...] = ()


class Enrolled(int):
    """The number of new templates, with their ids in `templates`, their `doubts`, and the person's `name`."""

    name: str
    templates: tuple[int, ...]
    doubts: tuple[EnrolmentDoubt, ...]

    @classmethod
    def _of(cls, enrolment: Enrolment) -> Self:
        count = cls(enrolment.added)
        count.name, count.templates, count.doubts = enrolment.name, enrolment.templates, enrolment.doubts
        return count

    def __repr__(self) -> str:
        return f"Enrolled(name={self.name!r}, templates={self.templates}, doubts={self.doubts})"

    def __str__(self) -> str:
        return str(int(self))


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
    """How many `files` the index answers for, how many were `decoded` now, and how many have `older` scans.

    `away` has the folders that are missing, empty or unreadable, and whose files the index keeps.
    """

    files: int
    decoded: int
    older: int
    damaged: tuple[Exception, ...]
    failures: tuple[Exception, ...]
    passed_over: tuple[Exception, ...]
    away: tuple[Exception, ...]


@dataclass(frozen=True, slots=True)
class Store:
    """An index or a history that a gallery has been used with. If it is out of reach, `problem` says why.

    When forgetting, `faces` counts the person's tracks or visits there, and `pictures` are the files that those are in.
    `maybe` counts the strangers or visits that may be the person too, and stay.
    """

    file: str
    is_history: bool
    faces: int
    pictures: tuple[str, ...] = field(repr=False)
    problem: Exception | None
    maybe: int = 0


@dataclass(frozen=True, slots=True)
class Forgetting:
    """What goes when someone is forgotten."""

    templates: int
    stores: tuple[Store, ...]


@dataclass(frozen=True, slots=True)
class Erasure:
    """Faces that were erased from `files` in one step, and that no scan stores again until Archive.lift()."""

    id: int
    time: datetime
    files: tuple[str, ...]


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
    maybe: str | None = field(default=None, repr=False)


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
    maybe: str | None = field(default=None, repr=False)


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
class Profile:
    """A person or a stranger in a Collection. `person` is the `name`, or else "unknown" and that number.

    `track` is their best face, if they are in any file.
    """

    person: str
    faces: int
    files: int
    seconds: float
    name: str | None = field(repr=False)
    unknown: int | None = field(repr=False)
    hidden: bool = field(repr=False)
    recognisable: bool = field(repr=False)
    track: int | None = field(repr=False, compare=False)
    maybe: str | None = field(default=None, repr=False)


@dataclass(frozen=True, slots=True)
class SeenFace:
    """A track in a video, from `time` on, or a face in a photo. `score` is its cosine to its person or its group."""

    track: int
    file: str
    time: float
    score: float | None
    confirmed: bool


@dataclass(frozen=True, slots=True)
class Tag:
    """A name that a photo's face tags give to the face in `box`. `track` is None where the scan shows none."""

    name: str
    file: str
    track: int | None
    box: Box


@dataclass(frozen=True, slots=True)
class Masks:
    """In one frame of a blurred copy, the ellipse within each `hidden` box is covered, except in the `clear` ones."""

    time: float
    hidden: tuple[Box, ...]
    clear: tuple[Box, ...]


@dataclass(frozen=True, slots=True)
class Question:
    """Is this `stranger`, or else the one face in `faces`, the `other`? Collection.answer() takes it."""

    stranger: Profile | None
    faces: tuple[SeenFace, ...] = field(repr=False)
    other: Profile
    other_faces: tuple[SeenFace, ...] = field(repr=False)
    score: float


@dataclass(frozen=True, slots=True)
class Change:
    """What a Collection has done, and whom that has made or left. `id` is None if it cannot be undone."""

    id: int | None
    description: str
    subject: Profile | None
    warnings: tuple[str, ...] = field(repr=False)


@dataclass(frozen=True, slots=True)
class Event:
    """Someone has come into a source's view, or has gone from it. Without a `name`, they have a number in `unknown`.

    They are then a stranger unless they `maybe` are someone, or their face was too `unclear` to tell.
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
    maybe: str | None = None
    unclear: bool = False
