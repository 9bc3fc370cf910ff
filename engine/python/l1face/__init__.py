"""Face recognition on one CPU core.

    gallery = l1face.Gallery("people.db", l1face.Models(download=True))
    gallery.enroll("Ada", "ada.jpg")
    for frame in l1face.scan("party.mp4", gallery):
        print(frame.time, [face.name for face in frame.faces])

A bad value or file raises ValueError, a wrong type TypeError, a name that is not enrolled KeyError, and a file that
cannot be read or written OSError. Those from the engine have a `file`, which may be None, and a `cause`. Anything less
than an error is an l1face.InputWarning.
"""

from . import distributed
from ._archive import Archive
from ._collection import Collection
from ._core import Index, Track, Tracker, __version__
from ._gallery import Gallery, GalleryFile, migrate
from ._messages import InputWarning
from ._models import Models, calibrate
from ._pictures import Picture, read_photo
from ._recognizer import Recognizer
from ._results import (
    Added,
    Appearance,
    Calibration,
    Change,
    DetectedFace,
    Doubts,
    Enrolled,
    Enrolment,
    EnrolmentDoubt,
    Erasure,
    Event,
    Face,
    Forgetting,
    Frame,
    Masks,
    Matches,
    Profile,
    Question,
    ScreenTime,
    SeenFace,
    Store,
    Stranger,
    Suggestion,
    Tag,
    Template,
    TrackedFace,
    Verification,
)
from ._scan import scan
from ._watch import Camera, Watch, watch
from ._wrong_types import names_wrong_types as _names_wrong_types

_names_wrong_types(Index)
_names_wrong_types(Tracker)

__all__ = [
    "Added",
    "Appearance",
    "Archive",
    "Calibration",
    "Camera",
    "Change",
    "Collection",
    "DetectedFace",
    "Doubts",
    "Enrolled",
    "Enrolment",
    "EnrolmentDoubt",
    "Erasure",
    "Event",
    "Face",
    "Forgetting",
    "Frame",
    "Gallery",
    "GalleryFile",
    "Index",
    "InputWarning",
    "Masks",
    "Matches",
    "Models",
    "Picture",
    "Profile",
    "Question",
    "Recognizer",
    "ScreenTime",
    "SeenFace",
    "Store",
    "Stranger",
    "Suggestion",
    "Tag",
    "Template",
    "Track",
    "TrackedFace",
    "Tracker",
    "Verification",
    "Watch",
    "__version__",
    "calibrate",
    "distributed",
    "migrate",
    "read_photo",
    "scan",
    "watch",
]
