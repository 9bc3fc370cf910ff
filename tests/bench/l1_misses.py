"""L1 read misses of one search against the tile size, in Valgrind's simulation of a 48 KiB, 12-way cache.

It uses the SSE4.1 kernels, since Valgrind takes minutes over the fused multiply-adds that fill an index.
"""

import re
import subprocess
import tempfile
from pathlib import Path

PROGRAM = Path(__file__).resolve().parents[2] / "build/bin/search_once"
FACES, QUERIES = 100_000, 64
GALLERY_LINES = {"exact": FACES * 136 / 64, "fast": FACES * 16 / 64}


def read_misses(mode: str, tile: int) -> int:
    with tempfile.TemporaryDirectory() as folder:
        command = [
            "env",
            "L1FACE_ISA=sse41",
            "valgrind",
            "--tool=callgrind",
            "--cache-sim=yes",
            "--D1=49152,12,64",
            "--LL=8388608,16,64",
        ]
        command += ["--toggle-collect=l1face::Index::search*", f"--callgrind-out-file={folder}/out"]
        command += [str(PROGRAM), mode, str(QUERIES), str(tile)]
        report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return int(re.findall(r"D1 +misses:.*\( *([\d,]+) rd", report)[0].replace(",", ""))


def main() -> None:
    print(f"L1 read misses for each cache line of the gallery, with {QUERIES} queries a call\n")
    print("| Tile | Exact | Fast |\n|---|---|---|")
    for kibibytes in (9, 17, 24, 48, 68):
        cells = [f"{read_misses(mode, kibibytes << 10) / lines:.1f}" for mode, lines in GALLERY_LINES.items()]
        print(f"| {kibibytes} KiB | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
