"""Browses and corrects an archive, as the page of `l1face serve` does."""

import math
import os
from collections.abc import Iterable
from typing import Literal, TypeAlias

from . import _core
from ._gallery import Gallery
from ._messages import warn
from ._options import DEFAULT_FALSE_ALARM, Mode, Path, Progress, given_or_default, naming, number_of
from ._pictures import Source
from ._results import Appearance, Box, Change, Forgetting, Masks, Profile, Question, SeenFace, Tag
from ._wrong_types import names_wrong_types

Shelf: TypeAlias = Literal["people", "strangers", "hidden", "seen_again", "seen_once"]
Who: TypeAlias = str | int | Profile  # A name, or a stranger's number.
Subjects: TypeAlias = Who | Iterable[Who]
OneFace: TypeAlias = int | SeenFace | Appearance  # A track.
Faces: TypeAlias = OneFace | Iterable[OneFace]


@names_wrong_types
class Collection:
    """A gallery and a scan index, held in memory, with every change that the page can make.

    Each call first waits for what has changed in either file. A change is on the disk when its call returns. A stranger
    or a face that is not there raises FileNotFoundError. Any thread may call any method at any time.
    """

    def __init__(
        self,
        file: Path,
        gallery: Gallery | None = None,
        *,
        false_alarm: float = DEFAULT_FALSE_ALARM,
        threshold: float | None = None,
        mode: Mode = "exact",
    ) -> None:
        self.gallery = given_or_default(gallery, Gallery)
        self._core = _core.Collection(
            self.gallery._core, os.path.expanduser(file), naming(false_alarm, threshold, mode)
        )

    def profiles(
        self, shelf: Shelf = "people", text: str = "", *, offset: int = 0, limit: int | None = None
    ) -> list[Profile]:
        """The most seen first. `text` is part of their labels, in any case and with or without accents."""
        return self._current().profiles(number_of(shelf, Shelf, "shelf"), text, _core.Page(offset, limit))

    def profile(self, who: Who) -> Profile:
        """One person or stranger."""
        return self._current().profile(_label(who))

    def likeliest(self, stranger: Who, count: int = 5) -> list[Profile]:
        """The people who are most like them, however little, to offer as names. None whom you have ruled out."""
        return self._current().likeliest(_label(stranger), count)

    def faces(self, who: Who, *, offset: int = 0, limit: int | None = None) -> list[SeenFace]:
        """The least sure first, and the confirmed last."""
        return self._current().faces(_label(who), _core.Page(offset, limit))

    def picture(self, track: int) -> bytes | None:
        """A track's best face as a JPEG, if one was kept."""
        return self._core.picture(track) or None

    def cover_picture(self, track: int) -> bytes | None:
        """The same, with colour in place of the black where it reaches beyond its picture."""
        return self._core.cover_picture(track) or None

    def questions(self, *, offset: int = 0, limit: int | None = None) -> list[Question]:
        """What the page's Review asks, the most useful first."""
        return self._current().questions(_core.Page(offset, limit))

    def doubts(self, person: Who | None = None, *, offset: int = 0, limit: int | None = None) -> list[Question]:
        """The questions whether a stranger is `person`, or else anyone enrolled. Each person's come together."""
        return self._current().doubts(None if person is None else _label(person), _core.Page(offset, limit))

    def name(self, who: Subjects, name: str) -> Change:
        """Renames a person, or names strangers: their best faces are enrolled if any is fit, and the groups keep it."""
        return _told(self._current().name(_labels(who), name))

    def merge(self, who: Subjects, into: Who) -> Change:
        """Makes one subject, or several strangers, part of another. Of a person and a stranger, the person stays."""
        return _told(self._current().merge(_labels(who), _label(into)))

    def hide(self, who: Subjects, hidden: bool = True) -> Change:
        """Puts someone on the shelf "hidden", or takes them off it."""
        return _told(self._current().set_hidden(_labels(who), hidden))

    def set_cover(self, face: OneFace) -> Change:
        """Confirms a person's face, and makes it their profile's `track` for as long as it is theirs."""
        return _told(self._current().set_cover(_tracks(face)[0]))

    def reject(self, faces: Faces) -> Change:
        """Takes faces from their person or stranger. They become new strangers."""
        return _told(self._current().reject(_tracks(faces)))

    def dismiss(self, faces: Faces) -> Change:
        """Says that these are no faces."""
        return _told(self._current().dismiss(_tracks(faces)))

    def move(self, faces: Faces, to: Who) -> Change:
        """To their own person, this confirms them. A new name is enrolled from the best of them."""
        return _told(self._current().move(_tracks(faces), _label(to)))

    def answer(self, question: Question, same: bool) -> Change:
        """Says yes or no. The question is not asked again."""
        stranger = question.stranger.unknown if question.stranger else None
        face = 0 if stranger else question.faces[0].track
        return _told(self._current().answer(stranger or 0, face, _label(question.other), same))

    def settle(self, yes: Iterable[Question] = (), no: Iterable[Question] = ()) -> Change:
        """Confirms some of doubts() and declines others, as one change."""
        return _told(self._current().settle(_doubts(yes), _doubts(no)))

    def add_face(self, file: Path, box: Box, name: str | None = None, *, time: float = 0) -> Change:
        """A face that was missed. In a video, it is followed from `time` for some seconds either way."""
        return _told(self._current().add_face(os.path.expanduser(file), box, time, name))

    def split(self, face: OneFace, time: float) -> Change:
        """Makes two faces of a track: one before `time`, and one from then on."""
        return _told(self._current().split(_tracks(face)[0], time))

    def tags(self, name: str = "", file: Path | None = None) -> list[Tag]:
        """The names in photos' face tags that could be accepted: all, or those of one name or one photo."""
        return self._current().tags(name, os.path.expanduser(file) if file else None)

    def accept_tags(self, name: str = "", file: Path | None = None) -> Change:
        """Confirms the faces of those tags(), adds the ones that were missed, and enrols the new names."""
        return _told(self._current().accept_tags(name, os.path.expanduser(file) if file else None))

    def masks(self, file: Path, *, kept: Subjects = (), progress: Progress = None) -> list[Masks]:
        """What a blurred copy hides in each frame. It keeps the faces of `kept`, or else of all who are not hidden."""
        return self._current().masks(os.path.expanduser(file), _labels(kept), progress)

    def add_mask(self, file: Path, box: Box, *, start: float = 0, end: float = math.inf) -> Change:
        """Hides an area in every blurred copy."""
        return _told(self._current().add_mask(os.path.expanduser(file), box, start, end))

    def remove_mask(self, file: Path, point: tuple[float, float], *, time: float = 0, kept: Subjects = ()) -> Change:
        """Removes those of masks() that lie on `point` at that time, from where they come to where they go."""
        return _told(self._current().remove_mask(os.path.expanduser(file), point, time, _labels(kept)))

    def enroll(self, name: str, source: Source) -> Change:
        """Does what Gallery.enroll() does, so that it can be undone."""
        return _told(self._current().enroll(name, lambda: self.gallery.enroll(name, source)))

    def remove_template(self, id: int) -> Change:
        """The same for Gallery.remove_template()."""
        return _told(self._current().remove_template(id))

    def undo(self, change: Change) -> Change:
        """Takes back one of this object's last hundred changes.

        Raises ValueError if that would override a later change to a person, or if anyone has been forgotten since.
        """
        return _told(self._current().undo(change.id or 0))

    def forget(self, who: Who) -> Change:
        """Erases a person or a stranger for good, as Gallery.forget() does."""
        return _told(self._current().forget(_label(who)))

    def count_to_forget(self, who: Who) -> Forgetting:
        """What that would erase."""
        return self._current().count_to_forget(_label(who))

    def _current(self) -> _core.Collection:
        self._core.wait()
        return self._core


def _label(who: Who) -> str | int:
    return who.name or who.unknown or 0 if isinstance(who, Profile) else who


def _labels(who: Subjects) -> list[str | int]:
    return [_label(who)] if isinstance(who, str | Profile) or not isinstance(who, Iterable) else list(map(_label, who))


def _doubts(questions: Iterable[Question]) -> list[tuple[int, str | int]]:
    return [(it.stranger.unknown or 0 if it.stranger else 0, _label(it.other)) for it in questions]


def _tracks(faces: Faces) -> list[int]:
    listed = faces if isinstance(faces, Iterable) else [faces]
    return [face.track if isinstance(face, SeenFace | Appearance) else face for face in listed]


def _told(change: Change) -> Change:
    for warning in change.warnings:
        warn(warning)
    return change
