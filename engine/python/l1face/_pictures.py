"""NumPy arrays as pictures."""

import io
import os
from dataclasses import KW_ONLY, dataclass
from typing import Any, BinaryIO, Literal, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._options import Path, is_content, number_of
from ._wrong_types import names_wrong_types

# Both are in the order of the engine's enums.
Format: TypeAlias = Literal["bgr", "rgb", "rgba", "grey", "nv12", "i420", "bgra"]
Matrix: TypeAlias = Literal["bt601", "bt709", "bt2020"]

_CHANNELS = {"bgr": (3,), "rgb": (3,), "rgba": (4,), "bgra": (4,)}


@dataclass(frozen=True)
class Picture:
    """Says what an array of uint8 holds, as in Picture(frame, "bgr") for OpenCV's.

    An array by itself counts as grey, RGB or RGBA, by its shape. "nv12" and "i420" take height * 3 / 2 rows, as FFmpeg
    and OpenCV lay them out, with their `matrix` and `full_range`. Pixels are read in place if each row is contiguous.
    """

    pixels: ArrayLike
    format: Format
    _: KW_ONLY
    matrix: Matrix = "bt601"
    full_range: bool = False


# What stands for a picture where a photo's file may too.
Source: TypeAlias = Picture | ArrayLike | Path | bytes | BinaryIO


@names_wrong_types
def read_photo(file: Path | bytes | BinaryIO) -> NDArray[np.uint8]:
    """Returns a photo upright, as RGB: JPEG, PNG, HEIC, AVIF, WebP, TIFF, BMP or PNM, by path, as bytes or opened."""
    is_bytes = isinstance(file, bytes | bytearray | memoryview) and is_content(file)
    bgr = _decode(file, "file") if is_bytes or _is_open_file(file) else _core.load_photo(cast(Path, file))
    return np.ascontiguousarray(bgr[..., ::-1])


def _is_open_file(source: object) -> bool:
    return hasattr(source, "read") and not hasattr(source, "__array__")


def _decode(source: Any, argument: str) -> NDArray[np.uint8]:
    """An open file is read from where it stands to its end, and stays open."""
    if not _is_open_file(source):
        return _core.decode_photo(bytes(source))
    if isinstance(source, io.TextIOBase) or not isinstance(content := source.read(), bytes | bytearray):
        raise TypeError(f"{argument} must be a file whose read() returns bytes; open it with 'rb'")
    name = getattr(source, "name", None)
    prefix = f"{name}: " if isinstance(name, str) else ""
    if not content:
        raise ValueError(f"{prefix}the file is empty, or has been read to its end; seek(0) rewinds it")
    try:
        return _core.decode_photo(bytes(content))
    except ValueError as error:
        error.args = (f"{prefix}{error}",)
        vars(error)["file"] = name if prefix else None
        raise


def from_source(source: Source, argument: str = "picture") -> tuple[Any, ...]:
    """As for_core(), and also reads a photo from its path."""
    if isinstance(source, str | os.PathLike):
        return for_core(Picture(_core.load_photo(os.path.expanduser(source)), "bgr"))
    return for_core(source, argument)


def for_core(picture: Picture | ArrayLike | bytes | BinaryIO, argument: str = "picture") -> tuple[Any, ...]:
    """Checks a picture or decodes a photo, and returns its format, width, height, matrix, range and planes."""
    is_bytes = isinstance(picture, bytes | bytearray) or (isinstance(picture, memoryview) and picture.ndim == 1)
    if is_bytes or _is_open_file(picture):
        picture = Picture(_decode(picture, argument), "bgr")
    source: Any = picture.pixels if isinstance(picture, Picture) else picture
    if source is None or isinstance(source, str | os.PathLike):
        raise TypeError(f"{argument} must be an array, not {type(source).__name__}; l1face.read_photo() reads a file")
    if getattr(source, "mode", "RGB") in ("1", "CMYK", "HSV", "LA", "LAB", "P", "PA", "YCbCr"):  # Pillow's.
        source = source.convert("RGB")
    pixels = np.asarray(source)
    if pixels.dtype != np.uint8:
        raise TypeError(f"{argument} must be an array of uint8, not of {pixels.dtype}")
    if not isinstance(picture, Picture):
        picture = Picture(pixels, "grey" if pixels.ndim < 3 else "rgba" if pixels.shape[2] == 4 else "rgb")
    format_number = number_of(picture.format, Format, "the format")
    channels = _CHANNELS.get(picture.format, ())
    if pixels.ndim < 2 or pixels.shape[2:] != channels or pixels.size == 0:
        shape = ", ".join(map(str, ("height", "width", *channels)))
        raise ValueError(f"a picture in {picture.format} must have the shape ({shape}), not {pixels.shape}")
    if not pixels[0].flags.c_contiguous or len(pixels) == 1 or abs(pixels.strides[0]) < pixels[0].size:
        pixels = pixels.copy()
    planes = _yuv_planes(pixels, picture.format) if picture.format in ("nv12", "i420") else (pixels,)
    height, width = planes[0].shape[:2]
    return format_number, width, height, number_of(picture.matrix, Matrix, "matrix"), bool(picture.full_range), planes


def _yuv_planes(pixels: NDArray[np.uint8], layout: Format) -> tuple[NDArray[np.uint8], ...]:
    rows, width = pixels.shape
    if rows % 3 or width % 2:
        raise ValueError(f"a picture in {layout} needs an even width and height * 3 / 2 rows, not {pixels.shape}")
    luma, chroma = np.split(pixels, [rows * 2 // 3])
    return (luma, chroma) if layout == "nv12" else (luma, *np.ascontiguousarray(chroma).reshape(2, -1, width // 2))
