"""Scans videos and photos on the calling thread."""

import math
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from . import _core
from ._gallery import Gallery
from ._messages import warn
from ._options import DEFAULT_FALSE_ALARM, Mode, Path, given_or_default, list_of, naming, scan_settings
from ._results import Frame
from ._wrong_types import names_wrong_types

FILE_ERRORS = (OSError, ValueError, NotImplementedError)


@dataclass(frozen=True)
class Settings:
    false_alarm: float = DEFAULT_FALSE_ALARM
    threshold: float | None = None
    min_face: float | None = None
    mode: Mode = "exact"
    start: float = 0
    end: float = math.inf
    fps: float | None = None

    def __post_init__(self) -> None:
        self._for_core()  # Raises now what would otherwise pass for a fault of every file.

    def frames(self, file: str, source: str, gallery: Gallery, report: Callable[[str], None]) -> Iterator[Frame]:
        """Opens `file` at once. `report` hears of damage, at the end."""
        reader = _core.Scan(file, gallery._core, *self._for_core())

        def read() -> Iterator[Frame]:
            while frame := reader.next(source):
                yield frame
            if damage := reader.damage():
                report(damage)

        return read()

    def _for_core(self) -> tuple[_core.Naming, _core.ScanSettings]:
        settings = scan_settings("full", self.start, self.end, self.fps, self.min_face)
        return naming(self.false_alarm, self.threshold, self.mode), settings


def is_one_file(paths: Path | Iterable[Path]) -> bool:
    return isinstance(paths, str | os.PathLike) and not os.path.isdir(paths)


def files_in(paths: Path | Iterable[Path]) -> list[str]:
    files: list[str] = []
    for path in list_of(paths):
        found = _core.list_media(path, warn) if os.path.isdir(path) else [os.fsdecode(path)]
        if not found:
            warn(f"{path}: holds no video or photo")
        files += found
    return files


@names_wrong_types
def scan(
    path: Path | Iterable[Path],
    gallery: Gallery | None = None,
    *,
    false_alarm: float = DEFAULT_FALSE_ALARM,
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
    gallery.refresh()  # A damaged one would otherwise pass for a fault of every file.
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
