"""Fast mode's recall on real embeddings among Gaussian strangers."""

import numpy as np
import pytest
from bench.galleries import People

Index = pytest.importorskip("l1face", reason="needs the Python package: ./run test builds it").Index

STRANGERS = 100_000


@pytest.mark.parametrize("arrival", ["at once", "one at a time", "one at a time, the enrolled first"])
@pytest.mark.parametrize("embedder", ["mobilefacenet", "dlib"])
def test_fast_mode_finds_the_right_matches_that_exact_mode_finds(shared_data, embedder, arrival):
    people = People.from_file(shared_data / f"embeddings/{embedder}.npy")
    gallery = people.gallery(len(people.enrolled) + STRANGERS)
    ids = np.arange(len(gallery.rows))
    if arrival.endswith("first"):
        ids = ids[np.argsort(~np.isin(ids, gallery.owners), kind="stable")]
    index = Index()
    if arrival == "at once":
        index.add(ids, gallery.rows)
    else:
        for row in ids:
            index.add(row, gallery.rows[row])

    right = index.search(gallery.queries)[1][:, 0] == gallery.owners
    assert right.sum() > 500, "too few right matches to measure 99% of"
    found = index.search(gallery.queries[right], mode="fast")[1][:, 0]
    assert np.mean(found == gallery.owners[right]) >= 0.99
