"""l1face.Index, against a brute force in float64."""

import inspect
import os
import pickle
import sys
import threading
import time
import tracemalloc

import numpy as np
import pytest

Index = pytest.importorskip("l1face", reason="needs the Python package: ./run test builds it").Index

DIM = 128


def vectors(count, dim=DIM, seed=0):
    return np.random.default_rng(seed).standard_normal((count, dim), np.float32) + np.float32(0.5)


def filled(count, dim=DIM):
    index = Index(dim)
    index.add(np.arange(count), vectors(count, dim))
    return index


def brute_force(ids, rows, queries):
    """Returns every id's best score and the ids, best first for each query."""
    rows, queries = (a / np.linalg.norm(a, axis=1, keepdims=True) for a in (np.float64(rows), np.float64(queries)))
    people = np.unique(ids)
    cosines = queries @ rows.T
    scores = np.stack([cosines[:, ids == person].max(axis=1) for person in people], axis=1)
    order = np.argsort(-scores, axis=1)
    return np.take_along_axis(scores, order, axis=1), people[order]


def assert_same(result, expected):
    np.testing.assert_array_equal(result[1], expected[1])
    np.testing.assert_allclose(result[0], expected[0], rtol=0, atol=1e-6)


@pytest.mark.parametrize("dim", [32, 100, 128, 2048])
@pytest.mark.parametrize("threads", [1, 3])
def test_search_gives_the_best_distinct_ids(dim, threads):
    ids, rows, queries = (np.arange(900) % 300) * 2**40 - 7, vectors(900, dim), vectors(70, dim, seed=1)
    index = Index(dim=dim)
    index.add(ids, rows)
    scores, found = index.search(queries, k=4, threads=threads)
    assert (len(index), index.dim, scores.dtype, found.dtype) == (900, dim, np.float32, np.int64)
    assert_same((scores, found), [part[:, :4] for part in brute_force(ids, rows, queries)])


def test_a_flat_vector_is_one_row_and_an_empty_list_is_none():
    index = Index()
    index.add([], [])
    index.add(5, vectors(1)[0])
    assert index.search(vectors(1)[0])[1].tolist() == [[5]]
    assert [part.shape for part in index.search(np.empty((0, DIM)), k=3)] == [(0, 3), (0, 3)]
    assert repr(index) == "<l1face.Index of 1 templates, dim=128>"


@pytest.mark.parametrize("mode", ["exact", "fast"])
def test_places_that_nobody_fills_are_marked(mode):
    assert Index().search(vectors(1), mode=mode)[1].tolist() == [[Index.NO_ID]]
    scores, ids = filled(50).search(vectors(50)[7], 2, mode, 1, 0.9)
    assert_same((scores, ids), ([[1, -np.inf]], [[7, Index.NO_ID]]))


def test_search_above_gives_everyone_above_the_score():
    query = vectors(1, seed=1)
    scores, ids = brute_force(np.arange(500), vectors(500), query)
    index = filled(500)
    assert_same(index.search_above(query[0], scores[0, 39:41].mean()), (scores[0, :40], ids[0, :40]))
    assert index.search_above(query, min_score=0.99)[1].shape == (0,)


def test_remove_takes_every_template_of_an_id():
    ids, rows = np.arange(200) % 50, vectors(200)
    index = Index()
    index.add(ids, rows)
    assert (index.remove([3, 4, 999]), index.remove(3), len(index)) == (8, 0, 192)
    kept = ~np.isin(ids, [3, 4])
    assert_same(index.search(rows[:10], k=48), brute_force(ids[kept], rows[kept], rows[:10]))


def test_a_saved_index_loads_the_same(tmp_path):
    index, queries = filled(300, 64), vectors(5, 64, seed=1)
    index.save(tmp_path / "faces.idx")
    loaded = Index.load(str(tmp_path / "faces.idx"))
    assert (len(loaded), loaded.dim) == (300, 64)
    assert loaded.memory_bytes >= 300 * 64 * 4
    assert_same(loaded.search(queries, k=3), index.search(queries, k=3))


@pytest.mark.parametrize("kind", [list, set, np.int32, lambda ids: dict.fromkeys(ids).keys()])
def test_only_the_ids_among_count(kind):
    index, queries, among = filled(300), vectors(3, seed=1), [250, 7, 12]
    assert_same(
        index.search(queries, k=3, among=kind([*among, 999])),
        brute_force(np.array(among), vectors(300)[among], queries),
    )
    assert (index.search(queries, among=kind([]))[1] == Index.NO_ID).all()


@pytest.mark.parametrize("protocol", [0, pickle.HIGHEST_PROTOCOL])
def test_ids_and_vectors_are_read_back_replaced_and_pickled(protocol):
    index, rows = filled(4), vectors(2, seed=1)
    assert index.replace(np.int64(2), rows) == 1
    index.remove({0})
    copy = pickle.loads(pickle.dumps(index, protocol))
    assert copy.ids().tolist() == [1, 2, 3]
    assert sorted((copy.vectors(2) @ rows.T / np.linalg.norm(rows, axis=1)).argmax(axis=1)) == [0, 1]
    np.testing.assert_array_equal(copy.vectors(2), index.vectors(2))
    assert copy.vectors(0).shape == (0, DIM)
    with pytest.raises(TypeError, match="id must be an integer"):
        index.vectors("Ada")


def test_file_errors_name_the_file(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        Index.load(tmp_path / os.fsdecode(b"absent\xff"))
    (tmp_path / "notes.txt").write_text("This is no index. " * 10)
    with pytest.raises(ValueError, match=r"notes\.txt"):
        Index.load(tmp_path / "notes.txt")
    with pytest.raises(OSError, match=r"notes\.txt"):
        filled(1).save(tmp_path / "notes.txt" / "faces.idx")


def misaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


@pytest.mark.parametrize(
    "convert",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        misaligned,
        lambda a: a.astype(np.int16),
        lambda a: a.astype(np.float64 if a.ndim == 2 else np.uint64),
        lambda a: a.astype(a.dtype.newbyteorder()),
        lambda a: np.repeat(a, 2, axis=-1)[..., ::2],
    ],
    ids=["list", "fortran", "misaligned", "int16", "wide", "swapped", "strided"],
)
def test_other_types_and_layouts_are_converted(convert):
    ids, rows = np.arange(20), np.round(vectors(20) * 100)
    index = Index()
    index.add(convert(ids), convert(rows))
    assert_same(index.search(convert(rows), k=20), brute_force(ids, rows, rows))


def with_last_row(value):
    rows = vectors(3)
    rows[-1] = value
    return rows


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda i: i.add([1.0], vectors(1)), TypeError, "ids must be integers.*float64"),
        (lambda i: i.add([2**63], vectors(1)), ValueError, r"less than 2\*\*63"),
        (lambda i: i.add([[1]], vectors(1)), ValueError, r"ids must have the shape \(n,\)"),
        (lambda i: i.add([1, 2], vectors(3)), ValueError, "3 vectors and 2 ids"),
        (lambda i: i.add([1, Index.NO_ID], vectors(2)), ValueError, "-1"),
        (lambda i: i.add([1], vectors(2, 64)), ValueError, r"\(n, 128\).*not \(2, 64\)"),
        (lambda i: i.add([1], vectors(1) * 1j), TypeError, "real numbers, not complex64"),
        (lambda i: i.add([1, 2, 3], with_last_row(np.nan)), ValueError, "2"),
        (lambda i: i.add([1, 2, 3], with_last_row(0)), ValueError, "2"),
        (lambda i: i.remove([1.5]), TypeError, "integers"),
        (lambda i: i.search(with_last_row(np.inf)), ValueError, "query"),
        (lambda i: i.search(np.ones(2 * DIM)), ValueError, r"not \(256,\)"),
        (lambda i: i.search(np.ones((1, 1, DIM))), ValueError, "shape"),
        (lambda i: i.search(None), TypeError, "real numbers"),
        (lambda i: i.search(vectors(1), k=0), ValueError, "k must be from 1"),
        (lambda i: i.search(vectors(1), k=1.0), TypeError, "k must be an integer, not float"),
        (lambda i: i.search(vectors(1), threads=-1), ValueError, "threads must be from 1"),
        (lambda i: i.search(vectors(1), mode="quick"), ValueError, "'exact' or 'fast', not 'quick'"),
        (lambda i: i.search(vectors(1), min_score="high"), TypeError, "real number"),
        (lambda i: i.search(vectors(1), top=1), TypeError, "unexpected keyword argument 'top'"),
        (lambda i: i.search(vectors(1), 1, k=1), TypeError, "multiple values for argument 'k'"),
        (lambda i: i.search(vectors(1), 1, "exact", 1, None, None, 0), TypeError, "at most 6"),
        (lambda i: i.search(k=1), TypeError, "missing the argument 'queries'"),
        (lambda i: i.search_above(vectors(2), 0.5), ValueError, "one query, not 2"),
        (lambda _: Index(31), ValueError, "32 to 2048"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(call, error, message):
    index = filled(10)
    before = index.search(vectors(3), k=11)
    with pytest.raises(error, match=message):
        call(index)
    assert len(index) == 10
    assert_same(index.search(vectors(3), k=11), before)


def peak_bytes(call):
    """The most memory that Python and NumPy allocate during a call."""
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_fitting_input_is_not_copied():
    index, ids, rows = Index(), np.arange(4000), vectors(4000)
    ids.flags.writeable = rows.flags.writeable = False
    wide = np.float64(rows)
    assert peak_bytes(lambda: index.add(ids, wide)) >= rows.nbytes, "a copy must show, or this test proves nothing"
    assert peak_bytes(lambda: index.add(ids, rows)) < ids.nbytes / 2
    assert peak_bytes(lambda: index.search(rows)) < rows.nbytes / 10


def test_search_keeps_no_references():
    index, query = filled(10), vectors(1)
    before = sys.getrefcount(query), sys.getrefcount(index)
    scores, ids = index.search(query)
    with pytest.raises(ValueError, match="k must"):
        index.search(query, k=0)
    fresh = np.empty(1)
    assert sys.getrefcount(scores) == sys.getrefcount(ids) == sys.getrefcount(fresh)
    assert (sys.getrefcount(query), sys.getrefcount(index)) == before


@pytest.mark.parametrize("method", ["add", "remove", "search", "search_above", "save"])
def test_the_gil_is_released(method, tmp_path):
    index, ids, rows = filled(2000), np.arange(2000, 4000), vectors(2000)
    arguments = {"add": (ids, rows), "remove": (ids,), "search": (rows,), "search_above": (rows[0], 0.0)}
    arguments["save"] = (str(tmp_path / "faces.idx"),)
    go, ran = threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: (go.wait(), ran.set()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # From here on, the other thread runs only if this one lets go of the GIL.
    try:
        other.start()
        go.set()
        deadline = time.monotonic() + 10
        while not ran.is_set() and time.monotonic() < deadline:
            getattr(index, method)(*arguments[method])
        assert ran.is_set()
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_search_describes_itself():
    expected = "(queries, k=1, mode='exact', threads=1, min_score=None, among=None)"
    assert str(inspect.signature(Index().search)) == expected
