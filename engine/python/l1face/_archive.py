"""Scans files once, and answers questions about them from then on."""

import math
import os
import threading
from collections.abc import Callable, Iterable
from typing import Any, Self

import numpy as np

from . import _core
from ._gallery import Gallery
from ._messages import warn
from ._options import (
    DEFAULT_FALSE_ALARM,
    Mode,
    Path,
    Preset,
    Progress,
    given_or_default,
    list_of,
    naming,
    scan_settings,
)
from ._pictures import Source
from ._results import Added, Appearance, Enrolled, Erasure, ScreenTime, Stranger, Suggestion
from ._wrong_types import names_wrong_types

Files = Path | Iterable[Path] | None
Who = str | int | Iterable[str | int] | None  # Names, and strangers' numbers.


@names_wrong_types
class Archive:
    """A scan index, as `l1face scan --index` keeps it, seen with a gallery. It is created with the first add().

    It holds faces and no names, so every answer follows the gallery as it is then. Questions need neither the files
    nor leave to write. The options are Recognizer's. Calls release the GIL, and those on one Archive take turns; open
    the file again to ask while it is being added to.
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
        gallery = given_or_default(gallery, Gallery)
        self._adopt(
            _core.Archive(os.path.expanduser(file), gallery._core, naming(false_alarm, threshold, mode)), gallery
        )

    @classmethod
    def temporary(
        cls,
        gallery: Gallery | None = None,
        *,
        keep_crops: bool = False,
        false_alarm: float = DEFAULT_FALSE_ALARM,
        threshold: float | None = None,
        mode: Mode = "exact",
    ) -> Self:
        """One in memory. With `keep_crops` it has pictures, and moves to a file without a name as it grows."""
        archive, gallery = cls.__new__(cls), given_or_default(gallery, Gallery)
        archive._adopt(
            _core.Archive.temporary(gallery._core, naming(false_alarm, threshold, mode), keep_crops), gallery
        )
        return archive

    def _adopt(self, core: _core.Archive, gallery: Gallery) -> None:
        self.gallery, self._core, self._turn = gallery, core, threading.Lock()
        self._has_told_of_older = False

    def add(
        self,
        paths: Path | Iterable[Path],
        preset: Preset = "full",
        threads: int | None = None,
        progress: Progress = None,
        *,
        refresh: bool = False,
        start: float = 0,
        end: float = math.inf,
        fps: float | None = None,
        min_face: float | None = None,
    ) -> Added:
        """Scans those of the videos, photos and folders' files that the index lacks, by default on every core.

        `progress` gets the share that is done. A bad file is a warning, and Ctrl-C keeps what is finished.
        `refresh` reads files again whose scans are older. The other options are those of l1face.scan().
        """
        return self._add(paths, scan_settings(preset, start, end, fps, min_face), refresh, threads or 0, progress)

    def _add(
        self,
        paths: Path | Iterable[Path],
        settings: _core.ScanSettings,
        refresh: bool,
        threads: int,
        progress: Progress,
        remote: Callable[[bytes, Callable[[], bool]], bytes | str] | None = None,
    ) -> Added:
        files = [os.path.expanduser(path) for path in list_of(paths)]
        with self._turn:
            return self._report(self._core.add(files, settings, refresh, threads, progress, remote))

    def refresh(self, threads: int | None = None, progress: Progress = None) -> Added:
        """Reads all files again that another detector, precision or version scanned. What users corrected stays."""
        with self._turn:
            return self._report(self._core.refresh(threads or 0, progress))

    def appearances(
        self,
        person: Who = None,
        *,
        together: bool = False,
        maybe: bool = False,
        files: Files = None,
        offset: int = 0,
        limit: int | None = None,
        progress: Progress = None,
    ) -> list[Appearance]:
        """The rows of `scan --csv`, for everyone or for these, in all files or these. Or a page of them.

        `together` cuts each row to the time in which all of them are on screen. `maybe` adds the strangers who may be
        one of them.
        """
        page = _core.Page(offset, limit)
        chosen = None if files is None else list_of(files)
        with self._turn:
            self._tell_of_older()
            if chosen == []:
                return []
            return self._core.appearances(_labels(person), together, maybe, chosen or [], page, progress)

    def summary(self, person: Who = None, *, together: bool = False, files: Files = None) -> list[ScreenTime]:
        """The totals of those rows: named people and then strangers, each the most seen first."""
        with self._turn:
            return self._core.summary(_labels(person), together, list_of(files or []))

    def strangers(self, *, offset: int = 0, limit: int | None = None) -> list[Stranger]:
        """The groups of faces without a name, the most seen first, and last those who are not recognisable."""
        page = _core.Page(offset, limit)
        with self._turn:
            self._tell_of_older()
            return self._core.strangers(page)

    def suggestions(self, *, offset: int = 0, limit: int | None = None) -> list[Suggestion]:
        """Strangers who may be someone enrolled, or each other, the likeliest first. enroll() or merge() agrees."""
        page = _core.Page(offset, limit)
        with self._turn:
            return self._core.suggestions(page)

    def find(
        self,
        picture: Source,
        *,
        false_alarm: float = DEFAULT_FALSE_ALARM,
        threshold: float | None = None,
        progress: Progress = None,
    ) -> list[Appearance]:
        """Where a picture's largest face appears, enrolled or not. It also takes an embedding.

        `false_alarm` is the chance of any wrong row. The rows' `person` is the photo's stem, or else "found".
        """
        is_embedding = isinstance(picture, np.ndarray) and picture.ndim == 1 and picture.dtype.kind == "f"
        faces: Any = [picture] if is_embedding else self.gallery.models.embed(picture)
        is_file = isinstance(picture, str | os.PathLike)
        path = os.fspath(picture) if isinstance(picture, str | os.PathLike) else "found"
        if len(faces) == 0:
            raise ValueError(f"{path}: no face was found" if is_file else "no face was found")
        label = os.fsencode(os.path.splitext(os.path.basename(path))[0])
        with self._turn:
            self._tell_of_older()
            return self._core.find(faces[0], label, threshold, false_alarm, progress, warn)

    def picture(self, track: int) -> bytes | None:
        """The best face of an Appearance's or a Stranger's `track`, as a JPEG, if one was kept."""
        with self._turn:
            return self._core.picture(track) or None

    def enroll(self, name: str, unknown: int, *, keep_crops: bool = True) -> Enrolled:
        """Gives a stranger a name, by enrolling up to five of their best faces. Returns what Gallery.enroll() does."""
        with self._turn:
            return Enrolled._of(self._core.enroll(name, unknown, keep_crops, warn))

    def merge(self, unknown: int, into: int) -> None:
        """Says that two strangers are one, who is shown as `into` from now on. Both numbers go on meaning them."""
        with self._turn:
            self._core.merge(unknown, into)

    def reject(self, name: str | Appearance, file: Path | None = None, at: float | None = None) -> int:
        """Says that the appearances of `name` in `file` are someone else's: all, or the one at the time `at`.

        It also takes a row of appearances(). Returns the number of tracks.
        """
        with self._turn:
            return self._core.reject(*_place(name, file, at))

    def confirm(
        self,
        name: str | Appearance,
        file: Path | None = None,
        at: float | None = None,
        *,
        unknown: int | None = None,
    ) -> int:
        """Says that they are right, so that they keep the name at any threshold.

        With `unknown`, that stranger's appearances there get the name. Nothing is enrolled.
        """
        with self._turn:
            return self._core.confirm(*_place(name, file, at), unknown or 0)

    def forget(self, name: str, *, threshold: float | None = None, progress: Progress = None) -> int:
        """Erases the tracks that bear `name` from this index alone, and returns how many. No scan stores them again.

        It takes the gallery's default threshold unless it is given one. Gallery.forget() does this in every index.
        """
        with self._turn:
            return self._core.forget(name, threshold, False, progress)

    def count_to_forget(self, name: str, *, threshold: float | None = None, progress: Progress = None) -> int:
        """What forget() would return."""
        with self._turn:
            return self._core.forget(name, threshold, True, progress)

    def erasures(self) -> list[Erasure]:
        """What has been erased from this index, the latest first."""
        with self._turn:
            return self._core.erasures()

    def lift(self, erasure: int | Erasure, files: Files = None) -> int:
        """Lets the next add() find those faces again: in these files, or else in all. Returns in how many."""
        with self._turn:
            return self._core.lift(erasure.id if isinstance(erasure, Erasure) else erasure, list_of(files or []))

    def prune(self, folders: Files = None) -> int:
        """Takes the faces of files that are gone out of the index now, and returns the number of their tracks.

        Files that are missing from `folders` count as gone, even if those are away.
        """
        with self._turn:
            return self._core.prune([os.path.expanduser(folder) for folder in list_of(folders or [])])

    def write_report(self, file: Path, *, person: Who = None, files: Files = None) -> None:
        """One page of HTML, with everyone's picture and each video's timeline."""
        self._write("page", file, person, files)

    def write_csv(self, file: Path, *, person: Who = None, together: bool = False, files: Files = None) -> None:
        """A row for each appearance."""
        self._write("csv", file, person, files, together=together)

    def write_reel(
        self, file: Path, *, person: Who = None, together: bool = False, files: Files = None, progress: Progress = None
    ) -> None:
        """The videos' appearances as one video, with their sound."""
        self._write("reel", file, person, files, progress=progress, together=together)

    def write_edl(self, file: Path, *, person: Who = None, together: bool = False, files: Files = None) -> None:
        """The same cuts as CMX 3600 events, in each source's own timecode."""
        self._write("edl", file, person, files, together=together)

    def write_xmp(self, *, person: Who = None, files: Files = None, progress: Progress = None) -> None:
        """Puts the names in a sidecar beside each photo, for photo managers."""
        self._write("xmp", "", person, files, progress=progress)

    def write_blurred(
        self, target: Path, files: Path | Iterable[Path], *, person: Who = None, progress: Progress = None
    ) -> None:
        """Copies that hide every face without a name, and draw nothing. `target` is one file's copy, or a folder."""
        self._write("blurred", target, person, files, progress=progress)

    def copy_to(
        self,
        folder: Path,
        *,
        person: Who = None,
        together: bool = False,
        files: Files = None,
        progress: Progress = None,
    ) -> None:
        """Copies the files that have appearances into `folder`. Nothing there is replaced."""
        self._write("originals", folder, person, files, progress=progress, together=together)

    def write_json_lines(self, file: Path, *, person: Who = None, files: Files = None) -> None:
        """A line for each frame."""
        self._write("json_lines", file, person, files)

    def write_subtitles(self, file: Path, video: Path, *, person: Who = None) -> None:
        """Who is on screen in one video, as WebVTT."""
        self._write("subtitles", file, person, video)

    def write_video(
        self,
        file: Path,
        video: Path,
        *,
        person: Who = None,
        blur_unknown: bool = False,
        preset: Preset = "full",
        start: float = 0,
        end: float = math.inf,
        fps: float | None = None,
        min_face: float | None = None,
        progress: Progress = None,
    ) -> None:
        """A copy of `video` with boxes and names, which is scanned first if need be. The options are add()'s."""
        self._write(
            "video", file, person, video, scan_settings(preset, start, end, fps, min_face, blur_unknown), progress
        )

    def _write(
        self,
        kind: str,
        file: Path,
        person: Who,
        files: Files,
        settings: _core.ScanSettings | None = None,
        progress: Progress = None,
        together: bool = False,
    ) -> None:
        settings = settings or scan_settings("full", 0, math.inf, None, None)
        with self._turn:
            self._core.write(
                {kind: os.path.expanduser(file)},
                settings,
                _labels(person),
                together,
                list_of(files or []),
                progress,
                warn,
            )

    def _report(self, added: Added) -> Added:
        for problem in (*added.away, *added.passed_over, *added.damaged, *added.failures):
            warn(str(problem))
        self._has_told_of_older = False
        self._tell_of_older(added.older)
        return added

    def _tell_of_older(self, count: int | None = None) -> None:
        if not self._has_told_of_older and (count := self._core.count_older() if count is None else count):
            warn(f"stored scans by another detector, precision or version: {count}; refresh() reads them again")
        self._has_told_of_older = True


def _labels(who: Who) -> list[str]:
    return [str(it) for it in ([who] if isinstance(who, str | int) else who or []) if it != ""]


def _place(name: str | Appearance, file: Path | None, at: float | None) -> tuple[str, Path, float | None]:
    if isinstance(name, Appearance):
        return name.person, name.file, name.start
    if file is None:
        raise TypeError("a name needs the file that it is in")
    return name, os.path.expanduser(file), at
