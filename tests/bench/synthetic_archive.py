"""Makes a scan index of invented tracks, as docs/formats.md lays it out, and a folder of files that it stands for."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import cv2
import lfw
import numpy as np
from galleries import unit
from scan_runs import BINARY, MODELS, PACK, blank_video, output_of

TRACKS_A_CROP = 50  # A crop for every track would take 8 GB, of which a report reads 16 MiB.
REGULARS = 40
PASSER_BY_SHARE = 0.2


def make_archive(folder: Path, tracks: int, photo: Path, tracks_a_video: int = 100) -> tuple[Path, Path]:
    """Returns the videos' folder and the index. `photo` shows one of 40 regulars; passers-by are each seen once."""
    videos, index, seed = folder / "videos", folder / "index", folder / "seed.mp4"
    videos.mkdir()
    shutil.copy(blank_video(), seed)
    options = ("--pack", PACK, "--models", MODELS)
    output_of(BINARY, "scan", seed, "--index", index, *options)
    output_of(BINARY, "embed", photo, "--out", folder / "face.npy", *options)

    people = lfw.people()
    regulars = np.vstack([np.load(folder / "face.npy"), people.strangers(REGULARS - 1, seed=0)])
    pixels = cv2.imread(str(photo))
    assert pixels is not None, photo
    jpeg = cv2.imencode(".jpg", cv2.resize(pixels, (192, 192)))[1].tobytes()
    random = np.random.default_rng(1)
    with closing(sqlite3.connect(index)) as database, database:
        settings, scanner = database.execute("SELECT settings, scanner FROM scans").fetchone()
        (stamp,) = database.execute("SELECT stamp FROM paths").fetchone()
        for scan in range(2, 2 + tracks // tracks_a_video):
            video = videos / f"{scan:05}.mp4"
            os.link(seed, video)
            vectors = people.strangers(tracks_a_video, seed=scan)
            regular = random.random(tracks_a_video) > PASSER_BY_SHARE
            who = (scan + random.integers(4, size=regular.sum())) % REGULARS
            vectors[regular] = unit(regulars[who] + 0.65 * vectors[regular])  # Two views then have a cosine of 0.7.
            spans = np.cumsum(1 + random.exponential(4, 2 * tracks_a_video)).reshape(-1, 2)
            database.execute("INSERT INTO pictures (id, keyless) VALUES (?, 0)", (scan,))
            database.execute("INSERT INTO paths VALUES (?, ?, ?, 1)", (bytes(video), stamp, scan))
            row = (scan, scan, settings, scanner, int(spans[-1, 1] * 1e6))
            database.execute("INSERT INTO scans VALUES (?, ?, ?, ?, 0, ?, '')", row)
            rows = [(scan, i + 1, spans[i].tobytes(), vector.tobytes()) for i, vector in enumerate(vectors)]
            database.executemany("INSERT INTO tracks VALUES (NULL, ?, ?, 800000, ?, ?)", rows)
        crops = "INSERT INTO crops SELECT id, zeroblob(40), ? FROM tracks WHERE id % ? = 0"
        database.execute(crops, (jpeg, TRACKS_A_CROP))
    return videos, index
