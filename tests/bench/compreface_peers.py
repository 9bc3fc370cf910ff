"""Measures CompreFace's API with 50,000 faces, against the library's own calls, and what its similarity does to LFW."""

import argparse
import http.client
import json
import os
import re
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import l1face
import lfw
import numpy as np
from scan_runs import BINARY, MODELS, PACK
from shared_data import SHARED
from tables import print_table

FACES = 50_000
ENROLLED = 500
LIMITS = (0.4, 0.6, 0.8, 0.9)


def fill(file: Path) -> tuple[l1face.Gallery, list[Path], list[Path]]:
    """Returns the gallery, a further photo of each real person in it, and photos of strangers."""
    folders = [sorted(it.glob("*.jpg")) for it in sorted((SHARED / "data/lfw").iterdir()) if it.is_dir()]
    known = [photos for photos in folders if len(photos) > 1][:ENROLLED]
    gallery = l1face.Gallery(file, l1face.Models(PACK, MODELS))
    gallery.add([photos[0].parent.name for photos in known], [centre_face(gallery.models, it[0]) for it in known])
    invented = lfw.people().strangers(FACES - len(known), seed=1)
    gallery.add([f"Person {i}" for i in range(len(invented))], invented)
    return gallery, [photos[1] for photos in known], [photos[0] for photos in folders if len(photos) == 1][:1000]


def centre_face(models: l1face.Models, photo: Path) -> np.ndarray:
    face = min(models.detect(photo), key=lambda it: abs(it.box[0] + it.box[2] / 2 - 125))
    return np.asarray(models.embed(photo, landmarks=[face.landmarks])[0])


def recognise(address: str, photos: list[Path]) -> list[tuple[float, str, float]]:
    """For each photo: the seconds, and the nearest subject of its central face with their similarity."""
    host, token = address.strip().removeprefix("http://").split("/?token=")
    connection = http.client.HTTPConnection(host)
    headers = {"x-api-key": token, "content-type": "multipart/form-data; boundary=edge"}
    results = []
    for photo in photos:
        head = b'--edge\r\nContent-Disposition: form-data; name="file"; filename="a.jpg"\r\n\r\n'
        start = time.perf_counter()
        connection.request(
            "POST", "/api/v1/recognition/recognize", head + photo.read_bytes() + b"\r\n--edge--\r\n", headers
        )
        faces = json.load(connection.getresponse()).get("result", [])
        seconds = time.perf_counter() - start
        face = min(faces, key=lambda it: abs(it["box"]["x_min"] + it["box"]["x_max"] - 250), default=None)
        nearest = face["subjects"][0] if face else None
        results.append((seconds, nearest["subject"], nearest["similarity"]) if nearest else (seconds, "", 0.0))
    return results


def speed(address: str, photos: list[Path], clients: int) -> list[str]:
    start = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        seconds = [it[0] for part in pool.map(recognise, [address] * clients, [photos] * clients) for it in part]
    return [f"{len(seconds) / (time.perf_counter() - start):.0f}", f"{1000 * np.quantile(seconds, 0.95):.1f}"]


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        gallery, friends, strangers = fill(folder / "gallery")
        frames = [folder / f"{i}.jpg" for i in range(1, 101)]
        crowd = ["ffmpeg", "-v", "error", "-i", str(SHARED / "data/video/crowd.mp4"), "-s", "1280x720", "-q:v", "3"]
        subprocess.run([*crowd, "-frames:v", "100", folder / "%d.jpg"], check=True)
        command = [BINARY, "serve", "--gallery", folder / "gallery", "--port", 0, "--token-file", folder / "token"]
        command += ["--pack", PACK, "--models", MODELS]
        with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                address = server.stdout.readline()
                own, others = recognise(address, friends), recognise(address, strangers)
                rows = []
                for title, photos in (("A portrait, 250x250", friends), ("A crowd, 1280x720", frames)):
                    start = time.perf_counter()
                    for photo in photos:
                        gallery.search(gallery.models.embed(photo))
                    library = f"{len(photos) / (time.perf_counter() - start):.0f}"
                    rows.append(
                        [title, library, *speed(address, photos, 1), *speed(address, photos, os.cpu_count() or 1)]
                    )
                (peak,) = re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{server.pid}/status").read_text())
            finally:
                server.terminate()
    header = ["picture", "library, a second", "one client, a second", "95th percentile, ms", "a client a core", "95th"]
    print_table(f"Recognition among {FACES:,} faces. Peak memory: {int(peak) * 1024 / 1e6:.0f} MB", header, rows)
    right = [score for photo, (_, who, score) in zip(friends, own, strict=True) if who == photo.parent.name]
    shares = [
        (
            limit,
            f"{sum(it >= limit for it in right) / len(own):.1%}",
            f"{sum(it[2] >= limit for it in others) / len(others):.1%}",
        )
        for limit in LIMITS
    ]
    print_table("A client's fixed limit", ["limit", "enrolled and named", "strangers named"], shares)


if __name__ == "__main__":
    main()
