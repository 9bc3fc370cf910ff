"""A minimal Debian in a folder, in which commands run as they would on a fresh machine."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from support.shell import ROOT

SUITES = {"12": "bookworm", "13": "trixie"}
BUNDLE = "/etc/ssl/certs/ca-certificates.crt"
# What lets this machine reach its package sources, and so must let the system inside it.
NETWORK_FILES = ("/etc/hosts", "/etc/resolv.conf", "/usr/local/share/ca-certificates")


@dataclass
class MinimalSystem:
    root: Path
    env: dict[str, str] = field(
        default_factory=lambda: {"PATH": "/usr/sbin:/usr/bin", "HOME": "/root", "PIP_CERT": BUNDLE}
    )

    @classmethod
    def install(cls, release: str, root: Path) -> "MinimalSystem":
        if os.geteuid() != 0:
            pytest.skip("needs root, for debootstrap")
        subprocess.run(["debootstrap", "--variant=minbase", SUITES[release], root], check=True, capture_output=True)
        subprocess.run(["cp", "--recursive", "--dereference", "--parents", *NETWORK_FILES, root], check=True)
        return cls(root)

    def path(self, inside: str) -> Path:
        return self.root / inside.lstrip("/")

    def add_source(self, folder: str) -> None:
        """Copies the files that a clone would have, as they are now."""
        listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
        for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
            if (ROOT / name).is_file():
                (self.path(folder) / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / name, self.path(folder) / name)

    def command(self, words: Sequence[str], options: Sequence[str | Path] = ()) -> list[str | Path]:
        """`options` are bubblewrap's. Nothing that the command mounts or starts outlasts it."""
        settings = [word for pair in self.env.items() for word in ("--setenv", *pair)]
        kernel = [
            "--dev",
            "/dev",
            "--perms",
            "1777",
            "--tmpfs",
            "/dev/shm",
            "--proc",
            "/proc",
            "--ro-bind",
            "/sys",
            "/sys",
        ]
        apart = ["--unshare-pid", "--die-with-parent", "--clearenv", "--chdir", "/"]
        return ["bwrap", "--bind", self.root, "/", *kernel, *apart, *settings, *options, *words]

    def run(self, script: str) -> None:
        subprocess.run(self.command(["sh", "-c", script]), stdin=subprocess.DEVNULL, check=True)
