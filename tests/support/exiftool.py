"""Writes and reads metadata as another program would."""

import shutil
import subprocess
from pathlib import Path

import pytest


def exiftool(*arguments: object) -> str:
    program = shutil.which("exiftool") or pytest.skip("needs exiftool: ./run test installs it")
    return subprocess.check_output([program, "-q", "-n", *map(str, arguments)], text=True)


def tag_faces(sidecar: Path | str, size: tuple[int, int], boxes: dict[str, tuple[int, int, int, int]]) -> None:
    """Each box is in pixels: its left, top, width and height."""
    across, down = size
    areas = (
        f"{{Area={{X={(x + w / 2) / across},Y={(y + h / 2) / down},W={w / across},H={h / down},Unit=normalized}},"
        f"Name={name},Type=Face}}"
        for name, (x, y, w, h) in boxes.items()
    )
    info = f"{{AppliedToDimensions={{W={across},H={down},Unit=pixel}},RegionList=[{','.join(areas)}]}}"
    exiftool("-overwrite_original", f"-XMP-mwg-rs:RegionInfo={info}", sidecar)
