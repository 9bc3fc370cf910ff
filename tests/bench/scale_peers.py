"""Measures large galleries, and a million frames through the live pipeline."""

import argparse
import resource
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import l1face
import numpy as np
from scan_runs import BINARY, MODELS, output_of
from shared_data import ROOT
from tables import print_table

PHOTOS = [ROOT / f"build/sample-media/photos/{name}.jpg" for name in ("simm", "salley", "shimkus")]


def fill(file: Path, count: int) -> None:
    vectors = np.random.default_rng(1).standard_normal((count, 128), np.float32)
    l1face.Gallery(file, l1face.Models("sface", MODELS)).add([f"Person {i}" for i in range(count)], vectors)


def use(file: Path) -> list[str]:
    models = l1face.Models("sface", MODELS)
    moments = [time.perf_counter()]
    gallery = l1face.Gallery(file, models)
    moments.append(time.perf_counter())
    for photo in PHOTOS[:2]:
        gallery.enroll(photo.stem, photo)
        assert l1face.Recognizer(gallery).identify(l1face.read_photo(photo))[0].name == photo.stem
        moments.append(time.perf_counter())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
    return [f"{peak:.0f} MB", *(f"{seconds:.2f} s" for seconds in np.diff(moments))]


def galleries() -> None:
    rows = []
    for count in (100_000, 1_000_000):
        # Each step has a process of its own, for its peak memory.
        with (
            tempfile.TemporaryDirectory() as folder,
            ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
        ):
            file = Path(folder) / "gallery.db"
            pool.submit(fill, file, count).result()
            row = [f"{count:,}", f"{file.stat().st_size / 1e6:.0f} MB", *pool.submit(use, file).result()]
            start = time.perf_counter()
            output_of(BINARY, "enroll", "--name", "New", PHOTOS[2], "--gallery", file, "--models", MODELS)
            rows.append([*row, f"{time.perf_counter() - start:.2f} s"])
    header = ["people", "file", "peak memory", "open", "enrol and find one", "and another", "l1face enroll"]
    print_table("Galleries, with a template a person", header, rows)


def soak() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for title, history in (("without a history", "-"), ("with a history", f"{folder}/visits.db")):
            print(f"\n## A million frames, {title}\n", flush=True)
            subprocess.run([Path(BINARY).with_name("soak"), MODELS, "1000000", history, *PHOTOS], check=True)


def main() -> None:
    parts = {part.__name__: part for part in (galleries, soak)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts), help="the parts to measure")
    for name in parser.parse_args().only:
        parts[name]()


if __name__ == "__main__":
    main()
