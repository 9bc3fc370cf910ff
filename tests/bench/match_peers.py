"""Measures l1face.Index against FAISS, NumPy, SimSIMD, NumKong and USearch on one core, and prints Markdown.

Half of the timed queries are strangers. Recall is the share of exact mode's right matches that a search finds too.
The share after it counts the nearest face of every query, strangers' too. Except in the section `neighbours`, peers
look for one face, also where l1face looks for ten. With L1FACE_ISA=avx2, they are held to AVX2 too.
`./run bench match` sets this script up.
"""

import argparse
import os
import re
import sys
import time
import timeit
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property, partial
from importlib.metadata import version
from pathlib import Path
from typing import Literal

import l1face
import lfw
import match_jobs
import match_plot
import numpy as np
import onnxruntime
import threadpoolctl
from fast_scans import MOST_CANDIDATES, Tuner
from full_scans import SCANS, full_scan, hold_to_avx2
from galleries import Gallery, People, Rows
from numpy.typing import NDArray
from race import Call, Contender, race
from shared_data import ROOT, SHARED
from tables import duration, print_table

NETWORK = ROOT / "build/test-models/sface_floats.onnx"
BATCHES = (1, 64)
SMALL = 1000
ROUNDS = 9
LEAST_RECALL = 0.98  # For a peer of exact mode.
# Full scans are too slow to take their recall on every query: this many compares are spent on it.
RECALL_COMPARES = 128_000_000
# Containers set these to make OpenBLAS portable, which slows it.
BLAS_OVERRIDES = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
HELD_TO_AVX2 = os.environ.get("L1FACE_ISA") == "avx2"
AVX2_SETTINGS = {"OPENBLAS_CORETYPE": "Haswell", "FAISS_SIMD_LEVEL": "AVX2", "NPY_ENABLE_CPU_FEATURES": "X86_V3"}


def millions(rate: float) -> str:
    return f"{rate / 1e6:,.0f}"


def proc_field(file: str, name: str) -> str:
    found = re.search(rf"^{name}\s*:\s*(.*)", Path("/proc", file).read_text(), re.MULTILINE)
    return found[1] if found else "unknown"


def cache_bytes() -> dict[str, int]:
    folders = sorted(Path("/sys/devices/system/cpu/cpu0/cache").glob("index*"))
    fields = [[(folder / name).read_text().strip() for name in ("type", "level", "size")] for folder in folders]
    return {f"L{level}": int(size.removesuffix("K")) * 1024 for kind, level, size in fields if kind != "Instruction"}


def ours(index: l1face.Index, mode: Literal["exact", "fast"], k: int = 1) -> Contender:
    def prepare(queries: Rows) -> Call:
        plain = mode == "exact" and k == 1
        run = partial(index.search, queries) if plain else partial(index.search, queries, k, mode)
        return Call(run, lambda result: result[1][:, 0])

    return Contender(f"l1face {mode}" + (f", k = {k}" if k > 1 else ""), prepare)


def wide_people() -> People:
    pack = SHARED / "data/models/w600k-yunet.json"
    return lfw.people("w600k_mbf", str(pack)) if pack.exists() else People.synthetic(512)


class Field:
    """A gallery, and the contenders that have been set up on it."""

    def __init__(self, people: People, size: int) -> None:
        self.people, self.size = people, size
        self.gallery = people.gallery(size)
        self.index = l1face.Index(people.dim)
        self.index.add(np.arange(size), self.gallery.rows)
        self.exact, self.fast = ours(self.index, "exact"), ours(self.index, "fast")
        self.recall, self.qualifies = cache(self._recall), cache(self._qualifies)
        enrolled = self.gallery.queries[:256]
        self.queries = np.stack([enrolled, people.strangers(len(enrolled), seed=2)], axis=1).reshape(-1, people.dim)

    @cached_property
    def found(self) -> Gallery:
        """The gallery with only those queries that exact mode gets right."""
        right = self.exact.best_ids(self.gallery.queries) == self.gallery.owners
        return Gallery(self.gallery.rows, self.gallery.queries[right], self.gallery.owners[right])

    def hits(self, contender: Contender) -> NDArray[np.bool_]:
        count = max(64, RECALL_COMPARES // self.size) if contender.name in SCANS else None
        return np.asarray(contender.best_ids(self.found.queries[:count]) == self.found.owners[:count])

    def _recall(self, contender: Contender) -> str:
        hits = self.hits(contender)
        return f"{hits.mean():.1%} of {len(hits):,}; {self.agreement(contender):.1%}"

    def agreement(self, contender: Contender) -> float:
        """How often it finds the nearest face, for enrolled people and strangers alike."""
        queries = self.queries[: max(64, RECALL_COMPARES // self.size)]
        return float(np.mean(contender.best_ids(queries) == self.exact.best_ids(queries)))

    @cached_property
    def screening(self) -> dict[int, dict[str, float]]:
        """Every full scan's seconds a call, roughly, for each batch size. One at a time is in memory."""
        seconds: dict[int, dict[str, float]] = {batch: {} for batch in BATCHES}
        for name in SCANS:
            scan = full_scan(name, self.gallery.rows)
            for batch in BATCHES:
                if self.size * batch < 4_000_000:
                    seconds[batch][name] = race([scan], self.gallery.queries, batch, rounds=3)[0]
                else:
                    seconds[batch][name] = timeit.timeit(scan.prepare(self.gallery.queries[:batch]).run, number=1)
        return seconds

    def _qualifies(self, name: str) -> bool:
        return bool(self.hits(full_scan(name, self.gallery.rows)).mean() >= LEAST_RECALL)

    def finalists(self, batch: int) -> list[str]:
        """The fastest full scan of each of the three fastest libraries, among those with enough recall."""
        best: dict[str, str] = {}
        for name in sorted(SCANS, key=self.screening[batch].__getitem__):
            if len(best) < 3 and name.split()[0] not in best and self.qualifies(name):
                best[name.split()[0]] = name
        return list(best.values())

    @cached_property
    def tuner(self) -> Tuner:
        return Tuner(self.found)

    @cached_property
    def fast_scans(self) -> dict[int, Contender]:
        return self.tuner.best_flat(BATCHES)


class Report:
    """Each public method prints one section."""

    DUEL = ("Embeddings", "Faces", "Queries a call", "l1face", "M compares/s", "Recall")
    DUEL_HEADER = (*DUEL, "Peer", "Its M compares/s", "Its recall", "Ratio")

    def __init__(self, people: list[People], large: int, plot: Path) -> None:
        self.people, self.large, self.plot = people, large, plot
        self.field = cache(Field)

    def _full_scans(self, field: Field, batch: int) -> list[Contender]:
        """One screening serves all embeddings of a width, and the wide ones' smaller gallery serves the larger."""
        screened = self.field(field.people, min(field.size, self.large // 10))
        if field.people in self.people:
            screened = self.field(self.people[0], field.size)
        return [full_scan(name, field.gallery.rows) for name in screened.finalists(batch)]

    @staticmethod
    def _duel(
        field: Field,
        batch: int,
        own: Contender,
        peers: list[Contender],
        before_each: Callable[[], object] | None = None,
    ) -> Iterable[Sequence[object]]:
        """Yields a row for each peer, the fastest first."""
        rounds = ROUNDS if field.size * batch > 4_000_000 else 3 * ROUNDS
        seconds, *theirs = race([own, *peers], field.queries, batch, rounds, before_each)
        compares = field.size * batch
        left = [field.people.name, f"{field.size:,}", batch, f"{own.name.removeprefix('l1face ')}, {duration(seconds)}"]
        left += [millions(compares / seconds), field.recall(own)]
        for taken, peer in sorted(zip(theirs, peers, strict=True), key=lambda pair: pair[0]):
            recall = field.recall.__wrapped__(peer)  # Not cached, which would keep the peer's copy of the gallery.
            yield [*left, peer.name, millions(compares / taken), recall, f"**{taken / seconds:.2f}x**"]
            left = [""] * len(left)

    def _exact_rows(self, people: People, *sizes: int) -> Iterable[Sequence[object]]:
        for size, batch in ((SMALL, 1), *((size, batch) for size in sizes for batch in BATCHES)):
            field = self.field(people, size)
            peers = self._full_scans(field, batch)
            for k in (1, 10) if size > SMALL and batch == 1 else (1,):
                yield from self._duel(field, batch, ours(field.index, "exact", k), peers)

    def _fast_rows(self, field: Field, peers: dict[int, Contender]) -> Iterable[Sequence[object]]:
        for batch, peer in peers.items():
            yield from self._duel(field, batch, field.fast, [peer])

    def exact(self) -> None:
        rows = (row for people in self.people for row in self._exact_rows(people, self.large))
        print_table("Exact mode against the fastest full scans", self.DUEL_HEADER, rows)

        field = self.field(self.people[0], self.large)
        print(f"\nThe index takes {field.index.memory_bytes / field.size:.0f} bytes a face.")

        cases = [(size, batch) for size in (SMALL, self.large) for batch in BATCHES]
        screenings = [(size * batch, self.field(self.people[0], size).screening[batch]) for size, batch in cases]
        print_table(
            "Every full scan that was tried, timed briefly, in M compares/s",
            ["Peer", *(f"{size:,} faces, {batch} a call" for size, batch in cases)],
            ([name, *(millions(compares / seconds[name]) for compares, seconds in screenings)] for name in SCANS),
        )

    def fast(self) -> None:
        fields = [self.field(people, self.large) for people in self.people]
        rows = (row for field in fields for row in self._fast_rows(field, field.fast_scans))
        print_table("Fast mode against FAISS's fastest flat fast-scan at 99% recall", self.DUEL_HEADER, rows)
        print_table(
            "Every FAISS code that was tried, on its default kernel, in M compares/s",
            ["Embeddings", "Codes", "k_factor for 99%", *(f"{batch} a call" for batch in BATCHES)],
            (
                [field.people.name, codes, candidates or f"over {MOST_CANDIDATES:,}"]
                + ([millions(field.size * b / s) for b, s in zip(BATCHES, seconds, strict=False)] or ["", ""])
                for field in fields
                for codes, candidates, seconds in field.tuner.tried
            ),
        )

    def ivf(self) -> None:
        fields = (self.field(people, self.large) for people in self.people)
        rows = (row for field in fields for row in self._fast_rows(field, field.tuner.best_ivf(BATCHES)))
        print_table("Fast mode against FAISS's IVF, which needs training and skips most faces", self.DUEL_HEADER, rows)

    def cold(self) -> None:
        title = "Just after SFace has emptied the caches"
        if not NETWORK.exists():
            print(f"\n## {title}\n\nSkipped: tests/support/sface_floats.py makes the network.")
            return
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        session = onnxruntime.InferenceSession(NETWORK, options)
        network = partial(session.run, None, {"data": np.zeros((1, 3, 112, 112), np.float32)})

        def rows() -> Iterable[Sequence[object]]:
            for size in (SMALL, self.large):
                field = self.field(self.people[0], size)
                yield from self._duel(field, 1, field.exact, self._full_scans(field, 1), network)
            yield from self._duel(field, 1, field.fast, [field.fast_scans[1]], network)

        print_table(title, self.DUEL_HEADER, rows())

    def wide(self) -> None:
        people = wide_people()
        print_table("512 dimensions", self.DUEL_HEADER, self._exact_rows(people, self.large // 10, self.large))
        field = self.field(people, self.large // 10)
        print_table("The same in fast mode", self.DUEL_HEADER, self._fast_rows(field, field.fast_scans))

    def itself(self) -> None:
        def row(field: Field) -> Sequence[object]:
            contenders = [ours(field.index, "exact", k) for k in (1, 2, 10)]
            seconds = race(contenders, field.gallery.rows[:4096], 512, ROUNDS)
            return [f"{field.size:,}", *(millions(512 * field.size / taken) for taken in seconds)]

        fields = (self.field(self.people[0], size) for size in (self.large // 10, self.large))
        print_table(
            "A gallery against itself, in M compares/s", ["Faces", "k = 1", "k = 2", "k = 10"], map(row, fields)
        )

    def neighbours(self) -> None:
        rows = [match_jobs.every_row(self.field(self.people[0], self.large // 10), k=100)]
        rows += [match_jobs.one_query(self.field(self.people[0], self.large // 5), k) for k in (200, 2000, 20_000)]
        print_table("Many neighbours", match_jobs.HEADER, rows)

    def loading(self) -> None:
        print_table(
            "Loading", match_jobs.HEADER, [match_jobs.load_and_ask(self.field(self.people[0], self.large // 5))]
        )

    def among(self) -> None:
        field = self.field(self.people[0], self.large)
        cases = ((self.large // part, batch) for batch in BATCHES for part in (10_000, 100, 10, 2))
        print_table("Among some ids", match_jobs.AMONG_HEADER, (match_jobs.among(field, *case) for case in cases))

    def _growing_fields(self) -> Iterable[Field]:
        people = self.people[0]
        for size in (100, 300, SMALL, 3000, 10_000, 30_000, 100_000, 300_000):
            if size < self.large:
                yield Field(people, size)
        yield self.field(people, self.large)
        field = Field(people, self.large)
        for size in (3 * self.large, 10 * self.large):
            needed = 2 * field.index.memory_bytes * size / field.size  # Growing may copy.
            if needed > int(proc_field("meminfo", "MemAvailable").split()[0]) * 1024 + field.index.memory_bytes:
                print(f"{size:,} faces are left out: they need {needed / 1e9:.0f} GB of memory", file=sys.stderr)
                return
            for start in range(field.size, size, self.large):
                field.index.add(np.arange(start, start + self.large), people.strangers(self.large, seed=start))
            field.size = size
            field.recall.cache_clear()
            vars(field).pop("found", None)
            yield field

    def sizes(self) -> None:
        people, best_peer = self.people[0], "Fastest peer's full scan"
        curves: dict[int, match_plot.Curves] = {batch: {} for batch in BATCHES}

        def row(field: Field) -> Sequence[object]:
            cells = []
            for batch in BATCHES:
                names = {self.field(people, size).finalists(batch)[0] for size in (SMALL, self.large)}
                peers = [full_scan(name, field.gallery.rows) for name in names if field.size <= self.large]
                exact, fast, *theirs = race([field.exact, field.fast, *peers], field.queries, batch, rounds=5)
                seconds = {"l1face exact": exact, "l1face fast": fast} | ({best_peer: min(theirs)} if theirs else {})
                for name, taken in seconds.items():
                    curves[batch].setdefault(name, {})[field.size] = field.size * batch / taken
                cells += [millions(field.size * batch / taken) for taken in seconds.values()] + [""] * (not theirs)
            return [f"{field.size:,}", *cells, field.recall(field.fast)]

        columns = [f"{name}, {batch} a call" for batch in BATCHES for name in ("Exact", "Fast", "Best full scan")]
        print_table(
            f"M compares/s against gallery size ({people.name})",
            ["Faces", *columns, "Fast mode's recall"],
            map(row, self._growing_fields()),
        )
        title = f"One core of {proc_field('cpuinfo', 'model name')}, {people.dim} dimensions, through Python"
        match_plot.draw(self.plot, title, curves, {name: size / people.dim for name, size in cache_bytes().items()})


SECTIONS = ["exact", "fast", "ivf", "cold", "wide", "itself", "neighbours", "loading", "among", "sizes"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS, help="the sections to run")
    parser.add_argument("--faces", type=int, default=1_000_000, help="the large gallery's size (default: a million)")
    parser.add_argument("--plot", type=Path, default=ROOT / "docs/images/match-speed.png", help="where `sizes` draws")
    arguments = parser.parse_args()
    if arguments.faces < 50_000:
        parser.error("--faces must be at least 50000, which FAISS's IVF needs to train")

    environment = {name: value for name, value in os.environ.items() if name not in BLAS_OVERRIDES}
    if HELD_TO_AVX2:
        environment |= AVX2_SETTINGS
        hold_to_avx2()
    if environment != dict(os.environ):  # The libraries read it as they loaded, so start again.
        os.execve(sys.executable, sys.orig_argv, environment)
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    threadpoolctl.threadpool_limits(1)

    people = [lfw.people()] if (SHARED / "data/lfw").exists() else []
    caches = ", ".join(f"{name} {size // 1024:,} KiB" for name, size in cache_bytes().items())
    peers = ", ".join(f"{name} {version(name)}" for name in ("faiss-cpu", "numpy", "simsimd", "numkong", "usearch"))
    print(f"One core of {proc_field('cpuinfo', 'model name')} ({caches}); medians of interleaved rounds.")
    print(f"l1face {l1face.__version__} on {os.environ.get('L1FACE_ISA', 'its best')} kernels; {peers}.")
    if not people:
        print(f"There are no photos in {SHARED}, so the people are synthetic.")
    report = Report(people or [People.synthetic(128)], arguments.faces, arguments.plot)
    for section in arguments.only:
        start = time.monotonic()
        getattr(report, section)()
        print(f"{section} took {time.monotonic() - start:.0f} s", file=sys.stderr)


if __name__ == "__main__":
    main()
