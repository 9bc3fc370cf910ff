"""Scores the program with the shared tools, through its command line."""

import json
import random
import tempfile
from pathlib import Path
from statistics import mean

from scan_runs import BINARY, MODELS, PACK, output_of, tool
from shared_data import SHARED

Figures = dict[str, float]

LFW_CENTRE = 125
PACKS = {"SFace": Path(PACK), "w600k": SHARED / "data/models/w600k-scrfd.json"}
# Each test's verb in judge.py, and its folder of the shared data.
JUDGED = {
    "turns": ("turns", "lfw"),
    "fades": ("fades", "lfw"),
    "groups-lfw": ("groups", "lfw"),
    "groups-cfp": ("groups", "cfp"),
    "poses": ("poses", "cfp"),
    "alone": ("alone", "alone"),
    "series": ("series", "series"),
    "album": ("album", "families"),
    "classmates": ("classmates", "ages"),
    "hiding": ("hiding", "wider"),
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


def names_among_many(lfw: Path, pack: Path, enrolled: int = 1000) -> tuple[dict[str, Path], dict[Path, str | None]]:
    """Enrols one photo each of so many people. Returns those, and the name of the face at each photo's centre."""
    people = [person for person in sorted(lfw.iterdir()) if person.is_dir()]
    portraits = {person.name: min(person.iterdir()) for person in random.Random(1).sample(people, enrolled)}
    with tempfile.TemporaryDirectory() as folder:
        (links := Path(folder, "people")).mkdir()
        for name, photo in portraits.items():
            (links / f"{name}.jpg").symlink_to(photo)
        options = ("--gallery", Path(folder, "gallery.db"), "--pack", pack, "--models", MODELS)
        output_of(BINARY, "enroll", links, *options, tolerated=1)
        frames = map(json.loads, output_of(BINARY, "scan", *people, "--jsonl", "-", *options).splitlines())
    return portraits, {
        Path(frame["source"]): min(frame["faces"], key=lambda it: _off_centre(*it["box"]), default={"name": None})[
            "name"
        ]
        for frame in frames
    }


def name_among_many(lfw: Path, pack: Path) -> Figures:
    portraits, names = names_among_many(lfw, pack)
    named, strangers_named = [], []
    for photo, name in names.items():
        if photo.parent.name not in portraits:
            strangers_named.append(name is not None)
        elif photo != portraits[photo.parent.name]:
            named.append(name == photo.parent.name)
    return {"named": mean(named), "strangers_named": mean(strangers_named)}


def _off_centre(x: float, y: float, width: float, height: float) -> float:
    return abs(complex(x + width / 2 - LFW_CENTRE, y + height / 2 - LFW_CENTRE))
