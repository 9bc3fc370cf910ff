"""The peers' brute-force searches, each set up to be as fast as it can.

Queries are converted and outputs allocated before the clock starts, which favours the peers: l1face does both on it.
"""

import ctypes
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import faiss
import numkong
import numpy as np
import simsimd
import usearch.index
from galleries import CHUNK, Rows
from numpy.typing import NDArray
from race import Call, Contender

Array = NDArray[Any]
Prepare = Callable[[Rows], Call]

# Given `out`, SimSIMD 6.5 returns None without a reference to it, which soon crashes a Python whose None is mortal.
if sys.version_info < (3, 12):
    ctypes.c_ssize_t.from_address(id(None)).value += 1 << 40


def hold_to_avx2() -> None:
    """For the libraries that take no setting from the environment. USearch's own kernels cannot be held."""
    for library in (numkong, simsimd):
        for name, is_there in library.get_capabilities().items():
            if is_there and name not in ("serial", "haswell"):
                library.disable_capability(name)


def converted(rows: Rows, kind: str) -> Array:
    """The rows as "f32", "f16" or "i8". All rows share one int8 scale, so that their scores stay comparable."""
    if kind != "i8":
        return rows.astype(np.float32 if kind == "f32" else np.float16, copy=False)
    scale = 127 / max(rows.max(), -rows.min())
    return np.concatenate([np.rint(rows[i : i + CHUNK] * scale).astype(np.int8) for i in range(0, len(rows), CHUNK)])


def faiss_call(index: Any, queries: Rows) -> Call:
    """Goes past FAISS's Python wrapper, whose checks and allocations take longer than a small search."""
    scores, ids = np.empty(len(queries), np.float32), np.empty(len(queries), np.int64)
    run = partial(index.search_c, len(queries), faiss.swig_ptr(queries), 1, faiss.swig_ptr(scores), faiss.swig_ptr(ids))
    return Call(run, lambda _: ids, (queries, scores))


def faiss_scan(codes: str, rows: Rows) -> Prepare:
    index = faiss.index_factory(rows.shape[1], codes, faiss.METRIC_INNER_PRODUCT)
    direct = codes == "SQ8_direct_signed"
    values = partial(converted, kind="i8" if direct else "f32")
    index.train(rows[:100_000])
    index.add(values(rows))
    return lambda queries: faiss_call(index, values(queries).astype(np.float32))


def faiss_pruning_scan(codes: str, rows: Rows) -> Prepare:
    """Distances are Euclidean, which on unit rows rank as cosines do."""
    index = faiss.index_factory(rows.shape[1], codes.format(dim=rows.shape[1]))
    index.train(rows[:20_000])
    index.add(rows)
    return partial(faiss_call, index)


def usearch_scan(kind: str, rows: Rows) -> Prepare:
    gallery = converted(rows, kind)

    def prepare(queries: Rows) -> Call:
        metric = usearch.index.MetricKind.IP
        run = partial(usearch.index.search, gallery, converted(queries, kind), 1, metric, exact=True, threads=1)
        return Call(run, lambda matches: matches.keys)

    return prepare


def tiled_call(scorers: list[Callable[[], object]], scores: list[Array]) -> Call:
    """Each scorer fills the array of the same number with a tile's scores, a row for each query."""
    if len(scorers) == 1:
        score, argmax = scorers[0], scores[0].argmax

        def run_whole() -> object:
            score()
            return argmax(1)

        return Call(run_whole, lambda ids: ids)

    count, tile = scores[0].shape
    places, tops = np.empty((len(scorers), count), np.int64), np.empty((len(scorers), count), scores[0].dtype)
    each_query = np.arange(count)

    def run() -> object:
        for number, (scorer, filled) in enumerate(zip(scorers, scores, strict=True)):
            scorer()
            tops[number] = filled[each_query, filled.argmax(1, places[number])]
        winners = tops.argmax(0)
        return winners * tile + places[winners, each_query]

    return Call(run, lambda ids: ids)


def tiled_scan(
    tiles: list[Any],
    lengths: list[int],
    kind: str,
    scorer: Callable[[Array, Any, Any], Callable[[], object]],
    new_scores: Callable[[tuple[int, int]], Any] = lambda shape: np.empty(shape, np.float32),
) -> Prepare:
    buffers: dict[tuple[int, int], Any] = {}  # Shared by all calls, so that the scores stay in cache.

    def prepare(queries: Rows) -> Call:
        values, shapes = converted(queries, kind), [(len(queries), length) for length in lengths]
        buffers.update({shape: new_scores(shape) for shape in set(shapes) - set(buffers)})
        scores = [buffers[shape] for shape in shapes]
        scorers = [scorer(values, *pair) for pair in zip(tiles, scores, strict=True)]
        return tiled_call(scorers, [np.asarray(buffer) for buffer in scores])

    return prepare


def split(rows: Array, tile: int) -> tuple[list[Array], list[int]]:
    tiles = [rows[start : start + tile] for start in range(0, len(rows), tile)]
    return tiles, [len(part) for part in tiles]


def numpy_scan(tile: int, transposed: bool, rows: Rows) -> Prepare:
    tiles, lengths = split(rows, tile)
    columns = [np.ascontiguousarray(part.T) if transposed else part.T for part in tiles]
    return tiled_scan(columns, lengths, "f32", lambda q, part, out: partial(q.dot, part, out))


def simsimd_scan(kind: str, tile: int, rows: Rows) -> Prepare:
    def scorer(queries: Array, part: Array, out: Array) -> Callable[[], object]:
        return partial(simsimd.cdist, queries, part, "dot", out=out)

    return tiled_scan(*split(converted(rows, kind), tile), kind, scorer)


def numkong_scan(tile: int, rows: Rows) -> Prepare:
    def scorer(queries: Array, part: Any, out: Any) -> Callable[[], object]:
        return partial(numkong.dots_packed, queries, part, out=out)

    tiles, lengths = split(converted(rows, "i8"), tile)
    packed = [numkong.dots_pack(part, dtype="int8") for part in tiles]
    return tiled_scan(packed, lengths, "i8", scorer, partial(numkong.zeros, dtype="int32"))


SCANS: dict[str, Callable[[Rows], Prepare]] = {
    **{f"NumPy f32, tiles of {tile:,}": partial(numpy_scan, tile, False) for tile in (2048, 32768)},
    **{f"NumPy f32, transposed tiles of {tile:,}": partial(numpy_scan, tile, True) for tile in (2048, 32768)},
    **{f"FAISS {codes}": partial(faiss_scan, codes) for codes in ("Flat", "SQfp16", "SQbf16", "SQ8")},
    "FAISS 8bit_direct_signed": partial(faiss_scan, "SQ8_direct_signed"),
    "FAISS Panorama": partial(faiss_pruning_scan, "PCA{dim},FlatL2Panorama8"),
    **{f"FAISS RaBitQfs{bits}": partial(faiss_pruning_scan, f"RR{{dim}},RaBitQfs{bits}") for bits in ("", 4)},
    **{f"USearch {kind}": partial(usearch_scan, kind) for kind in ("f32", "f16", "i8")},
    **{f"SimSIMD {kind}, tiles of 2,048": partial(simsimd_scan, kind, 2048) for kind in ("f32", "f16", "i8")},
    **{f"SimSIMD {kind}, tiles of 32,768": partial(simsimd_scan, kind, 32768) for kind in ("f16", "i8")},
    **{f"NumKong packed i8, tiles of {tile:,}": partial(numkong_scan, tile) for tile in (2048, 32768)},
}


def full_scan(name: str, rows: Rows) -> Contender:
    return Contender(name, SCANS[name](rows))
