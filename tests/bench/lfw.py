"""Prints a pack's pair accuracy on LFW, through `l1face embed --face center`.

Each fold is judged at the threshold that is best on the other folds. Further options go to l1face:

    python tests/bench/lfw.py LFW_DIR --models build/test-models
"""

import argparse
import os
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from galleries import People
from numpy.typing import NDArray
from shared_data import ROOT, SHARED

BINARY = os.environ.get("L1FACE_BIN", ROOT / "build/bin/l1face")


def read_pairs(folder: Path) -> tuple[int, list[tuple[Path, Path]]]:
    """The number of folds, and their pairs one fold after another."""

    def photo(name: str, number: str) -> Path:
        return folder / name / f"{name}_{int(number):04}.jpg"

    header, *rows = (line.split() for line in (folder / "pairs.txt").read_text().splitlines() if line.strip())
    return int(header[0]), [(photo(*row[:2]), photo(row[0] if len(row) == 3 else row[2], row[-1])) for row in rows]


def embed(folder: Path, options: list[str]) -> dict[Path, NDArray[np.float32]]:
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "lfw.npy")
        listing = subprocess.check_output(
            [BINARY, "embed", folder, "--face", "center", "--out", out, *options], text=True
        )
        return dict(zip(map(Path, listing.splitlines()), np.load(out), strict=True))


@cache
def people(name: str = "SFace", pack: str = "sface") -> People:
    options = ["--pack", pack, "--models", str(ROOT / "build/test-models"), "--precision", "int8"]
    return People.from_photos(name, embed(SHARED / "data/lfw", options))


def best_threshold(cosines: NDArray[np.float32], same: NDArray[np.bool_]) -> float:
    ordered = np.sort(cosines)
    candidates = (ordered[1:] + ordered[:-1]) / 2
    return float(candidates[((cosines >= candidates[:, None]) == same).sum(axis=1).argmax()])


def pair_accuracy(folder: Path, vectors: dict[Path, NDArray[np.float32]]) -> tuple[float, float]:
    """The share of pairs that are judged rightly, and the folds' mean threshold."""
    folds, pairs = read_pairs(folder)
    cosines = np.array([vectors[a] @ vectors[b] for a, b in pairs])
    same = np.array([a.parent == b.parent for a, b in pairs])
    fold_of = np.arange(len(pairs)) * folds // len(pairs)
    thresholds = np.array([best_threshold(cosines[fold_of != fold], same[fold_of != fold]) for fold in range(folds)])
    return float(np.mean((cosines >= thresholds[fold_of]) == same)), float(thresholds.mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds pairs.txt and a folder for each person")
    arguments, options = parser.parse_known_args()

    vectors = embed(arguments.folder, options)
    accuracy, threshold = pair_accuracy(arguments.folder, vectors)
    faceless = sum(not vector.any() for vector in vectors.values())
    print(f"{accuracy:.2%} of the pairs, at a threshold near {threshold:.3f}")
    print(f"No face was found in {faceless} of {len(vectors)} photos.")


if __name__ == "__main__":
    main()
