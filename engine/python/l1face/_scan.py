"""Scans videos and photos on the calling thread."""

import math
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from . import _core
from ._gallery import Gallery, given_or_default
from ._messages import warn
from ._pictures import Path
from ._recognizer import Mode, core_options
from ._results import Frame

FILE_ERRORS = (OSError, ValueError, NotImplementedError)


@dataclass(frozen=True)
class Settings:
    false_alarm: float = 0.01
    threshold: float | None = None
    min_face: float | None = None
    mode: Mode = "exact"
    start: float = 0
    end: float = math.inf
    fps: float | None = None

    def check(self, gallery: Gallery) -> None:
        """Raises now what would otherwise pass for a fault of every file."""
        _core.Recognizer(gallery._core, self._options())
        if not 0 <= self.start < self.end:
            raise ValueError("start must be at least 0, and end must come after it")
        if self.fps is not None and not self.fps > 0:
            raise ValueError("fps must be above 0")

    def frames(self, file: str, source: str, gallery: Gallery, report: Callable[[bytes], None]) -> Iterator[Frame]:
        """Opens `file` at once. `report` hears of damage, at the end."""
        reader = _core.Scan(file, gallery._core, self._options(), self.start, self.end, self.fps or 0)

        def read() -> Iterator[Frame]:
            while result := reader.next():
                yield Frame._from_core(source, result)
            if damage := reader.damage():
                report(damage)

        return read()

    def _options(self) -> _core.Options:
        return core_options(self.false_alarm, self.threshold, self.min_face, self.mode)


def is_one_file(paths: Path | Iterable[Path]) -> bool:
    return isinstance(paths, str | os.PathLike) and not os.path.isdir(paths)


def files_in(paths: Path | Iterable[Path]) -> list[str]:
    files: list[str] = []
    for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
        found = _core.list_media(path, warn) if os.path.isdir(path) else [os.fsencode(path)]
        if not found:
            warn(f"{path}: holds no video or photo")
        files += map(os.fsdecode, found)
    return files


def scan(
    path: Path | Iterable[Path],
    gallery: Gallery | None = None,
    *,
    false_alarm: float = 0.01,
    threshold: float | None = None,
    min_face: float | None = None,
    mode: Mode = "exact",
    start: float = 0,
    end: float = math.inf,
    fps: float | None = None,
) -> Iterator[Frame]:
    """Yields every frame of a video, a photo, a folder of them, or a list of those.

    It reads up to 20 seconds ahead, so that a face has its name from its first frame. Strangers are numbered within
    each file. `start` and `end` are seconds, and `fps` is the most frames to look at for each; the other options are
    Recognizer's. The default gallery is the l1face program's.

    A damaged file gives what can be read, and an InputWarning. One that cannot be read at all raises if it is `path`
    itself, and among others is a warning too.
    """
    gallery = given_or_default(gallery, Gallery)
    settings = Settings(false_alarm, threshold, min_face, mode, start, end, fps)
    settings.check(gallery)
    files = files_in(path)
    if is_one_file(path):
        return settings.frames(files[0], files[0], gallery, warn)
    return _scan_each(files, gallery, settings)


def _scan_each(files: list[str], gallery: Gallery, settings: Settings) -> Iterator[Frame]:
    for file in files:
        try:
            yield from settings.frames(file, file, gallery, warn)
        except FILE_ERRORS as error:
            warn(str(error))
