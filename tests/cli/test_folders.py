"""An index follows its folders: files that are copied, replaced or deleted, and folders that are away."""

import shutil

import pytest
from PIL import Image, ImageEnhance
from server import Server
from support.archives import labels, sql

ALL = {"salley": "unknown 1", "simm": "Simm", "simm2": "Simm"}


@pytest.fixture
def media(sample_media, tmp_path):
    (folder := tmp_path / "media/trip").mkdir(parents=True)
    shutil.copy(sample_media / "people/John Simm/2.jpg", folder / "simm2.jpg")
    for name in ("simm.jpg", "salley.jpg"):
        shutil.copy(sample_media / "photos" / name, folder.parent)
    return folder.parent


@pytest.fixture
def index(l1face_sface, sample_media, media, tmp_path):
    l1face_sface("enroll", "--name", "Simm", sample_media / "people/John Simm/1.jpg")
    assert labels(l1face_sface, media, "--index", tmp_path / "index") == ALL
    return tmp_path / "index"


def count_tracks(index):
    return sql(index, "SELECT count(*) FROM tracks")[0][0]


def test_a_deleted_file_leaves_at_once_its_faces_later_and_its_decisions_never(l1face_sface, media, index, tmp_path):
    l1face_sface("people", "reject", "Simm", media / "simm.jpg", "--index", index)
    before = labels(l1face_sface, "--index", index)
    binned = (media / "simm.jpg").rename(tmp_path / "simm.jpg")
    for days, tracks in ((0, 3), (29, 3), (2, 2)):
        sql(index, f"UPDATE pictures SET gone = gone - {days} * 86400")
        l1face_sface("scan", media, "--index", index)
        assert set(labels(l1face_sface, "--index", index)) == {"salley", "simm2"}
        assert count_tracks(index) == tracks
    shutil.copy(binned, media / "trip")
    assert labels(l1face_sface, media, "--index", index) == before != ALL


@pytest.mark.parametrize("how", ["missing", "empty", "excluded"])
def test_a_folder_that_is_away_is_still_answered_for(l1face_sface, media, index, how):
    if how != "excluded":
        shutil.rmtree(media / "trip")
    if how == "empty":
        (media / "trip/.Trash").mkdir(parents=True)
    said = l1face_sface("scan", media, "--index", index, *("--exclude", "trip") * (how == "excluded")).stderr
    assert f"{media}/trip: is {how}, and the index keeps its 1 file" in said
    l1face_sface("index", "prune", "--index", index)
    assert labels(l1face_sface, "--index", index) == ALL
    l1face_sface("index", "prune", media / "trip", "--index", index)
    assert count_tracks(index) == (3 if how == "excluded" else 2)


def test_a_renamed_folder_is_not_waited_for(l1face_sface, media, index):
    renamed = media.rename(media.with_name("renamed"))
    assert labels(l1face_sface, renamed, "--index", index) == ALL
    (renamed / "salley.jpg").unlink()
    l1face_sface("scan", renamed, "--index", index)
    assert set(labels(l1face_sface, "--index", index)) == {"simm", "simm2"}


def test_serve_starts_without_its_folder(l1face_sface, media, index):
    shutil.rmtree(media)
    with Server(l1face_sface, media, "--index", index) as server:
        server.wait_for(lambda: "is missing" in server.errors())
        assert server.settle()["files"] == 3


def test_copies_count_once_and_each_gets_its_sidecar(l1face_sface, media, index):
    shutil.copy(media / "simm.jpg", media / "trip/album.jpg")
    assert "Decoded now: 0." in l1face_sface("scan", media, "--index", index, "--xmp").stderr
    assert len(labels(l1face_sface, "--index", index)) == count_tracks(index) == 3
    assert sorted(file.name.split(".")[0] for file in media.rglob("*.xmp")) == ["album", "simm", "simm2"]


def test_an_edited_photo_keeps_its_decisions_and_another_inherits_none(l1face_sface, sample_media, media, index):
    photo = media / "simm.jpg"
    l1face_sface("people", "reject", "Simm", photo, "--index", index)
    rejected = labels(l1face_sface, "--index", index)
    with Image.open(photo) as picture:
        edited = ImageEnhance.Contrast(picture.crop((4, 4, picture.width, picture.height))).enhance(1.2)
    edited.save(photo, quality=80)
    assert labels(l1face_sface, media, "--index", index) == rejected != ALL
    shutil.copy(sample_media / "people/John Simm/1.jpg", photo)
    assert labels(l1face_sface, media, "--index", index) == ALL
