"""The models, and the people to recognise."""

import os
from collections.abc import Sequence
from typing import Literal, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._messages import warn
from ._pictures import Path, Picture, for_core, number_of

Precision: TypeAlias = Literal["auto", "fp32", "int8"]
T = TypeVar("T")


def given_or_default(value: T | None, kind: type[T]) -> T:
    if value is None:
        return kind()
    if not isinstance(value, kind):
        raise TypeError(f"expected l1face.{kind.__name__}(...), not {value!r}")
    return value


class Models:
    """A pack's detector and embedder, which any number of galleries and threads may share.

    `pack` is "sface", "dlib" or a pack file; the default is $L1FACE_PACK, or else "sface". Its files are looked for
    beside it, in `folder` or $L1FACE_MODELS, and in the user's cache. Nothing is fetched unless `download` is set:
    FileNotFoundError then lists what is missing.
    """

    def __init__(
        self,
        pack: Path | None = None,
        folder: Path | None = None,
        *,
        download: bool = False,
        precision: Precision = "auto",
    ) -> None:
        int8 = (None, False, True)[number_of(precision, Precision, "precision")]
        pack = os.path.expanduser(pack or os.environ.get("L1FACE_PACK") or "")
        folder = os.path.expanduser(folder or os.environ.get("L1FACE_MODELS") or "")
        self._core = _core.Models(os.fsencode(pack), folder, download, int8, warn)
        pack = os.path.abspath(pack) if os.path.isfile(pack) else pack or self.name
        self._recipe = (pack, folder and os.path.abspath(folder), download, precision)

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

    def __repr__(self) -> str:
        return f"<l1face.Models {self.name!r}>"


class Gallery:
    """The people to recognise, in the same file that the l1face program uses, and by default in its very gallery.

    A file that does not exist is created with the first enrolment. Each change is whole and on the disk when its call
    returns, and recognizers see it from their next frame on. Any thread may call any method at any time.
    """

    def __init__(self, file: Path | None = None, models: Models | None = None) -> None:
        self.models = given_or_default(models, Models)
        path = _core.Gallery.default_file() if file is None else os.path.expanduser(file)
        self._core = _core.Gallery(path, self.models._core)

    @classmethod
    def in_memory(cls, models: Models | None = None) -> Self:
        """A gallery that never touches the disk."""
        gallery = cls.__new__(cls)
        gallery.models = given_or_default(models, Models)
        gallery._core = _core.Gallery.in_memory(gallery.models._core)
        return gallery

    def enroll(self, name: str, source: Path | Picture | ArrayLike, *, keep_crops: bool = True) -> int:
        """Enrols the subject of a picture, a photo's file or a video's, and returns the number of new templates.

        Raises ValueError, with the reason, if there is no face, a poor one, or several and no plain subject. A crop is
        a small picture of the face, kept so that another model can embed it again.
        """
        if isinstance(source, str | os.PathLike):
            return self._core.enroll_file(name, source, keep_crops, warn)
        return self._core.enroll_picture(name, for_core(source), keep_crops, warn)

    def add(self, names: str | Sequence[str], vectors: ArrayLike) -> int:
        """Adds rows that this embedder made, under one name or a name each: all or none. Returns how many were new."""
        if isinstance(names, str):
            names = [names] * (np.size(vectors) // self.models.dim)
        return self._core.add(list(names), vectors)

    def rename(self, name: str, new_name: str) -> None:
        """Raises ValueError if `new_name` is someone else's."""
        self._core.rename(name, new_name)

    def merge(self, name: str, into: str) -> None:
        """Gives the templates of `name` to `into`, and removes `name`."""
        self._core.merge(name, into)

    def forget(self, name: str) -> None:
        """Removes a person, and leaves none of their bytes in the file."""
        self._core.forget(name)

    def people(self) -> dict[str, int]:
        """Everyone's name, in order, with their number of templates."""
        return self._core.people()

    def vectors(self) -> tuple[list[str], NDArray[np.float32]]:
        """Every template as a row, and a name for each. add() takes them back."""
        return self._core.vectors()

    def threshold(self, false_alarm: float = 0.01) -> float:
        """The cosine at which the share `false_alarm` of strangers gets a name from this gallery."""
        return self._core.threshold(false_alarm)

    def refresh(self) -> None:
        """Shows running recognizers what other programs have changed in the file."""
        self._core.refresh()
