"""Makes test media with FFmpeg."""

import subprocess
from pathlib import Path


def ffmpeg(*arguments: object, cwd: Path | None = None) -> None:
    subprocess.run(["ffmpeg", "-nostdin", "-v", "error", *map(str, arguments)], cwd=cwd, check=True)


def ffmpeg_in(folder: Path, arguments: str) -> None:
    """For arguments without spaces, which read better as one line."""
    ffmpeg(*arguments.split(), cwd=folder)
