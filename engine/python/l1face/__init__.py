"""Face recognition on one CPU core.

    gallery = l1face.Gallery("people.db", l1face.Models(download=True))
    gallery.enroll("Ada", "ada.jpg")
    for frame in l1face.scan("party.mp4", gallery):
        print(frame.time, [face.name for face in frame.faces])

A bad value or file raises ValueError, a wrong type TypeError, a name that is not enrolled KeyError, and a file that
cannot be read or written OSError. Anything less than an error is an l1face.InputWarning.
"""

from . import distributed
from ._core import Index, Track, Tracker, __version__
from ._gallery import Gallery, Models
from ._messages import InputWarning
from ._pictures import Picture, read_photo
from ._recognizer import Recognizer
from ._results import Face, Frame, TrackedFace
from ._scan import scan

__all__ = [
    "Face",
    "Frame",
    "Gallery",
    "Index",
    "InputWarning",
    "Models",
    "Picture",
    "Recognizer",
    "Track",
    "TrackedFace",
    "Tracker",
    "__version__",
    "distributed",
    "read_photo",
    "scan",
]
