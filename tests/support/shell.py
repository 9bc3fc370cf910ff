"""Runs shell commands as a user would type them, and copies the source for them to work on."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
WERROR = f"-DL1FACE_WERROR={os.environ.get('L1FACE_WERROR', 'OFF')}"  # As in build/, so that ccache has the objects.


@dataclass
class Shell:
    folder: Path
    env: dict[str, str]

    def __call__(self, script: str, status: int = 0) -> str:
        """Returns standard output and error together, having checked the exit status."""
        result = subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", script],
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            timeout=1200,
        )
        assert result.returncode == status, f"{script}\n{result.stdout}"
        return result.stdout


def loopback_only() -> list[str]:
    """Words to put before a command, so that it has a network of its own. Skips the test where that is forbidden.

    Ray asks the clouds' metadata addresses where it runs, even with its statistics off.
    """
    as_root = ["--map-root-user"] if os.geteuid() else []
    words = ["unshare", *as_root, "--net", "sh", "-c", '/sbin/ip link set lo up && exec "$@"', "sh"]
    if subprocess.run([*words, "true"], capture_output=True).returncode:
        pytest.skip("needs permission to make a network namespace, which keeps Ray on loopback")
    return words


def copy_source(folder: Path) -> Path:
    """Returns the copy, which has neither builds nor history."""
    return Path(
        shutil.copytree(ROOT, folder / "l1face", ignore=shutil.ignore_patterns("build", "build-*", ".git", ".*cache"))
    )


def hide_system_libraries(shell: Shell) -> None:
    """From now on, CMake finds nothing but xsimd and what CMAKE_PREFIX_PATH holds."""
    (root := shell.folder / "bare/usr/include").mkdir(parents=True)
    (root / "xsimd").symlink_to("/usr/include/xsimd")
    modes = "".join(f"set(CMAKE_FIND_ROOT_PATH_MODE_{kind} ONLY)\n" for kind in ("INCLUDE", "LIBRARY", "PACKAGE"))
    toolchain = shell.folder / "bare.cmake"
    toolchain.write_text(f"set(CMAKE_FIND_ROOT_PATH {root.parents[1]} $ENV{{CMAKE_PREFIX_PATH}})\n{modes}")
    shell.env |= {"CMAKE_TOOLCHAIN_FILE": str(toolchain), "PKG_CONFIG_LIBDIR": str(root)}
