"""Scans files on many machines, through Ray: pip install 'l1face[ray]'."""

import math
import os
import sys
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._archive import Archive
from ._gallery import Gallery
from ._messages import warn
from ._models import from_recipe
from ._options import Path, Preset, Progress, given_or_default, scan_settings
from ._results import Added, Frame
from ._scan import FILE_ERRORS, Settings, files_in, is_one_file
from ._wrong_types import names_wrong_types

__all__ = ["add", "scan"]

_FILES_A_CORE = 4  # Asked for ahead: enough that one long video leaves few cores idle.
_TASKS_A_CORE = 2  # One at work, and one on its way.
_PATIENCE = 0.2  # Seconds before a wait notices Ctrl-C.


@dataclass(frozen=True)
class _People:
    """A gallery as it travels: workers get no crops, and keep the rest in memory."""

    recipe: tuple[Any, ...]
    names: list[str]
    vectors: NDArray[np.float32]


@names_wrong_types
def add(
    archive: Archive,
    paths: Path | Iterable[Path],
    preset: Preset = "full",
    progress: Progress = None,
    *,
    retries: int = 3,
    refresh: bool = False,
    start: float = 0,
    end: float = math.inf,
    fps: float | None = None,
    min_face: float | None = None,
) -> Added:
    """Does what archive.add() does, with each photo and each stretch of a video on a core of Ray's.

    The cluster is chosen as for scan(), and has the same needs. It is sent nothing of the gallery. A stretch whose
    worker is lost is tried again `retries` times, and its file then counts as unreadable.
    """
    settings = scan_settings(preset, start, end, fps, min_face)
    recipe = archive.gallery.models._recipe
    ray = _connect()
    on_worker = ray.remote(num_cpus=1, max_retries=retries)(_answer_on_worker)

    def remote(task: bytes, is_stopped: Callable[[], bool]) -> bytes | str:
        answer = on_worker.remote(recipe, task)
        while not ray.wait([answer], timeout=_PATIENCE)[0]:
            if is_stopped():
                ray.cancel(answer)
                return "it was stopped"
        try:
            return bytes(ray.get(answer))
        except _losses(ray):
            return f"its worker was lost {retries + 1} times"

    return archive._add(paths, settings, refresh, _TASKS_A_CORE * _cores(ray), progress, remote)


@names_wrong_types
def scan(
    paths: Path | Iterable[Path], gallery: Gallery | None = None, *, retries: int = 3, **options: Any
) -> Iterator[Frame]:
    """Yields what l1face.scan() does, in the same order and with the same `options`, with each file on a core of Ray's.

    It uses the cluster that ray.init() has joined, or else starts one on this machine. Every machine needs l1face, the
    models, and the files under the same paths. A file whose worker is lost is tried again `retries` times, and then
    counts as unreadable.
    """
    gallery = given_or_default(gallery, Gallery)
    settings = Settings(**options)
    gallery.refresh()
    people = _People(gallery.models._recipe, *gallery.vectors())
    return _gather(_connect(), files_in(paths), people, settings, retries, strict=is_one_file(paths))


def _connect() -> Any:
    if "ray" not in sys.modules:
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        if "RAY_ADDRESS" not in os.environ:  # Despite its name, this keeps a new cluster on loopback on Linux too.
            os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    try:
        import ray
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError("l1face.distributed needs Ray: pip install 'l1face[ray]'", name="ray") from error
    if not ray.is_initialized():
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        ray.init(include_dashboard=False)
    return ray


def _cores(ray: Any) -> int:
    return max(int(ray.cluster_resources().get("CPU", 1)), 1)


def _losses(ray: Any) -> tuple[type[Exception], ...]:
    errors = ray.exceptions
    return errors.WorkerCrashedError, errors.OutOfMemoryError, errors.NodeDiedError, errors.ObjectLostError


def _gather(
    ray: Any, files: list[str], people: _People, settings: Settings, retries: int, strict: bool
) -> Iterator[Frame]:
    task = ray.remote(num_cpus=1, max_retries=retries)(_scan_on_worker)
    run, shared = uuid.uuid4(), [ray.put(people)]  # In a list, it is fetched only when a worker asks.
    calls = ((file, task.remote(os.path.abspath(file), file, run, shared, settings)) for file in files)
    pending = deque(islice(calls, _FILES_A_CORE * _cores(ray)))
    try:
        while pending:
            file, answer = pending[0]
            try:
                frames, problem = ray.get(answer)
            except _losses(ray):
                frames, problem = [], OSError(f"{file}: its worker was lost {retries + 1} times")
            pending.popleft()
            pending.extend(islice(calls, 1))
            yield from frames
            if strict and isinstance(problem, Exception):
                raise problem
            if problem:
                warn(str(problem))
    finally:
        for _, answer in pending if ray.is_initialized() else ():
            ray.cancel(answer)


def _answer_on_worker(recipe: tuple[Any, ...], task: bytes) -> bytes:
    return _core.scan_task(from_recipe(*recipe)._core, task)


_galleries: dict[uuid.UUID, tuple[Gallery, dict[str | None, str]]] = {}


def _gallery_of(run: uuid.UUID, shared: list[Any]) -> tuple[Gallery, dict[str | None, str]]:
    """A worker keeps its latest run's. People go by numbers in it, since an old gallery may have both Ada and ada."""
    if run not in _galleries:
        people: _People = sys.modules["ray"].get(shared[0])
        gallery = Gallery.in_memory(from_recipe(*people.recipe))
        numbers = {name: str(number) for number, name in enumerate(people.names)}
        gallery.add([numbers[name] for name in people.names], people.vectors)
        _galleries.clear()
        _galleries[run] = gallery, {number: name for name, number in numbers.items()}
    return _galleries[run]


def _scan_on_worker(
    file: str, source: str, run: uuid.UUID, shared: list[Any], settings: Settings
) -> tuple[list[Frame], Exception | str]:
    """Returns the frames, and the file's error or damage. A worker that lacks the models fails the whole run."""
    gallery, names = _gallery_of(run, shared)
    frames: list[Frame] = []
    damage: list[str] = []
    try:
        for frame in settings.frames(file, source, gallery, damage.append):
            frames.append(replace(frame, faces=tuple(replace(it, name=names.get(it.name)) for it in frame.faces)))
    except FILE_ERRORS as error:
        return frames, error
    return frames, "".join(damage)
