"""Scores the program with the shared tools, through its command line."""

import json
import tempfile
from pathlib import Path

from scan_runs import BINARY, MODELS, PACK, output_of, tool

Figures = dict[str, float]

PACKS = {"MobileFaceNet": PACK, "w600k": PACK.with_name("w600k-yunet.json")}
# Each test's verb in judge.py, and its folder of the shared data.
JUDGED = {
    "turns": ("turns", "lfw"),
    "fades": ("fades", "lfw"),
    "groups-lfw": ("groups", "lfw"),
    "groups-cfp": ("groups", "cfp"),
    "poses": ("poses", "cfp"),
    "alone": ("alone", "alone"),
}


def judge(verb: str, folder: Path, pack: Path) -> Figures:
    return dict(json.loads(tool("judge.py", verb, folder, "--", BINARY, "--pack", pack, "--models", MODELS)))


def score_scene(scene: Path, pack: Path) -> Figures:
    """Enrols the scene's people afresh, since who is admitted is part of the result."""
    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder, "frames.jsonl")
        options = ("--gallery", Path(folder, "gallery.db"), "--pack", pack, "--models", MODELS)
        output_of(BINARY, "enroll", scene / "people", *options, tolerated=1)  # A blurred photo may be skipped.
        output_of(BINARY, "scan", scene / "scene.mp4", "--jsonl", results, *options)
        return dict(json.loads(tool("scene.py", "score", scene, results)))
