"""Measures the server's views and changes on a million tracks, against asking the same index with `l1face scan`."""

import argparse
import json
import re
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from scan_runs import BINARY, CACHE, MODELS, PACK, cost_of
from shared_data import ROOT
from synthetic_archive import make_archive
from tables import print_table

PHOTO = ROOT / "build/sample-media/photos/simm.jpg"
REPEATS = 5


class Client:
    def __init__(self, address: str) -> None:
        self.origin, self.token = address.strip().split("/?token=")

    def call(self, method: str, path: str, body: object = None) -> Any:
        data = body if isinstance(body, bytes | None) else json.dumps(body).encode()
        headers = {"x-api-key": self.token, "content-type": "application/octet-stream"}
        with urllib.request.urlopen(urllib.request.Request(self.origin + path, data, headers, method=method)) as answer:
            return json.load(answer) if answer.headers.get_content_type() == "application/json" else answer.read()

    def seconds(self, method: str, path: str, body: object = None) -> float:
        start = time.perf_counter()
        self.call(method, path, body)
        return time.perf_counter() - start

    def seconds_until_ready(self) -> float:
        start = time.perf_counter()
        while self.call("GET", "/v1/status")["state"] != "ready":
            time.sleep(0.05)
        return time.perf_counter() - start


@contextmanager
def serving(folder: Path, *options: object) -> Iterator[tuple[Client, int]]:
    """Yields a client of `l1face serve`, and the server's process id."""
    command = [BINARY, "serve", *options, "--port", 0, "--token-file", folder / "token", "--pack", PACK]
    with subprocess.Popen([*map(str, command), "--models", MODELS], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield Client(server.stdout.readline()), server.pid
        finally:
            server.terminate()


def view_paths(person: str, stranger: str) -> dict[str, str]:
    return {
        "People": "/v1/subjects",
        "Strangers": "/v1/subjects?kind=strangers",
        "A name's completions": "/v1/subjects?q=ad",
        "A person's faces": f"/v1/subjects/{person}/faces",
        "A stranger's faces": f"/v1/subjects/{stranger}/faces",
        "Review": "/v1/questions?limit=100",
        "Every file": "/v1/search",
        "Search for two": f"/v1/search?subject={person}&subject={stranger}",
        "Search by folder and date": "/v1/search?path=videos/001&from=2000-01-01",
        "Folders": "/v1/folders",
    }


def views(client: Client, person: str, stranger: str) -> dict[str, float]:
    """The slowest of a few tries, the first included."""
    asked = view_paths(person, stranger)
    times = {title: max(client.seconds("GET", path) for _ in range(REPEATS)) for title, path in asked.items()}
    times["Search by photo"] = max(client.seconds("POST", "/v1/search", PHOTO.read_bytes()) for _ in range(REPEATS))
    return times


def measure(client: Client) -> None:
    steps = {"From the start until all is grouped and matched": client.seconds_until_ready()}
    first, second, third = (it["id"] for it in client.call("GET", "/v1/subjects?kind=strangers&limit=3")["items"])
    steps["Naming the largest group"] = client.seconds("PUT", f"/v1/subjects/{first}/name", {"name": "Ada"})
    (ada,) = client.call("GET", "/v1/subjects")["items"]
    busy = views(client, ada["id"], third)
    steps["Naming another straight away"] = client.seconds("PUT", f"/v1/subjects/{second}/name", {"name": "Bob"})
    steps["Until every other track is matched again, in the background"] = client.seconds_until_ready()
    idle = views(client, ada["id"], third)
    faces = [face["id"] for face in client.call("GET", f"/v1/subjects/{ada['id']}/faces")["items"]]
    steps["Taking 50 faces from a person"] = client.seconds("POST", "/v1/faces/reject", {"faces": faces})
    steps["Undoing that"] = client.seconds("DELETE", f"/v1/changes/{client.call('GET', '/v1/status')['undo']['id']}")
    rows = [(title, f"{1000 * idle[title]:.0f}", f"{1000 * busy[title]:.0f}") for title in idle]
    print_table(f"Views, with {ada['faces']:,} faces of the person", ["view", "ms", "just after a naming"], rows)
    print_table("Changes", ["step", "seconds"], [(title, f"{seconds:.2f}") for title, seconds in steps.items()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tracks", type=int, default=1_000_000)
    tracks = parser.parse_args().tracks
    CACHE.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as name:
        folder = Path(name)
        _, index = make_archive(folder, tracks, PHOTO)
        files = ("--index", index, "--gallery", folder / "gallery")
        with serving(folder, *files) as (client, pid):
            measure(client)
            (peak,) = re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
        scan = min(cost_of("scan", *files, "--person", "Ada").seconds for _ in range(2))
        print(f"\nPeak memory: {int(peak) * 1024 / 1e6:.0f} MB. `l1face scan --person` takes {scan:.1f} s.")


if __name__ == "__main__":
    main()
