"""Pixels in, tracked and named faces out."""

import threading
from time import monotonic
from typing import Literal, TypeAlias

from numpy.typing import ArrayLike

from . import _core
from ._gallery import Gallery, given_or_default
from ._pictures import Picture, for_core, number_of
from ._results import Face, Frame

Mode: TypeAlias = Literal["exact", "fast"]


def core_options(false_alarm: float, threshold: float | None, min_face: float | None, mode: Mode) -> _core.Options:
    return _core.Options(false_alarm, threshold, min_face, bool(number_of(mode, Mode, "mode")))


class Recognizer:
    """Names the faces in pictures, and follows them through one stream of frames.

    `false_alarm` is the share of strangers who may get a name, and `threshold` a cosine in place of that. `min_face`
    is the smallest face to look for in a stream, in pixels. `mode` is how the gallery is searched, as in Index.

    Calls release the GIL, and those on one Recognizer take turns: make one for each thread or camera.
    """

    def __init__(
        self,
        gallery: Gallery | None = None,
        *,
        false_alarm: float = 0.01,
        threshold: float | None = None,
        min_face: float | None = None,
        mode: Mode = "exact",
    ) -> None:
        self.gallery = given_or_default(gallery, Gallery)
        self._core = _core.Recognizer(self.gallery._core, core_options(false_alarm, threshold, min_face, mode))
        self._turn = threading.Lock()
        self._started: float | None = None

    def identify(self, picture: Picture | ArrayLike) -> list[Face]:
        """Every face of 20 pixels or more in a still picture, the largest first. A plain array is RGB."""
        with self._turn:
            return [Face(*face) for face in self._core.identify(for_core(picture))]

    def track(self, frame: Picture | ArrayLike, time: float | None = None) -> Frame:
        """Takes the stream's next frame. A face gets its name as soon as that is sure.

        `time` is in seconds. The default, the clock's since the first frame, suits a camera but not a file.
        """
        with self._turn:
            now = monotonic()
            if self._started is None:
                self._started = now
            seconds = now - self._started if time is None else time
            return Frame._from_core(None, self._core.track(for_core(frame), seconds))

    def reset(self) -> None:
        """Forgets all tracks and strangers, before another stream."""
        with self._turn:
            self._core.reset()
            self._started = None
