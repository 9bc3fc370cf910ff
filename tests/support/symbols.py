"""What built libraries define, by name and with C++'s parameters."""

import re
import subprocess
from pathlib import Path


def _symbols(*arguments: str | Path) -> list[tuple[str, str]]:
    listing = subprocess.check_output(["nm", "--defined-only", "--demangle", *arguments], text=True)
    return re.findall(r"^\w+ (\w) (.+)", re.sub(r"\[abi:\w+\]", "", listing), re.M)


def exported(shared_library: Path) -> set[str]:
    return {name for _, name in _symbols("--dynamic", shared_library)}


def functions_in(*archives: Path) -> set[str]:
    """Those of our namespace that are not inline."""
    return {name for kind, name in _symbols(*archives) if kind == "T" and name.startswith("l1face::")}


def libraries_of(file: Path) -> list[str]:
    """Every shared library that the loader brings in for it."""
    listing = subprocess.check_output(["ldd", file], text=True)
    return [line.split()[0] for line in listing.splitlines() if "=>" in line]
