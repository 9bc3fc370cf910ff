"""Sure and doubtful names, and that they do not depend on how the work was done."""

import json

import cv2
import numpy as np
import pytest
from support.archives import rows


@pytest.fixture
def doubtful(l1face_sface, sample_media, tmp_path):
    """A photo of Simm, whose only template falls a little short of it."""
    photo = sample_media / "photos/simm.jpg"
    l1face_sface("embed", photo, "--out", tmp_path / "face.npy")
    face = np.load(tmp_path / "face.npy")[0]
    other = np.random.default_rng(1).normal(size=face.size)
    other -= (other @ face) * face
    np.save(tmp_path / "template.npy", [0.42 * face + 0.907 * other / np.linalg.norm(other)])
    (tmp_path / "names.txt").write_text("=Simm\n")
    l1face_sface("people", "import", tmp_path / "template.npy", "--names", tmp_path / "names.txt")
    return photo


def test_a_doubtful_match_is_offered_and_stays_a_stranger(l1face_sface, doubtful):
    (face,) = json.loads(l1face_sface("scan", doubtful, "--jsonl", "-").stdout)["faces"]
    assert (face["name"], face["unknown"], face["maybe"]) == (None, 1, "=Simm")
    plain = l1face_sface("scan", doubtful)
    assert "Simm" not in plain.stdout and "--maybe" in plain.stderr
    assert "was not found" in l1face_sface("scan", doubtful, "--person", "=Simm").stdout
    assert "unknown 1 (maybe =Simm)" in l1face_sface("scan", doubtful, "--person", "=Simm", "--maybe").stdout
    (row,) = rows(l1face_sface("scan", doubtful, "--maybe", "--csv", "-"))
    assert (row["person"], row["maybe"]) == ("unknown 1", "'=Simm")
    (row,) = rows(l1face_sface("scan", doubtful, "--false-alarm", 0.3, "--csv", "-"))
    assert row["person"] == "'=Simm" and "maybe" not in row


def test_a_doubtful_match_is_blurred_and_not_erased(l1face_sface, doubtful, tmp_path):
    index = ("--index", tmp_path / "index")
    l1face_sface("scan", doubtful, *index, "--person", "=Simm", "--maybe", "--blurred", tmp_path / "copy.png")
    x, y, width, height = map(
        int, json.loads(l1face_sface("scan", doubtful, *index, "--jsonl", "-").stdout)["faces"][0]["box"]
    )
    change = cv2.absdiff(cv2.imread(str(doubtful)), cv2.imread(str(tmp_path / "copy.png")))
    assert change[y : y + height, x : x + width].mean() > 8

    assert "1 stranger may be them too" in l1face_sface("people", "forget", "=Simm", "--yes").stderr
    assert [row["person"] for row in rows(l1face_sface("scan", *index, "--csv", "-"))] == ["unknown 1"]


def test_names_depend_on_neither_threads_nor_what_came_first(l1face_sface, shared_data, tmp_path):
    people = sorted((shared_data / "families").iterdir())[:40]
    (portraits := tmp_path / "portraits").mkdir()
    for person in people[::2]:
        (portraits / f"{person.name}.jpg").symlink_to(min(person.iterdir()))

    def names(*arguments):
        found = rows(l1face_sface("scan", *arguments, "--maybe", "--csv", "-"))
        return {(row["file"], "" if "unknown" in row["person"] else row["person"], row["maybe"]) for row in found}

    names(*people, "--index", tmp_path / "first", "--threads", 3)
    l1face_sface("enroll", portraits)
    expected = names(*people, "--threads", 1)
    assert len({name for _, name, _ in expected}) > 15
    assert names("--index", tmp_path / "first") == expected
