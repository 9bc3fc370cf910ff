"""Finds the benchmarks' footage and labels, which belong to third parties and so lie beside the repository."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"


def exit_without(*parts: str) -> None:
    """Ends a benchmark that lacks its data. The status is 0, so that `./run bench` goes on to the next."""
    if missing := [part for part in parts if not (SHARED / part).exists()]:
        print(f"Skipped {Path(sys.argv[0]).name}: it needs {', '.join(missing)} in {SHARED}.", file=sys.stderr)
        sys.exit(0)
