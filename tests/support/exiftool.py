"""Writes and reads metadata as another program would."""

import shutil
import subprocess

import pytest


def exiftool(*arguments: object) -> str:
    program = shutil.which("exiftool") or pytest.skip("needs exiftool: ./run test installs it")
    return subprocess.check_output([program, "-q", "-n", *map(str, arguments)], text=True)
