"""An X server of our own, with a keyboard and a mouse to work it."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass(frozen=True)
class Display:
    name: str

    @property
    def env(self) -> dict[str, str]:
        return {"DISPLAY": self.name, "LIBGL_ALWAYS_SOFTWARE": "1", "LC_ALL": "C.UTF-8"}

    def xdotool(self, *arguments: object) -> str:
        command = ["xdotool", *map(str, arguments)]
        return subprocess.check_output(command, env=os.environ | self.env, encoding="utf-8", timeout=120)


@contextmanager
def virtual_display(width: int, height: int, *options: str) -> Iterator[Display]:
    """Takes further options for Xvfb."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{width}x{height}x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen([*command, *options], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            number = server.stdout.readline().strip() if server.stdout else ""
            if not number:
                raise RuntimeError("Xvfb did not start")
            yield Display(f":{number}")
        finally:
            server.terminate()
