"""A short, seeded part of `./run accuracy`, which holds the tuned constants to what they achieve.

Each floor lies a little below today's figure, since a CPU without FMA rounds otherwise. Raise it when the figure rises.
"""

import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

sys.path.append(str(Path(__file__).parents[1] / "bench"))
from judging import PACKS, judge, score_scene
from scan_runs import tool

PACK = PACKS["SFace"]

pytestmark = [pytest.mark.integration, pytest.mark.usefixtures("binary", "test_models")]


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
    """One track is a hundredth of its faces, and one lookalike's name hangs on how the kernels round."""
    tool("scene.py", "make", shared_data / "lfw", tmp_path / "scene", "--seed", 1, "--seconds", 60, "--enrolled", 100)
    figures = score_scene(tmp_path / "scene", PACK)
    check(
        figures,
        {"found": 0.97, "named": 0.88},
        {"misnamed": 0.015, "ghosts": 0.015, "name_changes": 0.1, "track_changes": 0.2},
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
            "profile_named": 0.65,
        },
        {"misnamed": 0.01, "strangers_named": 0.02},
    )


def test_groups_of_strangers(shared_data, tmp_path):
    check(judge("groups", first_of(shared_data / "cfp", 20, tmp_path), PACK), {"precision": 0.99, "recall": 0.81}, {})


def test_a_family_album(shared_data, tmp_path):
    """These families are among those that the whitening was not made from."""
    (part := tmp_path / "families").mkdir()
    people = sorted((shared_data / "families").iterdir())
    unseen = sorted({person.name[:5] for person in people})[1::2][:32]
    for person in people:
        if person.name[:5] in unseen:
            shutil.copytree(person, part / person.name, copy_function=os.symlink)
    check(judge("album", part, PACK), {"precision": 0.97, "recall": 0.58}, {"strangers_named": 0.001})


def test_one_child_among_classmates(shared_data):
    check(judge("classmates", shared_data / "ages", PACK), {"right": 11}, {"wrong": 3})


def test_blurred_copies_of_crowds(shared_data):
    floors = {"hidden_from_32": 0.96, "hidden_20_to_32": 0.88}
    check(judge("hiding", shared_data / "wider", PACK), floors, {"spilt": 0.015})


def test_clips_of_one_person(shared_data, tmp_path):
    figures = judge("alone", first_of(shared_data / "alone", 6, tmp_path), PACK)
    check(figures, {"frames_with_a_face": 0.99, "clips_with_one_person": 1}, {"frames_with_two": 0})


def test_the_cast_of_a_drama(shared_data):
    """All of it, since a poor track is named through its person's other clips."""
    check(
        judge("series", shared_data / "series", PACK), {"speakers_named": 0.81, "cast_time": 0.62}, {"absent_time": 0}
    )


def test_the_built_in_calibration_holds_for_people_it_has_not_seen(shared_data, test_models):
    """It was made from the first, third and so on by name. In a smaller gallery, the share is kept for relatives."""
    l1face = pytest.importorskip("l1face", reason="./run test builds it")
    models, rows = l1face.Models("sface", test_models), []
    for person in sorted((shared_data / "lfw").glob("*/"))[1::2][:1400]:
        photo = l1face.read_photo(min(person.iterdir()))
        face = min(models.detect(photo), key=lambda it: abs(it.box[0] + it.box[2] / 2 - 125))
        rows.append(models.embed(photo, landmarks=[face.landmarks])[0])
    shares = []
    for seed in range(20):
        enrolled, strangers = np.split(np.random.default_rng(seed).permutation(rows), [1000])
        gallery = l1face.Gallery.in_memory(models)
        gallery.add([f"Person {i}" for i in range(1000)], enrolled)
        shares.append(gallery.search(strangers).matched.mean())
    check({"strangers": np.mean(shares)}, {"strangers": 0.001}, {"strangers": 0.01})


def test_faces_that_score_high_with_everyone_cost_dlib_few_names(shared_data, test_models):
    l1face = pytest.importorskip("l1face", reason="./run test builds it")
    rows = np.load(shared_data / "embeddings/dlib.npy")
    who = np.array([line.rsplit("_", 1)[0] for line in (shared_data / "embeddings/photos.txt").read_text().split()])
    firsts = np.unique(who, return_index=True)[1]
    figures = []
    for seed in range(5):
        enrolled = np.random.default_rng(seed).permutation(firsts)[:1000]
        gallery = l1face.Gallery.in_memory(l1face.Models("dlib", test_models))
        gallery.add(who[enrolled].tolist(), rows[enrolled])
        others = np.setdiff1d(np.arange(len(rows)), enrolled)
        found, is_known = gallery.search(rows[others], false_alarm=0.01), np.isin(who[others], who[enrolled])
        is_right = found.matched[:, 0] & (np.array(found.names)[:, 0] == who[others])
        figures.append([is_right[is_known].mean(), found.matched[~is_known].mean()])
    check(dict(zip(["named", "strangers"], np.mean(figures, 0), strict=True)), {"named": 0.57}, {"strangers": 0.012})
