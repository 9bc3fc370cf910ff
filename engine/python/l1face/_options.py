"""Checks what callers choose, and hands it to the engine."""

import os
from collections.abc import Callable, Iterable
from typing import Any, Literal, TypeAlias, TypeVar, get_args

from . import _core

Path: TypeAlias = str | os.PathLike[str]
Progress: TypeAlias = Callable[[float], object] | None
Mode: TypeAlias = Literal["exact", "fast"]
Preset: TypeAlias = Literal["full", "fast"]
T = TypeVar("T")

DEFAULT_FALSE_ALARM = _core.DEFAULT_FALSE_ALARM


def given_or_default(value: T | None, kind: type[T]) -> T:
    if value is None:
        return kind()
    if not isinstance(value, kind):
        raise TypeError(f"expected l1face.{kind.__name__}(...), not {type(value).__name__}")
    return value


def number_of(choice: str, choices: Any, what: str) -> int:
    """The place of `choice` in a Literal type."""
    if choice not in get_args(choices):
        raise ValueError(f"{what} must be one of {', '.join(map(repr, get_args(choices)))}, not {choice!r}")
    return get_args(choices).index(choice)


def naming(false_alarm: float, threshold: float | None, mode: Mode) -> _core.Naming:
    return _core.Naming(false_alarm, threshold, bool(number_of(mode, Mode, "mode")))


def scan_settings(
    preset: Preset, start: float, end: float, fps: float | None, min_face: float | None, for_hiding: bool = False
) -> _core.ScanSettings:
    if not 0 <= start < end:
        raise ValueError("start must be at least 0, and end must come after it")
    if fps is not None and not fps > 0:
        raise ValueError("fps must be above 0")
    return _core.ScanSettings(bool(number_of(preset, Preset, "preset")), start, end, fps or 0, min_face, for_hiding)


def list_of(paths: Path | Iterable[Path]) -> list[Path]:
    """One path, or several."""
    listed: list[Any] = [paths] if isinstance(paths, str | bytes | bytearray | os.PathLike) else list(paths)
    if any(isinstance(path, bytes | bytearray) and is_content(path) for path in listed):
        raise TypeError("expected a path, not a file's bytes; Models.detect() and Recognizer.identify() take a photo's")
    return listed


def is_content(data: bytes | bytearray | memoryview) -> bool:
    """Whether these bytes cannot be a path."""
    longest_path = 4096
    return len(data) > longest_path or b"\0" in bytes(data)
