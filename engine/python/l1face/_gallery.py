"""The people to recognise."""

import os
from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._messages import warn
from ._models import Models, Verdict
from ._options import DEFAULT_FALSE_ALARM, Mode, Path, Progress, given_or_default, list_of, naming
from ._pictures import Source, for_core
from ._results import Doubts, Enrolled, Enrolment, Forgetting, Matches, Store, Template, Verification
from ._wrong_types import names_wrong_types


def _path_or_default(file: Path | None) -> Path:
    return _core.GalleryFile.default_file() if file is None else os.path.expanduser(file)


def _tell_of_problems(stores: Iterable[Store]) -> None:
    for store in stores:
        if store.problem:
            warn(str(store.problem))


@names_wrong_types
class GalleryFile:
    """The upkeep of a gallery, which needs no models and takes any pack's. A Gallery can do all of this too.

    The default is the l1face program's gallery. Each change is whole and on the disk when its call returns. Any thread
    may call any method at any time.
    """

    _core: _core.GalleryFile

    def __init__(self, file: Path | None = None) -> None:
        self._core = _core.GalleryFile(_path_or_default(file))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._core.file(),)

    @property
    def pack(self) -> str | None:
        """The pack that made its templates, or None while there is no file."""
        return self._core.pack() or None

    def people(self) -> dict[str, int]:
        """Everyone's name, in order, with their number of templates."""
        return self._core.people()

    def templates(self, name: str) -> list[Template]:
        """A person's faces, the oldest first."""
        return self._core.templates(name)

    def rename(self, name: str, new_name: str) -> None:
        """Raises ValueError if `new_name` is someone else's."""
        self._core.rename(name, new_name)

    def merge(self, name: str, into: str) -> None:
        """Gives the templates of `name` to `into`, and removes `name`."""
        self._core.merge(name, into)

    def forget(self, name: str, *, threshold: float | None = None, progress: Progress = None) -> Forgetting:
        """Erases a person here, and their faces from every index and history that the gallery has been used with.

        `threshold` is the cosine from which a face is theirs. A store that is out of reach is a warning, and catches up
        when it is next opened with the gallery.
        """
        forgetting = self._core.forget(name, threshold, False, progress)
        _tell_of_problems(forgetting.stores)
        return forgetting

    def count_to_forget(self, name: str, *, threshold: float | None = None, progress: Progress = None) -> Forgetting:
        """What forget() would erase."""
        return self._core.forget(name, threshold, True, progress)

    def remove_template(self, id: int) -> str:
        """Erases one face, and returns whose it was. They stay, even if it was their last."""
        return self._core.remove_template(id)

    def check(self, *, progress: Progress = None) -> list[str]:
        """Reads the whole file, and raises ValueError if it is damaged. Returns the owner of each broken crop."""
        return self._core.check(progress)

    def compact(self) -> None:
        """Writes the file afresh, without free space or traces of deleted rows."""
        self._core.compact()

    def export_to(self, file: Path, *, names: Path | None = None, progress: Progress = None) -> int:
        """Writes everyone to a new file, and returns the number of templates. With `names`, as .npy and a list."""
        return self._core.export_to(file, names, progress)

    def back_up(self, folder: Path, *, progress: Progress = None) -> list[Store]:
        """Copies the gallery, its indexes and histories, and its calibration into a new folder."""
        stores = self._core.back_up(os.path.expanduser(folder), progress)
        _tell_of_problems(stores)
        return stores

    def import_from(self, file: Path, *, progress: Progress = None) -> int:
        """Adds everyone in an export of the same embedder: all or none. Returns how many templates were new."""
        return self._core.import_from(file, progress)


@names_wrong_types
class Gallery(GalleryFile):
    """The people to recognise, in the same file that the l1face program uses, and by default in its very gallery.

    A file that does not exist is created with the first enrolment. Each change is whole and on the disk when its call
    returns, and every process's recognizers then see it. Any thread may call any method at any time, and so may a
    forked child. It is pickled as its file's path and its models.
    """

    _core: _core.Gallery

    def __init__(self, file: Path | None = None, models: Models | None = None) -> None:
        self.models = given_or_default(models, Models)
        self._core = _core.Gallery(_path_or_default(file), self.models._core)

    def __reduce__(self) -> tuple[Any, ...]:
        if not self._core.file():
            raise TypeError("a Gallery is pickled by its file, and this one is in memory; pickle its vectors()")
        return type(self), (self._core.file(), self.models)

    @classmethod
    def in_memory(cls, models: Models | None = None) -> Self:
        """A gallery that never touches the disk."""
        gallery = cls.__new__(cls)
        gallery.models = given_or_default(models, Models)
        gallery._core = _core.Gallery.in_memory(gallery.models._core)
        return gallery

    def enroll(self, name: str, source: Source, *, keep_crops: bool = True) -> Enrolled:
        """Enrols the subject of a picture, or of a photo's or video's path.

        Returns the number of new templates, which is 0 for a picture that they had, with their ids and doubts.

        Raises ValueError, with the reason, if there is no face, a poor one, or several and no plain subject. A crop is
        a small picture of the face, kept so that another model can embed it again.
        """
        if isinstance(source, str | os.PathLike):
            return Enrolled._of(self._core.enroll_file(name, source, keep_crops, warn))
        return Enrolled._of(self._core.enroll_picture(name, for_core(source, "source"), keep_crops, warn))

    def enroll_folder(
        self,
        folder: Path,
        *,
        from_tags: bool = False,
        keep_crops: bool = True,
        threads: int | None = None,
        progress: Progress = None,
    ) -> list[Enrolment]:
        """A sub-folder is a person, and so is the stem of a photo outside them. A bad file is only a warning.

        With `from_tags`, the names come from the photos' XMP face regions.
        """
        results = self._core.enroll_folder(folder, from_tags, keep_crops, threads or 0, progress, warn)
        for failure in (failure for result in results for failure in result.failures):
            warn(str(failure))
        return results

    def add(self, names: str | Sequence[str], vectors: ArrayLike) -> int:
        """Adds rows that this embedder made, under one name or a name each: all or none. Returns how many were new."""
        if isinstance(names, str):
            names = [names] * (np.size(vectors) // self.models.dim)
        return self._core.add(list(names), vectors)

    def import_vectors(self, file: Path, names: Path, *, progress: Progress = None) -> int:
        """The same from a .npy file, and a text file with a name on each line."""
        return self._core.import_vectors(file, names, progress, warn)

    def vectors(self) -> tuple[list[str], NDArray[np.float32]]:
        """Every template as a row, and a name for each. add() takes them back."""
        return self._core.vectors()

    def search(
        self,
        vectors: ArrayLike,
        k: int = 1,
        *,
        false_alarm: float = DEFAULT_FALSE_ALARM,
        threshold: float | None = None,
        mode: Mode = "exact",
    ) -> Matches:
        """The `k` nearest people to each row of `vectors`, best first."""
        if k < 1:
            raise ValueError("k must be at least 1")
        return self._core.search(vectors, k, naming(false_alarm, threshold, mode))

    def verify(
        self, name: str, picture: Source, *, false_alarm: float = DEFAULT_FALSE_ALARM, threshold: float | None = None
    ) -> Verification:
        """Whether the largest face is this person's: whether it would get their name if nobody else were enrolled.

        The score is the cosine to their nearest template. Raises KeyError for a name that is not enrolled, and
        ValueError if the picture or the person has no face. The options are Recognizer's.
        """
        options = naming(false_alarm, threshold, "exact")
        if isinstance(picture, str | os.PathLike):
            return self._core.verify_file(name, os.path.expanduser(picture), options)
        return self._core.verify_picture(name, for_core(picture), options)

    def threshold(self, false_alarm: float = DEFAULT_FALSE_ALARM) -> float:
        """The cosine that an ordinary, clear face needs for a name from this gallery."""
        return self._core.threshold(false_alarm)

    def find_doubts(self, *, progress: Progress = None) -> Doubts:
        """People who match each other, and templates that match none of their person's others."""
        return self._core.find_doubts(progress)

    def try_int8(self, photos: Iterable[Path] = ()) -> Verdict:
        """As Models.try_int8(), which then falls back on the gallery's crops."""
        return self._core.try_int8(list_of(photos))

    def refresh(self) -> None:
        """Takes in what other programs have changed in the file, as recognizers and searches do by themselves."""
        self._core.refresh()


@names_wrong_types
def migrate(
    file: Path | None,
    models: Models,
    *,
    drop_cropless: bool = False,
    indexes: Path | Iterable[Path] = (),
    histories: Path | Iterable[Path] = (),
    threads: int | None = None,
    progress: Progress = None,
) -> int:
    """Moves a gallery and its stores to `models`, by embedding their crops again. Returns the number of templates.

    Each file changes in one step. Templates without a crop make it fail, unless `drop_cropless` deletes them. `indexes`
    and `histories` are further ones to take along. One that is out of reach is a warning, and follows at its next use.
    """
    core = given_or_default(models, Models)._core
    return _core.migrate(
        _path_or_default(file), core, drop_cropless, threads or 0, list_of(indexes), list_of(histories), progress, warn
    )
