"""Pixels in, tracked and named faces out."""

import os
import threading
import weakref
from time import monotonic
from typing import BinaryIO

from numpy.typing import ArrayLike

from . import _core
from ._gallery import Gallery
from ._options import DEFAULT_FALSE_ALARM, Mode, given_or_default, naming
from ._pictures import Picture, Source, for_core, from_source
from ._results import Face, Frame
from ._wrong_types import names_wrong_types


@names_wrong_types
class Recognizer:
    """Names the faces in pictures, and follows them through one stream of frames.

    `false_alarm` is the share of others' faces that may get a name, and `threshold` a cosine in its place.
    `min_face` is the smallest face to look for in a stream, in pixels. `mode` is as in Index.

    It follows the gallery's file, whoever changes that. Calls release the GIL, and those on one Recognizer take turns:
    make one for each thread or camera.
    """

    def __init__(
        self,
        gallery: Gallery | None = None,
        *,
        false_alarm: float = DEFAULT_FALSE_ALARM,
        threshold: float | None = None,
        min_face: float | None = None,
        mode: Mode = "exact",
    ) -> None:
        self.gallery = given_or_default(gallery, Gallery)
        self._arguments = self.gallery._core, naming(false_alarm, threshold, mode), min_face
        self._start_over()
        self._engine()
        _recognizers.add(self)

    def _start_over(self) -> None:
        self._turn = threading.Lock()
        self._made: _core.Recognizer | None = None
        self._started: float | None = None

    def _engine(self) -> _core.Recognizer:
        self._made = self._made or _core.Recognizer(*self._arguments)
        return self._made

    def identify(self, picture: Source) -> list[Face]:
        """Every face of 20 pixels or more in a picture, or in a photo's path, bytes or file, the largest first."""
        with self._turn:
            return self._engine().identify(from_source(picture))

    def track(self, frame: Picture | ArrayLike | bytes | BinaryIO, time: float | None = None) -> Frame:
        """Takes the stream's next frame. A face gets its name as soon as that is sure.

        `time` is in seconds. The default, the clock's since the first frame, suits a camera but not a file. Times that
        prove to be milliseconds raise ValueError.
        """
        with self._turn:
            now = monotonic()
            if self._started is None:
                self._started = now
            seconds = now - self._started if time is None else time
            return self._engine().track(for_core(frame, "frame"), seconds)

    def reset(self) -> None:
        """Forgets all tracks and strangers, before another stream."""
        with self._turn:
            self._engine().reset()
            self._started = None


_recognizers: weakref.WeakSet[Recognizer] = weakref.WeakSet()


def _repair_after_fork() -> None:
    """A call that another thread was in never ends in the child, and has left its Recognizer half changed."""
    for recognizer in _recognizers:
        if recognizer._turn.locked():
            recognizer._start_over()


os.register_at_fork(after_in_child=_repair_after_fork)
