"""Measures what int8 loses against fp32 on LFW and WIDER FACE, and how instruction sets differ. Prints Markdown."""

import argparse
import json
import os
import re
import subprocess
from collections import defaultdict
from pathlib import Path
from unittest.mock import patch

import lfw
import numpy as np
from judging import names_among_many
from numpy.typing import NDArray
from shared_data import ROOT, SHARED, exit_without
from tables import print_table

MODELS = ["--models", str(ROOT / "build/test-models")]
STRONG_PACK = str(SHARED / "data/models/w600k-scrfd.json")
PACKS = {"SFace": "sface", "w600k_mbf": STRONG_PACK, "dlib": "dlib"}
DETECTORS = {"YuNet": "sface", "SCRFD-500M": STRONG_PACK}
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
    accuracy, threshold = lfw.pair_accuracy(folder, vectors)
    return [name, precision, f"{accuracy:.2%}", f"{threshold:.3f}", f"{people_found(vectors):.1%}"]


def detectors() -> None:
    rows = (
        [name, precision, *(f"{value:.4f}" for value in average_precisions(pack, precision))]
        for name, pack in DETECTORS.items()
        for precision in PRECISIONS
    )
    print_table("Average precision on WIDER FACE", ["Detector", "Precision", "Easy", "Medium", "Hard"], rows)


def embedders() -> None:
    header = ["Pack", "Precision", "Pairs", "Threshold", f"Found at 1% false alarms among {ENROLLED:,}"]
    print_table("LFW", header, (lfw_row(name, precision) for name in PACKS for precision in PRECISIONS))


def kernels() -> None:
    """The default pack, from photos to embeddings and to names. The scalar kernels would take hours."""
    folder = SHARED / "data/lfw"
    listed = re.findall(r"may be (.*)\)", subprocess.check_output([lfw.BINARY, "info", *MODELS], text=True))[0]

    def rows_of(precision: str) -> NDArray[np.float32]:
        return np.array(list(lfw.embed(folder, [*MODELS, "--precision", precision]).values()))

    def spread(a: NDArray[np.float32], b: NDArray[np.float32]) -> str:
        cosines = (a * b).sum(axis=1)[a.any(axis=1) | b.any(axis=1)]
        return ", ".join(f"{value:.4f}" for value in np.quantile(cosines, [0.5, 0.01, 0]))

    exact, results = rows_of("fp32"), {}
    for isa in listed.split(", ")[:-1]:
        with patch.dict(os.environ, L1FACE_ISA=isa):
            results[isa] = rows_of("int8"), names_among_many(folder, Path("sface"))[1]
    first, (its_rows, its_names) = next(iter(results.items()))
    table = (
        [isa, spread(rows, exact), spread(rows, its_rows), f"{len(names.items() - its_names.items())} of {len(names)}"]
        for isa, (rows, names) in results.items()
    )
    header = ["Kernels, in int8", "To fp32", f"To {first}", f"Photos named otherwise than by {first}"]
    print_table("Cosines on LFW: the median, the lowest hundredth and the lowest", header, table)


def main() -> None:
    parts = {part.__name__: part for part in (detectors, embedders, kernels)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts), help="the parts to measure")
    chosen = parser.parse_args().only
    exit_without("data/lfw", "data/wider", "data/models")
    for name in chosen:
        parts[name]()


if __name__ == "__main__":
    main()
