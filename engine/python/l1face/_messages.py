"""Hands the engine's warnings to Python's."""

import inspect
import warnings


class InputWarning(UserWarning):
    """A file was damaged or passed over, a new face matches someone else, or a model runs another way than usual."""


def warn(message: str) -> None:
    """The warning points at the caller's line that has led into the package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, InputWarning, stacklevel=level)
