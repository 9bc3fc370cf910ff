"""Looks for FAISS's fastest short-code search with re-ranking that reaches the wanted recall.

The settings are tuned on the very queries that they are then measured on, which favours FAISS.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import faiss
import numpy as np
from full_scans import faiss_call
from galleries import Gallery
from race import Contender, race

RECALL = 0.99
MOST_CANDIDATES = 4096
TRAINING_ROWS = 10_000
LISTS = 1024

# Distances are Euclidean throughout. On unit rows they rank as cosines do, and a shared mean costs them no precision.
FLAT_CODES = ["OPQ16_64,PQ16x4", "OPQ24_72,PQ24x4", "PQ32x4", "OPQ32_128,PQ32x4", "PQ64x4", "RR,RaBitQfs"]


@dataclass(frozen=True)
class Setting:
    codes: str
    index: Any
    candidates: int
    tuning: tuple[tuple[str, int], ...] = ()  # Attributes of the index that scans.

    def contender(self, floats: Any) -> Contender:
        scanner = faiss.downcast_index(self.index.index) if hasattr(self.index, "chain") else self.index
        refined = faiss.IndexRefine(self.index, floats)
        refined.k_factor = self.candidates

        def prepare(queries: Any) -> Any:
            call = faiss_call(refined, queries)

            def run() -> None:
                for attribute in self.tuning:  # Settings share an index, so each call brings its own.
                    setattr(scanner, *attribute)
                call.run()

            return replace(call, run=run)

        details = "".join(f", {name} {value}" for name, value in (("bbs", scanner.bbs), *self.tuning))
        return Contender(f"FAISS {self.codes}, k_factor {self.candidates}{details}", prepare)


def candidates_needed(index: Any, gallery: Gallery) -> int | None:
    """How many of the scan's best must be re-ranked to reach the recall, if a sensible number does."""
    ranks = np.full(len(gallery.queries), MOST_CANDIDATES)
    for k in (16, MOST_CANDIDATES):  # Long lists are slow, so only the queries that a short one misses get them.
        missed = ranks == MOST_CANDIDATES
        hits = index.search(gallery.queries[missed], k)[1] == gallery.owners[missed, None]
        ranks[missed] = np.where(hits.any(axis=1), hits.argmax(axis=1), MOST_CANDIDATES)
        if (rank := int(np.sort(ranks)[math.ceil(RECALL * len(ranks)) - 1])) < MOST_CANDIDATES:
            return rank + 1
    return None


def flat_indexes(codes: str, gallery: Gallery) -> Iterator[Any]:
    """Yields the gallery in these codes, in blocks of 32 and then, if asked for more, of 64 and 96."""
    dim = gallery.rows.shape[1]
    trained = faiss.index_factory(dim, codes.replace("RR", f"RR{dim}") + ("np" if "PQ" in codes else ""))
    transform = faiss.downcast_VectorTransform(trained.chain.at(0)) if "," in codes else None
    if transform and codes.startswith("OPQ"):
        quantizer = faiss.ProductQuantizer(transform.d_out, transform.M, 4)  # By default it would train for 8 bits.
        transform.pq, transform.niter = quantizer, 12
    trained.train(gallery.rows[:TRAINING_ROWS])
    trained.add(gallery.rows)
    if "PQ" not in codes:
        yield trained
        return
    for block in (32, 64, 96):
        index = faiss.IndexPQFastScan(faiss.downcast_index(trained.index) if transform else trained, block)
        if transform:
            index = faiss.IndexPreTransform(transform, index)
        faiss.add_to_referenced_objects(index, trained)
        yield index


def kernel_choices(setting: Setting, block: int) -> list[Setting]:
    """Odd implementations collect candidates in a reservoir, even ones in a heap. qbs groups the queries."""
    if block == 32:
        choices = [(implem, qbs) for implem in (12, 13) for qbs in (0, 0x3333, 0x2222)]
    else:
        choices = [(implem, 2 if block == 64 else 1) for implem in (14, 15)]
    return [replace(setting, tuning=(("implem", implem), ("qbs", qbs))) for implem, qbs in choices]


class Tuner:
    """Takes a gallery whose queries all have their owner as their exact best match."""

    def __init__(self, gallery: Gallery) -> None:
        self.gallery = gallery
        self.floats = faiss.IndexFlatL2(gallery.rows.shape[1])
        self.floats.add(gallery.rows)
        self.tried: list[tuple[str, int | None, list[float]]] = []  # Codes, candidates, and seconds for each batch.

    def _seconds(self, settings: list[Setting], batch: int) -> list[float]:
        contenders = [setting.contender(self.floats) for setting in settings]
        return race(contenders, self.gallery.queries, batch, rounds=5 if batch == 1 else 2)

    def _fastest(self, settings: list[Setting], batch: int) -> Setting:
        return settings[int(np.argmin(self._seconds(settings, batch)))]

    def _verified(self, setting: Setting) -> Contender:
        """Codes tie often, so a short list can lose a match that a long one ranked within it."""
        while True:
            contender = setting.contender(self.floats)
            recall = np.mean(contender.best_ids(self.gallery.queries) == self.gallery.owners)
            if recall >= RECALL or setting.candidates > MOST_CANDIDATES:
                return contender
            setting = replace(setting, candidates=math.ceil(setting.candidates * 1.1))

    def best_flat(self, batches: tuple[int, ...]) -> dict[int, Contender]:
        """Races the codes on FAISS's default kernel, then the winner's block sizes and kernels."""
        settings, other_blocks = [], {}
        for codes in FLAT_CODES:
            other_blocks[codes] = flat_indexes(codes, self.gallery)
            index = next(other_blocks[codes])
            if candidates := candidates_needed(index, self.gallery):
                settings.append(Setting(codes, index, candidates))
            else:
                self.tried.append((codes, None, []))
        seconds = [self._seconds(settings, batch) for batch in batches]
        self.tried += [(s.codes, s.candidates, [times[i] for times in seconds]) for i, s in enumerate(settings)]

        winners = [settings[int(np.argmin(times))] for times in seconds]
        variants = {}
        for winner in {setting.codes: setting for setting in winners}.values():
            variants[winner.codes] = kernel_choices(winner, 32)
            for block, index in zip((64, 96), other_blocks[winner.codes], strict=False):
                variants[winner.codes] += kernel_choices(replace(winner, index=index), block)
        return {b: self._verified(self._fastest(variants[w.codes], b)) for b, w in zip(batches, winners, strict=True)}

    def best_ivf(self, batches: tuple[int, ...]) -> dict[int, Contender]:
        codes = f"IVF{LISTS},PQ64x4fs"
        index = faiss.index_factory(self.gallery.rows.shape[1], codes)
        index.cp.niter = 6
        index.train(self.gallery.rows[: 40 * LISTS])
        index.add(self.gallery.rows)
        settings: list[Setting] = []
        for probes in (8, 16, 32, 48, 64, 96, 128, 192, 256, 384, 512, LISTS):
            index.nprobe = probes
            if len(settings) < 3 and (candidates := candidates_needed(index, self.gallery)):
                settings.append(Setting(codes, index, candidates, (("nprobe", probes),)))
        return {batch: self._verified(self._fastest(settings, batch)) for batch in batches}
