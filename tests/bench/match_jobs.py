"""The matcher's jobs beyond the nearest face: many neighbours, loading, and filters. Each function gives a row."""

import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import faiss
import l1face
import numpy as np
from galleries import Gallery, Ids, Rows
from race import Call, Contender, race
from tables import duration

HEADER = ("Job", "l1face", "Fastest peer", "Its time", "Ratio")
AMONG_HEADER = ("Ids", "Queries a call", "l1face", "With no filter", "An index of only those", "FAISS", "Ratio")
ROUNDS = 7


class Field(Protocol):
    size: int
    gallery: Gallery
    index: l1face.Index
    queries: Rows


def contender(name: str, search: Callable[[Rows], Any]) -> Contender:
    """`search` returns scores and ids."""
    return Contender(name, lambda queries: Call(partial(search, queries), lambda result: result[1][:, 0]))


def faiss_flat(rows: Rows) -> Any:
    index = faiss.IndexFlatIP(rows.shape[1])
    index.add(rows)
    return index


def numpy_best(rows: Rows, k: int, queries: Rows) -> tuple[None, Ids]:
    costs = -queries @ rows.T
    ids = np.argpartition(costs, k, axis=1)[:, :k]
    return None, np.take_along_axis(ids, np.take_along_axis(costs, ids, axis=1).argsort(axis=1), axis=1)


def duel(job: str, contenders: list[Contender], queries: Rows, batch: int) -> Sequence[object]:
    """Ours comes first."""
    own, *theirs = race(contenders, queries, batch, ROUNDS)
    fastest = int(np.argmin(theirs))
    ratio = f"**{theirs[fastest] / own:.2f}x**"
    return [job, duration(own), contenders[1 + fastest].name, duration(theirs[fastest]), ratio]


def finders(field: Field, k: int) -> list[Contender]:
    return [
        contender("l1face", partial(field.index.search, k=k)),
        contender("FAISS Flat", partial(faiss_flat(field.gallery.rows).search, k=k)),
        contender("NumPy", partial(numpy_best, field.gallery.rows, k)),
    ]


def every_row(field: Field, k: int) -> Sequence[object]:
    batch = 2048
    job = f"The best {k} of {field.size:,}, for {batch:,} of its rows a call"
    return duel(job, finders(field, k), field.gallery.rows[: ROUNDS * batch], batch)


def one_query(field: Field, k: int) -> Sequence[object]:
    return duel(f"The best {k:,} of {field.size:,}, for one query", finders(field, k), field.queries, 1)


def load_and_ask(field: Field) -> Sequence[object]:
    """The files are in the page cache."""
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = Path(folder, "l1face"), str(Path(folder, "faiss"))
        field.index.save(ours)
        faiss.write_index(faiss_flat(field.gallery.rows), theirs)
        contenders = [
            contender("l1face", lambda query: l1face.Index.load(ours).search(query)),
            contender("FAISS Flat", lambda query: faiss.read_index(theirs).search(query, 1)),
        ]
        return duel(f"Loading {field.size:,} and asking once", contenders, field.queries, 1)


def among(field: Field, count: int, batch: int) -> Sequence[object]:
    """FAISS's selector is made before the clock starts."""
    ids = np.random.default_rng(count).choice(field.size, count, replace=False)
    only = l1face.Index(field.index.dim)
    only.add(ids, field.gallery.rows[ids])
    selector = faiss.IDSelectorArray(ids) if count < field.size // 4 else faiss.IDSelectorBatch(ids)
    parameters = faiss.SearchParameters(sel=selector)
    contenders = [
        contender("l1face", partial(field.index.search, among=ids)),
        contender("All", field.index.search),
        contender("Only those", only.search),
        contender("FAISS", partial(faiss_flat(field.gallery.rows).search, k=1, params=parameters)),
    ]
    seconds = race(contenders, field.queries, batch, rounds=3)
    return [f"{count:,}", batch, *map(duration, seconds), f"**{seconds[-1] / seconds[0]:.2f}x**"]
