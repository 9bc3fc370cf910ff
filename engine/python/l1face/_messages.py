"""Hands the engine's warnings to Python's."""

import warnings


class InputWarning(UserWarning):
    """A file was damaged or passed over, a new face matches someone else, or a model runs another way than usual."""


def warn(message: str) -> None:
    warnings.warn(message, InputWarning, stacklevel=3)
