"""Galleries for measuring the matcher: enrolled people among strangers, and other photos of those people as queries."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.float32]
Ids = NDArray[np.int64]

CHUNK = 16_384


def unit(rows: NDArray[np.floating]) -> Rows:
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True), np.float32)


@dataclass(frozen=True)
class Gallery:
    """Unit rows, whose numbers are their ids. Query i shows the person of row owners[i]."""

    rows: Rows
    queries: Rows
    owners: Ids


class People:
    """Embeddings of photos. Each person's first is enrolled, and the others are queries."""

    def __init__(self, name: str, photos: NDArray[np.floating], person_of_photo: NDArray[np.generic]) -> None:
        self.name = name
        self.dim: int = photos.shape[1]
        _, first, person = np.unique(person_of_photo, return_index=True, return_inverse=True)
        others = np.random.default_rng(0).permutation(np.setdiff1d(np.arange(len(photos)), first))
        self.enrolled, self._queries, self._owners = unit(photos[first]), unit(photos[others]), person[others]
        self._mean = photos.mean(axis=0).astype(np.float32)
        variances, axes = np.linalg.eigh(np.cov(photos, rowvar=False))
        self._spread = (axes * np.sqrt(variances.clip(0))).T.astype(np.float32)

    @classmethod
    def from_file(cls, file: Path) -> Self:
        """Reads a row for each line of the photos.txt beside `file`. A line is a name, then "_" and a number."""
        names = [line.rpartition("_")[0] for line in file.with_name("photos.txt").read_text().splitlines()]
        return cls(file.stem, np.load(file), np.array(names))

    @classmethod
    def from_photos(cls, name: str, vectors: Mapping[Path, Rows]) -> Self:
        """Each photo lies in a folder of its person's."""
        found = {photo: vector for photo, vector in vectors.items() if vector.any()}
        return cls(name, np.array(list(found.values())), np.array([photo.parent.name for photo in found]))

    @classmethod
    def synthetic(cls, dim: int) -> Self:
        """Invents people whose vectors share a mean and fill some directions more than others, as real ones do."""
        random = np.random.default_rng(dim)
        person = np.concatenate([np.arange(2000), random.integers(2000, size=2000)])
        noise = random.standard_normal((len(person), dim)) * random.uniform(0.5, 1.4, (len(person), 1))
        latent = random.standard_normal((2000, dim))[person] + noise + 0.3
        rotation, _ = np.linalg.qr(random.standard_normal((dim, dim)))
        return cls(f"synthetic {dim}-d", (latent * np.geomspace(1, 0.25, dim)) @ rotation, person)

    def strangers(self, count: int, seed: int) -> Rows:
        """Draws from a Gaussian with the photos' mean and covariance."""
        random = np.random.default_rng(seed)
        rows = np.empty((count, self.dim), np.float32)
        for start in range(0, count, CHUNK):
            chunk = rows[start : start + CHUNK]
            chunk[:] = unit(random.standard_normal(chunk.shape, np.float32) @ self._spread + self._mean)
        return rows

    def gallery(self, size: int) -> Gallery:
        """Spreads as many people as fit at random among strangers, those with the most queries first."""
        chosen = np.argsort(-np.bincount(self._owners, minlength=len(self.enrolled)), kind="stable")[:size]
        row_of = np.full(len(self.enrolled), -1)
        row_of[chosen] = np.random.default_rng(size).choice(size, len(chosen), replace=False)
        rows = self.strangers(size, seed=1)
        rows[row_of[chosen]] = self.enrolled[chosen]
        present = row_of[self._owners] >= 0
        return Gallery(rows, self._queries[present], row_of[self._owners[present]])
