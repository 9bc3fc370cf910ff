"""Measures what int8 loses against fp32, on LFW and WIDER FACE, and prints Markdown."""

import json
import subprocess
from collections import defaultdict
from pathlib import Path

import lfw
import numpy as np
from numpy.typing import NDArray
from shared_data import ROOT, SHARED, exit_without
from tables import print_table

MODELS = ["--models", str(ROOT / "build/test-models")]
STRONG_PACK = str(SHARED / "data/models/w600k-scrfd.json")
PACKS = {"MobileFaceNet": str(SHARED / "data/models/mobilefacenet.json"), "w600k_mbf": STRONG_PACK, "dlib": "dlib"}
DETECTORS = {"YuNet": "dlib", "SCRFD-500M": STRONG_PACK}
PRECISIONS = ("fp32", "int8")
ENROLLED, GALLERIES = 1000, 20

Vectors = dict[Path, NDArray[np.float32]]


def people_found(vectors: Vectors) -> float:
    """The share of enrolled people's other photos that are named rightly where 1% of strangers' get a name."""
    photos = sorted(vectors)
    rows = np.array([vectors[photo] for photo in photos])
    _, first, owner = np.unique([photo.parent.name for photo in photos], return_index=True, return_inverse=True)
    shares = []
    for seed in range(GALLERIES):
        people = np.random.default_rng(seed).permutation(len(first))[:ENROLLED]
        cosines = rows @ rows[first[people]].T
        best, nearest, enrolled = cosines.max(axis=1), people[cosines.argmax(axis=1)], np.isin(owner, people)
        named_rightly = (best > np.quantile(best[~enrolled], 0.99)) & (nearest == owner)
        shares.append(named_rightly[enrolled & (first[owner] != np.arange(len(rows)))].mean())
    return float(np.mean(shares))


def read_labels(folder: Path) -> dict[str, NDArray[np.float64]]:
    """Rows of x, y, width, height, and whether the face counts as easy, medium and hard."""
    lines, labels = iter((folder / "boxes.txt").read_text().splitlines()), {}
    for name in lines:
        labels[name] = np.array([next(lines).split() for _ in range(int(next(lines)))], float).reshape(-1, 7)
    return labels


def overlaps(box: list[float], others: NDArray[np.float64]) -> NDArray[np.float64]:
    corner, size = np.array(box[:2]), np.array(box[2:])
    sides = np.minimum(corner + size, others[:, :2] + others[:, 2:4]) - np.maximum(corner, others[:, :2])
    shared = sides.clip(0).prod(axis=1)
    return np.asarray(shared / (size.prod() + others[:, 2:4].prod(axis=1) - shared))


def average_precisions(pack: str, precision: str) -> list[float]:
    """At an overlap of 0.5. A detection of a face outside a subset counts neither way."""
    folder = SHARED / "data/wider"
    labels = read_labels(folder)
    command = [str(lfw.BINARY), "detect", *labels, "--min-score", "0.05", "--precision", precision]
    output = subprocess.check_output([*command, "--pack", pack, *MODELS], cwd=folder, text=True)
    outcomes = defaultdict(list)
    for photo in map(json.loads, output.splitlines()):
        faces, taken = labels[photo["source"]], set()
        for found in photo["faces"]:
            shares = overlaps(found["box"], faces)
            face = int(shares.argmax()) if shares.max() >= 0.5 else None
            for subset in range(3):
                if face is None or faces[face, 4 + subset]:
                    outcomes[subset].append((found["score"], face is not None and face not in taken))
            taken.add(face)
    results = []
    for subset in range(3):
        hits = np.array([hit for _, hit in sorted(outcomes[subset], key=lambda outcome: -outcome[0])])
        envelope = np.maximum.accumulate((hits.cumsum() / np.arange(1, len(hits) + 1))[::-1])[::-1]
        results.append(float(envelope[hits].sum() / sum(faces[:, 4 + subset].sum() for faces in labels.values())))
    return results


def lfw_row(name: str, precision: str) -> list[str]:
    folder = SHARED / "data/lfw"
    vectors = lfw.embed(folder, ["--pack", PACKS[name], *MODELS, "--precision", precision])
    return [name, precision, f"{lfw.pair_accuracy(folder, vectors)[0]:.2%}", f"{people_found(vectors):.1%}"]


def main() -> None:
    exit_without("data/lfw", "data/wider", "data/models")
    rows = (
        [name, precision, *(f"{value:.4f}" for value in average_precisions(pack, precision))]
        for name, pack in DETECTORS.items()
        for precision in PRECISIONS
    )
    print_table("Average precision on WIDER FACE", ["Detector", "Precision", "Easy", "Medium", "Hard"], rows)
    header = ["Pack", "Precision", "Pairs", f"Found at 1% false alarms among {ENROLLED:,}"]
    print_table("LFW", header, (lfw_row(name, precision) for name in PACKS for precision in PRECISIONS))


if __name__ == "__main__":
    main()
