"""Says who comes and goes in front of cameras."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Self

from . import _core
from ._gallery import Gallery
from ._messages import warn
from ._options import DEFAULT_FALSE_ALARM, Mode, Path, given_or_default, naming
from ._results import Event
from ._wrong_types import names_wrong_types

_WAIT_SECONDS = 0.05  # Between looks for Ctrl-C and for warnings.


@dataclass(frozen=True)
class Camera:
    """A source for watch(), with settings of its own.

    `name` becomes its events' `source`. `ignore` lists zones as (x, y, width, height) in shares of the picture, and a
    face whose centre is in one is passed over. Someone has left after `leave_after` seconds out of view.
    """

    source: int | Path = field(repr=False)  # It may hold a password.
    _: KW_ONLY
    name: str | None = None
    ignore: Sequence[Sequence[float]] = ()
    leave_after: float = 2


class Watch:
    """An iterator of events, which watch() returns. As a context manager, it stops the cameras on the way out."""

    def __init__(self, core: _core.Watch) -> None:
        self._core = core

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Event:
        while True:
            had_ended = self._core.ended()
            for line in self._core.take_warnings():
                warn(line)
            if event := self._core.next(_WAIT_SECONDS):
                return event
            if had_ended:
                self.stop()
                raise StopIteration

    def stop(self) -> None:
        """Any thread may call it. A leave event for everyone still present then ends the iteration."""
        self._core.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


@names_wrong_types
def watch(
    sources: int | Path | Camera | Iterable[int | Path | Camera],
    gallery: Gallery | None = None,
    *,
    false_alarm: float = DEFAULT_FALSE_ALARM,
    threshold: float | None = None,
    min_face: float | None = None,
    mode: Mode = "exact",
    max_frames: int | None = None,
) -> Watch:
    """Starts watching at once, and gives an Event whenever someone arrives or leaves.

    A source is a camera's number or device, an rtsp:// or http:// address, a video, or "@FILE" for a file that holds
    one of those. Each has a thread of its own. One that is lost is an InputWarning, and is tried again while the others
    go on. It ends when all have, or each has given `max_frames`. A Camera gives a source a name, zones and a
    leave time. The other options are Recognizer's.
    """
    listed = [sources] if isinstance(sources, int | str | os.PathLike | Camera) else sources
    cameras = [source if isinstance(source, Camera) else Camera(source) for source in listed]
    names = [os.fsencode(str(it.source) if isinstance(it.source, int) else it.source) for it in cameras]
    settings = [(it.name or "", it.ignore, it.leave_after) for it in cameras]
    core = given_or_default(gallery, Gallery)._core
    return Watch(_core.Watch(names, core, naming(false_alarm, threshold, mode), min_face, max_frames or 0, settings))
