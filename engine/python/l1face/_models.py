"""The detector and the embedder."""

import functools
import os
from collections.abc import Iterable
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._messages import warn
from ._options import Path, Progress, given_or_default, list_of, number_of
from ._pictures import Picture, Source, for_core, from_source
from ._results import Calibration, DetectedFace, Verification
from ._wrong_types import names_wrong_types

Precision: TypeAlias = Literal["auto", "fp32", "int8"]
Verdict: TypeAlias = Literal["fp32", "int8"] | None
FaceChoice: TypeAlias = Literal["largest", "center"]


@names_wrong_types
class Models:
    """A pack's detector and embedder, which any number of galleries and threads may share.

    `pack` is "sface", "dlib" or a pack file; the default is $L1FACE_PACK, or else "sface". Its files are looked for
    beside it, in `folder` or $L1FACE_MODELS, and in the user's cache. Nothing is fetched unless `download` is set:
    FileNotFoundError then lists what is missing.

    Its methods take a picture as an array, a Picture, a photo's path, or its file as bytes or opened.
    It is pickled as the names of its files, with its precision and calibration.
    """

    def __init__(
        self,
        pack: Path | None = None,
        folder: Path | None = None,
        *,
        download: bool = False,
        precision: Precision = "auto",
    ) -> None:
        pack = os.path.expanduser(pack or os.environ.get("L1FACE_PACK") or "")
        folder = os.path.expanduser(folder or os.environ.get("L1FACE_MODELS") or "")
        self._load(pack, folder, download, precision, None)

    def _load(self, pack: str, folder: str, download: bool, precision: Precision, calibration: str | None) -> None:
        int8 = (None, False, True)[number_of(precision, Precision, "precision")]
        self._core = _core.Models(os.fsencode(pack), folder, download, int8, calibration, warn)
        pack = os.path.abspath(pack) if os.path.isfile(pack) else pack or self.name
        # With these, another machine names alike. It may not have tried this pack at int8, or calibrated it.
        precision = "int8" if self._core.runs_int8 else precision
        folder = folder and os.path.abspath(folder)
        self._recipe = (self.embedder_hash, pack, folder, download, precision, self._core.calibration)

    @property
    def name(self) -> str:
        """The pack's name."""
        return self._core.name

    @property
    def embedder_hash(self) -> str:
        """The SHA-256 of the embedder's file. Embeddings can be compared only if this is equal."""
        return self._core.embedder_hash

    @property
    def dim(self) -> int:
        """The number of values in an embedding."""
        return self._core.dim

    @property
    def pair_threshold(self) -> float:
        """The cosine above which two photos show one person. It is too low for searching a gallery."""
        return self._core.pair_threshold

    @property
    def crop_size(self) -> int:
        """The side of the embedder's square input, in pixels."""
        return self._core.crop_size

    def detect(self, picture: Source, *, min_confidence: float = _core.DEFAULT_MIN_CONFIDENCE) -> list[DetectedFace]:
        """Every face of 20 pixels or more, the largest first."""
        return self._core.detect(from_source(picture), min_confidence)

    def embed(
        self, picture: Source, *, landmarks: ArrayLike | None = None, boxes: ArrayLike | None = None
    ) -> NDArray[np.float32]:
        """A unit row for each face, from any detector. With neither argument, for each that detect() finds.

        `landmarks` has five (x, y) for each face, as in DetectedFace. `boxes` has (x, y, width, height), and the
        landmarks are then looked for within each.
        """
        if landmarks is not None and boxes is not None:
            raise TypeError("give landmarks or boxes, not both")
        pixels = from_source(picture)
        if boxes is not None:
            return self._core.embed_boxes(pixels, _rows(boxes, (4,), "boxes"))
        if landmarks is None:
            landmarks = [face.landmarks for face in self._core.detect(pixels, _core.DEFAULT_MIN_CONFIDENCE)]
        return self._core.embed_landmarks(pixels, _rows(landmarks, (5, 2), "landmarks"))

    def embed_aligned(self, crops: Iterable[Picture | ArrayLike]) -> NDArray[np.float32]:
        """A unit row for each square crop that is aligned as the embedder wants it. Other sizes are scaled."""
        if isinstance(crops, Picture) or (isinstance(crops, np.ndarray) and crops.shape[2:] in ((3,), (4,))):
            crops = [crops]
        return self._core.embed_aligned([for_core(crop, "each of crops") for crop in crops])

    def embed_photos(
        self,
        photos: Path | Iterable[Path],
        *,
        face: FaceChoice = "largest",
        threads: int | None = None,
        progress: Progress = None,
    ) -> NDArray[np.float32]:
        """A row for each file, on several cores. One that has no face or cannot be read gets zeros, and a warning."""
        central = bool(number_of(face, FaceChoice, "face"))
        return self._core.embed_photos(list_of(photos), central, threads or 0, progress, warn)

    def verify(self, a: Source, b: Source, *, threshold: float | None = None) -> Verification:
        """Compares the largest face of each, by default at the pair threshold. Raises ValueError if one has none."""
        return self._core.verify(from_source(a, "a"), from_source(b, "b"), threshold)

    def try_int8(self, photos: Iterable[Path]) -> Verdict:
        """If nobody has measured the embedder in int8, tries that on 20 faces, for all Models that are made later.

        Returns None if it was settled before, or the faces are too few.
        """
        return self._core.try_int8(list_of(photos))

    def __reduce__(self) -> tuple[Any, ...]:
        return from_recipe, self._recipe

    def __repr__(self) -> str:
        return f"<l1face.Models {self.name!r}>"


@functools.lru_cache(maxsize=2)
def from_recipe(embedder_hash: str, *recipe: Any) -> Models:
    """A worker that is sent the same models with each task loads them once."""
    models = Models.__new__(Models)
    models._load(*recipe)
    if models.embedder_hash != embedder_hash:
        raise ValueError(f"{os.uname().nodename} has another embedder for the pack {models.name}")
    return models


@names_wrong_types
def calibrate(
    folder: Path,
    models: Models | None = None,
    *,
    curves: Path | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Calibration:
    """Measures how alike different people are to the embedder, on photos of at least 100, a sub-folder each.

    The result is kept in the user's data folder, and sets the thresholds of Models that are made later. `curves` is
    where to draw the error curves, as SVG.
    """
    return given_or_default(models, Models)._core.calibrate(folder, curves, threads or 0, progress, warn)


def _rows(places: ArrayLike, shape: tuple[int, ...], what: str) -> NDArray[np.float32]:
    """Takes one face, any number, or none."""
    array = np.asarray(places, np.float32)
    if array.size and shape not in (array.shape, array.shape[1:]):
        raise ValueError(f"{what} must have the shape (n, {', '.join(map(str, shape))}), not {array.shape}")
    return array.reshape(-1, int(np.prod(shape)))
