"""A short, seeded part of `./run accuracy`, which holds the tuned constants to what they achieve.

Each floor lies a little below today's figure, since kernels round differently. Raise it when the figure rises.
"""

import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parents[1] / "bench"))
from judging import PACKS, judge, score_scene
from scan_runs import tool

PACK = PACKS["MobileFaceNet"]

pytestmark = pytest.mark.usefixtures("binary", "test_models")


def check(figures, at_least, at_most):
    low = {key: figures[key] for key, floor in at_least.items() if figures[key] < floor}
    high = {key: figures[key] for key, ceiling in at_most.items() if figures[key] > ceiling}
    assert not low | high, figures


def first_of(folder, count, tmp_path):
    (part := tmp_path / folder.name).mkdir()
    for entry in sorted(folder.iterdir())[:count]:
        (part / entry.name).symlink_to(entry)
    return part


def test_a_composed_scene(shared_data, tmp_path):
    tool("scene.py", "make", shared_data / "lfw", tmp_path / "scene", "--seed", 1, "--seconds", 20, "--enrolled", 100)
    figures = score_scene(tmp_path / "scene", PACK)
    check(
        figures,
        {"found": 0.97, "named": 0.85},
        {"misnamed": 0.01, "ghosts": 0.025, "name_changes": 0.2, "track_changes": 0.25},
    )


def test_faces_from_the_front_and_the_side(shared_data, tmp_path):
    figures = judge("poses", first_of(shared_data / "cfp", 40, tmp_path), PACK)
    check(
        figures,
        {
            "portraits_taken": 1,
            "frontal_found": 0.99,
            "profile_found": 0.98,
            "frontal_named": 0.93,
            "profile_named": 0.26,
        },
        {"misnamed": 0.01, "strangers_named": 0.02},
    )


def test_groups_of_strangers(shared_data, tmp_path):
    check(judge("groups", first_of(shared_data / "cfp", 20, tmp_path), PACK), {"precision": 0.99, "recall": 0.43}, {})


def test_clips_of_one_person(shared_data, tmp_path):
    figures = judge("alone", first_of(shared_data / "alone", 6, tmp_path), PACK)
    check(figures, {"frames_with_a_face": 0.99, "clips_with_one_person": 1}, {"frames_with_two": 0})
