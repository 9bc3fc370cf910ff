"""`enroll` and `people list`, on SFace's real weights."""

import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing

import cv2
import numpy as np
import pytest


@pytest.fixture
def gallery(l1face_sface):
    return l1face_sface.home / ".local/share/l1face/gallery.db"


@pytest.fixture
def salley(sample_media):
    return sample_media / "people/John Salley"


@pytest.fixture
def shimkus(sample_media):
    return sample_media / "people/John Shimkus"


def enrolled(l1face):
    return {person["name"]: person["templates"] for person in json.loads(l1face("people", "list", "--json").stdout)}


def query(gallery, sql):
    with closing(sqlite3.connect(gallery)) as database:
        return database.execute(sql).fetchall()


def vectors(gallery):
    return np.array(
        [np.frombuffer(blob, "<f4") for (blob,) in query(gallery, "SELECT vector FROM templates ORDER BY id")]
    )


def side_by_side(file, *photos):
    """Writes the photos at one size, with a margin, and returns the file."""
    tiles = [np.pad(cv2.resize(cv2.imread(str(photo)), (160, 160)), ((40, 40), (40, 40), (0, 0))) for photo in photos]
    cv2.imwrite(str(file), np.hstack(tiles))
    return file


def test_a_sub_folder_or_a_stem_is_a_person(l1face_sface, gallery, salley, shimkus, tmp_path):
    shutil.copytree(salley, tmp_path / "Zoe\u0308 O'Neil/2024")
    shutil.copy(shimkus / "1.jpg", tmp_path / "李.JPG")
    (tmp_path / "notes.txt").write_text("not a photo")
    assert "李: 1 new template\n" in l1face_sface("enroll", f"{tmp_path}/").stdout
    assert enrolled(l1face_sface) == {"Zoë O'Neil": 3, "李": 1}
    assert l1face_sface("people", "list").stdout.splitlines()[1].split() == ["Zoë", "O'Neil", "3"]
    assert gallery.stat().st_mode & 0o777 == 0o600


def test_the_same_photo_adds_nothing(l1face_sface, gallery, salley, tmp_path):
    copy = shutil.copy(salley / "1.jpg", tmp_path / "renamed.jpg")
    assert (
        l1face_sface("enroll", "--name", "A", salley / "1.jpg", copy).stdout
        == "A: 1 new template, 1 already enrolled\n"
    )
    before = gallery.read_bytes()
    assert l1face_sface("enroll", "--name", "A", copy).stdout == "A: 0 new templates, 1 already enrolled\n"
    assert gallery.read_bytes() == before


def test_a_crop_shows_the_enrolled_face_unless_declined(l1face_sface, gallery, salley, tmp_path):
    l1face_sface("enroll", "--name", "A", salley / "1.jpg")
    l1face_sface("enroll", "--name", "A", salley / "2.jpg", "--no-crops")
    [(jpeg, landmarks)] = query(gallery, "SELECT jpeg, landmarks FROM crops")
    crop = tmp_path / "crop.jpg"
    crop.write_bytes(jpeg)
    [face] = json.loads(l1face_sface("detect", crop).stdout)["faces"]
    assert np.abs(np.ravel(face["landmarks"]) - np.frombuffer(landmarks, "<f4")).max() < 8
    l1face_sface("embed", crop, "--out", tmp_path / "crop.npy")
    first, second = vectors(gallery) @ np.load(tmp_path / "crop.npy")[0]
    assert first > max(0.93, second)


def test_a_video_gives_a_few_templates_once(l1face_sface, gallery, sample_media):
    l1face_sface("enroll", "--name", "Presenter", sample_media / "hello.mp4")
    found = vectors(gallery)
    assert 2 <= len(found) <= 5
    assert (found @ found.T).min() > 0.363
    assert "0 new templates" in l1face_sface("enroll", "--name", "Presenter", sample_media / "hello.mp4").stdout


def test_other_photos_tell_who_is_meant_in_a_group(l1face_sface, gallery, salley, shimkus, tmp_path):
    both = side_by_side(tmp_path / "both.png", salley / "2.jpg", shimkus / "2.jpg")
    assert "both.png: shows several people" in l1face_sface.error("enroll", "--name", "A", both)
    assert not gallery.exists()
    l1face_sface("enroll", "--name", "A", both, salley / "1.jpg")
    l1face_sface("enroll", "--name", "B", both, shimkus / "1.jpg")
    a_alone, a_in_group, b_alone, b_in_group = vectors(gallery)
    assert a_in_group @ a_alone > a_in_group @ b_alone
    assert b_in_group @ b_alone > b_in_group @ a_alone


def test_a_bad_file_gets_one_line_and_changes_nothing(l1face_sface, sample_media, tmp_path):
    photo = (sample_media / "people/Joe Biden/1.jpg").read_bytes()
    contents = {
        "empty.jpg": b"",
        "text.jpg": b"Dear diary",
        "short.jpg": photo[: len(photo) // 2],
        "short.mp4": (sample_media / "hello.mp4").read_bytes()[:3000],
        "faceless.png": cv2.imencode(".png", np.zeros((99, 99, 3), np.uint8))[1].tobytes(),
    }
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    for name in [*contents, "missing.jpg"]:
        assert f"{tmp_path / name}: " in l1face_sface.error("enroll", "--name", "A", tmp_path / name)
    assert not (l1face_sface.home / ".local").exists()


def test_a_bad_file_or_name_does_not_stop_the_rest(l1face_sface, salley, tmp_path):
    shutil.copytree(salley, tmp_path / "A")
    (tmp_path / "A/0.jpg").touch()
    shutil.copy(salley / "1.jpg", tmp_path / os.fsdecode(b"Ren\xe9.jpg"))
    empty, latin1 = l1face_sface("enroll", tmp_path, status=1).stderr.splitlines()
    assert "0.jpg: the file is empty" in empty
    assert "UTF-8" in latin1
    assert enrolled(l1face_sface) == {"A": 3}


def test_wrong_inputs_are_explained(l1face_sface, salley, tmp_path):
    assert "holds no photos" in l1face_sface.error("enroll", tmp_path)
    assert "absent: no such folder" in l1face_sface.error("enroll", tmp_path / "absent")
    assert "--name" in l1face_sface("enroll", salley / "1.jpg", status=2).stderr
    assert "empty" in l1face_sface("enroll", "--name", " ", salley / "1.jpg", status=2).stderr


def test_a_bad_gallery_gets_one_line_and_stays_as_it_is(l1face_sface, gallery, salley):
    l1face_sface("enroll", "--name", "A", salley / "1.jpg")
    whole = gallery.read_bytes()
    for content in [b"", whole[: len(whole) // 2], (salley / "1.jpg").read_bytes()]:
        gallery.write_bytes(content)
        for command in [("enroll", "--name", "B", salley / "2.jpg"), ("people", "list")]:
            assert f"{gallery}: " in l1face_sface.error(*command)
        assert gallery.read_bytes() == content
        assert list(gallery.parent.iterdir()) == [gallery]


def test_another_embedder_is_refused(l1face, l1face_sface, gallery, salley, test_models):
    l1face_sface("enroll", "--name", "A", salley / "1.jpg")
    before = gallery.read_bytes()
    other = ("--pack", test_models / "sface_floats.json", "--gallery", gallery)
    assert "made by the embedder of sface" in l1face.error("enroll", "--name", "B", salley / "2.jpg", *other)
    assert gallery.read_bytes() == before
    assert "this pack cannot use it" in l1face("info", *other).stdout


def test_processes_enrol_side_by_side(l1face_sface, salley):
    commands = [l1face_sface.command("enroll", "--name", name, salley / "1.jpg") for name in "ABC"]
    processes = [subprocess.Popen(command, env=l1face_sface.env) for command in commands]
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert enrolled(l1face_sface) == {"A": 1, "B": 1, "C": 1}


def test_listing_needs_no_models_and_creates_nothing(l1face, tmp_path):
    assert enrolled(l1face) == {}
    assert "typo.db: no such gallery" in l1face.error("people", "list", "--gallery", tmp_path / "typo.db")
    assert [*l1face.home.iterdir(), *tmp_path.iterdir()] == []


# Each spoilt face still scores far above the detector's threshold, so every CPU's kernels find it.
@pytest.mark.parametrize(
    ("cause", "person", "spoil"),
    [
        ("too small", "John Shimkus", lambda photo: cv2.resize(photo, (41, 41), interpolation=cv2.INTER_AREA)),
        ("too blurred", "John Shimkus", lambda photo: cv2.GaussianBlur(photo, (0, 0), 7)),
        ("too dark", "Barack Obama", lambda photo: photo // 12),
    ],
)
def test_a_poor_face_is_skipped_with_its_cause(l1face_sface, sample_media, shimkus, tmp_path, cause, person, spoil):
    poor = side_by_side(tmp_path / "poor.png", sample_media / "people" / person / "1.jpg")
    cv2.imwrite(str(poor), spoil(cv2.imread(str(poor))))
    assert f"poor.png: the face is {cause}" in l1face_sface.error("enroll", "--name", "A", poor, shimkus / "2.jpg")
    assert enrolled(l1face_sface) == {"A": 1}


def test_a_face_that_matches_someone_else_is_enrolled_with_a_warning(l1face_sface, salley, shimkus, tmp_path):
    for name, photo in {"A": salley / "1.jpg", "B": shimkus / "1.jpg", "C": salley / "2.jpg"}.items():
        shutil.copy(photo, tmp_path / f"{name}.jpg")
    [in_one_run] = l1face_sface("enroll", tmp_path).stderr.splitlines()
    assert "C.jpg: enrolled as C, but also matches A" in in_one_run
    assert not l1face_sface("enroll", "--name", "B", shimkus / "2.jpg").stderr
    assert "matches B" in l1face_sface("enroll", "--name", "D", shimkus / "1.jpg").stderr
    assert enrolled(l1face_sface) == {"A": 1, "B": 2, "C": 1, "D": 1}


def test_threads_do_not_change_the_result(l1face_sface, sample_media, tmp_path):
    for copy in "ab":
        for person in (sample_media / "people").iterdir():
            shutil.copytree(person, tmp_path / "people" / f"{person.name} {copy}")
    one, three = (
        l1face_sface("enroll", tmp_path / "people", "--threads", n, "--gallery", tmp_path / f"{n}.db") for n in (1, 3)
    )
    assert (one.stdout, one.stderr) == (three.stdout, three.stderr)
    assert np.array_equal(vectors(tmp_path / "1.db"), vectors(tmp_path / "3.db"))
