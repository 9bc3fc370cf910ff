"""Enrols sample people, scans two videos, and checks that the right people were named at the right times."""

import argparse
import json
import os
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests/support"))
import fetch_test_models as test_models  # noqa: E402

BINARY = Path(os.environ.get("L1FACE_BIN", ROOT / "build/bin/l1face"))
OUTPUT = ROOT / "build/demo"

STRANGER = None
LOOPS = 20  # Of meeting.mp4 in the window: two minutes.
MIN_SHARE = 0.9  # Of a shot's frames, in which each of its people must be found.


@dataclass(frozen=True)
class Shot:
    """Who is on screen from `start` to `end` seconds, from left to right."""

    start: float
    end: float
    people: tuple[str | None, ...]


TRUTH = {
    "hello.mp4": [Shot(0, 9, ("Presenter",))],
    "meeting.mp4": [
        Shot(0, 3, ("Barack Obama", "John Salley", STRANGER)),
        Shot(3, 6, ("John Shimkus", "Barack Obama", "John Simm")),
    ],
}


def check_shot(video: str, shot: Shot, jsonl: Path) -> list[tuple[bool, str]]:
    """Returns claims about the shot, each with whether it holds."""
    frames = [json.loads(line) for line in jsonl.read_text(encoding="utf-8").splitlines()]
    seen = [
        tuple(face["name"] for face in sorted(frame["faces"], key=lambda face: face["box"][0]))
        for frame in frames
        if shot.start <= frame["time"] < shot.end
    ]
    right = seen.count(shot.people)
    wrong = sorted({name for names in seen for name in names if name and name not in shot.people})
    where = f"{video} from {shot.start:g} s"
    people = ", ".join(name or "a stranger" for name in shot.people)
    return [
        (right > MIN_SHARE * len(seen), f"{where}: {people} ({right} of {len(seen)} frames)"),
        (not wrong, f"{where}: nobody else is named" + (f" (but for {', '.join(wrong)})" if wrong else "")),
    ]


def run_steps(
    binary: Path, options: Sequence[str | Path], media: Path, output: Path, env: Mapping[str, str] | None = None
) -> list[str]:
    """Shows and runs the demo's commands, and returns the claims that did not hold."""
    output.mkdir(parents=True, exist_ok=True)
    gallery, index = output / "gallery.db", output / "videos.l1x"
    for name in (gallery.name, index.name, *TRUTH):
        for old in output.glob(f"{name}*"):  # With SQLite's journals.
            old.unlink()

    def l1face(*arguments: str | Path) -> None:
        words = [shown(word) for word in (*arguments, "--gallery", gallery, *options)]
        print(f"\n$ l1face {shlex.join(words)}", flush=True)
        subprocess.run([binary, *words], env=env, check=True)

    l1face("enroll", media / "people")
    claims = []
    for video, shots in TRUTH.items():
        jsonl = (output / video).with_suffix(".jsonl")
        l1face("scan", media / video, "--index", index, "--jsonl", jsonl, "--video", output / video)
        claims += [claim for shot in shots for claim in check_shot(video, shot, jsonl)]
    print("\nJoe Biden is enrolled too, and is in neither video.")
    for holds, claim in claims:
        print(f"  {'ok    ' if holds else 'FAILED'} {claim}")
    return [claim for holds, claim in claims if not holds]


def shown(word: str | Path) -> str:
    """Shortens a path that is under the working folder."""
    return str(word.relative_to(Path.cwd()) if isinstance(word, Path) and word.is_relative_to(Path.cwd()) else word)


def fetch_stand_ins() -> list[str]:
    """Returns the options for them."""
    print(
        "\nThe default models could not be had from Hugging Face. To use them, get the files named above and run\n"
        "  ./run demo --models DIR\n"
        "The end-to-end test runs in the demo's place: the same steps and checks, on the tests' copies of those files.",
        flush=True,
    )
    test_models.fetch_or_exit(test_models.YUNET, test_models.SFACE)
    return ["--models", shown(test_models.FOLDER)]


def show_window(options: Sequence[str | Path]) -> None:
    """Plays the meeting in the live window, if there is a display. The demo has passed either way."""
    if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        print("With a display, the demo also opens the window of `l1face live`.")
        return
    video = OUTPUT / "meeting-loop.mp4"
    loop = ["-stream_loop", str(LOOPS - 1), "-i", shown(ROOT / "build/sample-media/meeting.mp4"), "-c", "copy"]
    subprocess.run(["ffmpeg", "-v", "error", "-y", *loop, video], check=True)
    words = [shown(word) for word in ("live", video, "--gallery", OUTPUT / "gallery.db", *options)]
    print(f"\n$ l1face {shlex.join(words)}")
    print("Press Space and click the stranger to enrol him. H lists the keys, and Q quits.", flush=True)
    subprocess.run([BINARY, *words])


def say_how_to_browse(options: Sequence[str | Path]) -> None:
    files = ("--index", OUTPUT / "videos.l1x", "--gallery", OUTPUT / "gallery.db")
    words = [shown(word) for word in (BINARY, "serve", ROOT / "build/sample-media", *files, *options)]
    print("\nTo see, name and play these people in a browser, run this and open the address that it prints:")
    print(" ", shlex.join(words))


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run demo", description=__doc__)
    parser.add_argument("--models", metavar="DIR", help="a folder that holds the model files")
    parser.add_argument("--pack", metavar="NAME|FILE.json", help="other models than the default ones")
    options = [word for name, value in vars(parser.parse_args()).items() if value for word in (f"--{name}", value)]

    subprocess.run([sys.executable, Path(__file__).with_name("sample_media.py")], check=True)
    options_used = options
    if subprocess.run([BINARY, "models", "--fetch", *options]).returncode != 0:
        if options:
            sys.exit(1)
        options_used, options = fetch_stand_ins(), ["--models", "DIR"]
    if run_steps(BINARY, options_used, ROOT / "build/sample-media", OUTPUT):
        sys.exit("demo: some checks failed")

    print(f"\nThe annotated videos are {' and '.join(shown(OUTPUT / video) for video in TRUTH)}.")
    print("For your own video, put each person's photos in people/NAME/ and run")
    for command in (["enroll", "people"], ["scan", "my-video.mp4", "--video", "named.mp4"]):
        print(" ", shlex.join([shown(BINARY), *command, *options]))
    show_window(options_used)
    say_how_to_browse(options_used)


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as failure:
        sys.exit(f"demo: this step failed: {shlex.join(map(str, failure.cmd))}")
    except KeyboardInterrupt:
        sys.exit(130)
