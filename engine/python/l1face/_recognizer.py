"""Pixels in, tracked and named faces out."""

import threading
from time import monotonic

from numpy.typing import ArrayLike

from . import _core
from ._gallery import Gallery
from ._options import DEFAULT_FALSE_ALARM, Mode, given_or_default, naming
from ._pictures import Picture, Source, for_core, from_source
from ._results import Face, Frame


class Recognizer:
    """Names the faces in pictures, and follows them through one stream of frames.

    `false_alarm` is the share of others' faces that may get a name, and `threshold` a cosine in its place.
    `min_face` is the smallest face to look for in a stream, in pixels. `mode` is as in Index.

    Calls release the GIL, and those on one Recognizer take turns: make one for each thread or camera.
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
        self._core = _core.Recognizer(self.gallery._core, naming(false_alarm, threshold, mode), min_face)
        self._turn = threading.Lock()
        self._started: float | None = None

    def identify(self, picture: Source) -> list[Face]:
        """Every face of 20 pixels or more in a picture, or a photo's path or bytes, the largest first."""
        with self._turn:
            return self._core.identify(from_source(picture))

    def track(self, frame: Picture | ArrayLike | bytes, time: float | None = None) -> Frame:
        """Takes the stream's next frame. A face gets its name as soon as that is sure.

        `time` is in seconds. The default, the clock's since the first frame, suits a camera but not a file.
        """
        with self._turn:
            now = monotonic()
            if self._started is None:
                self._started = now
            seconds = now - self._started if time is None else time
            return self._core.track(for_core(frame), seconds)

    def reset(self) -> None:
        """Forgets all tracks and strangers, before another stream."""
        with self._turn:
            self._core.reset()
            self._started = None
