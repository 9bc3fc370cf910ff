"""Fuzzes each reader with libFuzzer, and prints a table. A faulty input is left in the build folder."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from seeds import SEEDS

QUICK_RUNS = 2000


def fuzz(program: Path, seconds: int, reader: str) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        # A timed run goes on from its last corpus. A quick one always starts from the seeds, so that it repeats.
        corpus = (program.parents[1] if seconds else Path(scratch)) / "corpus" / reader
        corpus.mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(SEEDS[reader]()):
            (corpus / f"seed-{number}").write_bytes(seed)
        options = [f"-max_total_time={seconds}"] if seconds else [f"-runs={QUICK_RUNS}", "-seed=1"]
        options += ["-timeout=30", "-rss_limit_mb=3000", f"-artifact_prefix={program.parents[1]}/{reader}-"]
        env = os.environ | {"L1FACE_FUZZ": reader, "TMPDIR": scratch}
        run = subprocess.run([program, corpus, *options], env=env, stderr=subprocess.PIPE, text=True, errors="replace")
    if run.returncode or not (done := re.search(r"#(\d+)\s+DONE\s+cov: (\d+)", run.stderr)):
        report = "\n".join(line for line in run.stderr.splitlines() if not re.match(r"#\d|\s*NEW_FUNC", line))
        print(f"{report[-8000:]}\nRepeat it with: L1FACE_FUZZ={reader} {program} FILE", file=sys.stderr)
        return False
    print(f"| {reader} | {int(done[1]):,} | {int(done[2]):,} |", flush=True)
    return True


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run fuzz", description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("seconds", type=int, nargs="?", default=600, help="for each reader; 0 is quick and seeded")
    parser.add_argument("--only", nargs="+", choices=SEEDS, default=list(SEEDS))
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    print("| Reader | Inputs | Edges covered |\n|---|---|---|", flush=True)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        sys.exit(not all(list(pool.map(partial(fuzz, arguments.program, arguments.seconds), arguments.only))))


if __name__ == "__main__":
    main()
