"""Collection: every change that the page can make, and undoing it."""

import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from support.footage import ffmpeg

l1face = pytest.importorskip("l1face", reason="./run test builds it")


@pytest.fixture
def media(sample_media, tmp_path):
    for name in ("Simm", "Salley", "Shimkus"):
        shutil.copytree(sample_media / f"people/John {name}", tmp_path / "media" / name)
    return tmp_path / "media"


@pytest.fixture
def archive(gallery, media, tmp_path):
    archive = l1face.Archive(tmp_path / "index", gallery)
    archive.add(media)
    return archive


@pytest.fixture
def collection(archive, tmp_path):
    return l1face.Collection(tmp_path / "index", archive.gallery)


def everything(collection):
    shelves = ("people", "strangers", "hidden")
    return {it.person: (it, collection.faces(it)) for shelf in shelves for it in collection.profiles(shelf)}


def stranger_in(collection, folder):
    return next(it for it in collection.profiles("strangers") if folder in collection.faces(it)[0].file)


def test_each_change_shows_in_an_archive_and_can_be_undone(collection, archive, gallery, sample_media):
    salley, shimkus = stranger_in(collection, "Salley"), stranger_in(collection, "Shimkus")
    simms, (template,) = collection.faces("simm"), gallery.templates("Simm")
    changes = [
        lambda: collection.name(salley, "Salley"),
        lambda: collection.name("Simm", "John"),
        lambda: collection.merge(salley, into=shimkus),
        lambda: collection.merge(salley, into="Simm"),
        lambda: collection.name([salley, shimkus], "Both"),
        lambda: collection.merge([salley, shimkus], into=salley),
        lambda: collection.hide([salley, "Simm"]),
        lambda: collection.set_cover(simms[0]),
        lambda: collection.hide("Simm"),
        lambda: collection.hide(salley.unknown),
        lambda: collection.reject(simms[0]),
        lambda: collection.dismiss(simms[:2]),
        lambda: collection.move(simms[0].track, to=salley),
        lambda: collection.move(collection.faces(shimkus), to="Someone new"),
        lambda: collection.enroll("Salley", sample_media / "photos/salley.jpg"),
        lambda: collection.remove_template(template.id),
    ]
    before = everything(collection), gallery.people()
    for make in changes:
        change = make()
        after = everything(collection)
        assert after != before[0], change.description
        shown = sorted((face.file, person) for person, (_, faces) in after.items() for face in faces)
        assert sorted((row.file, row.person) for row in archive.appearances()) == shown
        collection.undo(change)
        assert (everything(collection), gallery.people()) == before, change.description


def test_a_cover_outlasts_another_scan(collection, archive, media):
    face = next(it for it in collection.faces("Simm") if it.track != collection.profile("Simm").track)
    collection.set_cover(face)
    archive.add(media, min_face=30)
    (again,) = (it for it in collection.faces("Simm") if it.file == face.file)
    assert face.track != again.track == collection.profile("Simm").track


def test_a_cover_has_no_black_wedge(collection, archive, sample_media, tmp_path):
    whole = sample_media / "photos/obama-speaking.jpg"
    ffmpeg("-i", whole, "-vf", "rotate=0.4,crop=400:480:130:130", tilted := tmp_path / "tilted.jpg")
    archive.add(tilted)
    (track,) = (row.track for row in archive.appearances() if Path(row.file) == tilted)
    stored, shown = (
        cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR).astype(int)
        for jpeg in (collection.picture(track), collection.cover_picture(track))
    )
    assert (stored.max(axis=2) < 8).mean() > 0.2
    assert (shown.max(axis=2) < 8).mean() < 0.002
    assert abs(stored - shown)[70:140, 70:125].mean() < 3


def test_doubts_are_settled_together(archive, gallery, sample_media, tmp_path):
    gallery.enroll("Salley", sample_media / "photos/salley.jpg")
    collection = l1face.Collection(tmp_path / "index", gallery, threshold=0.999)
    (salley,), (simm,) = collection.doubts("Salley"), collection.doubts("Simm")
    assert collection.likeliest(salley.stranger)[0].name == "Salley"
    collection.settle(yes=[salley], no=[simm])
    assert (collection.profile("Salley").faces, collection.doubts()) == (3, [])


def test_undo_never_overrides_what_has_happened_since(collection, gallery):
    renaming = collection.name("Simm", "John")
    gallery.rename("John", "Johnny")
    with pytest.raises(ValueError, match="cannot be undone"):
        collection.undo(renaming)
    removal = collection.remove_template(gallery.templates("Johnny")[0].id)
    gallery.forget("Johnny")
    with pytest.raises(ValueError, match="cannot be undone"):
        collection.undo(removal)
    assert gallery.people() == {}


def test_a_question_is_answered_once(archive, tmp_path):
    strict = l1face.Collection(tmp_path / "index", archive.gallery, threshold=0.9)
    question = next(it for it in strict.questions() if it.other.name == "Simm")
    strict.answer(question, same=True)
    assert question not in strict.questions()
    assert {face.track for face in question.faces} <= {face.track for face in strict.faces("Simm")}


def test_a_no_holds_at_any_threshold_but_not_for_faces_that_had_the_name(archive, tmp_path):
    strict = l1face.Collection(tmp_path / "index", archive.gallery, threshold=0.9)
    question, named = next(it for it in strict.questions() if it.other.name == "Simm"), strict.faces("Simm")
    strict.answer(question, same=False)
    lenient = l1face.Collection(tmp_path / "index", archive.gallery, threshold=0.3)
    assert [face.track for face in lenient.faces("Simm")] == [face.track for face in named] != []


def test_forgetting_counts_first_and_can_be_lifted(collection, archive, gallery, media):
    (counted,) = gallery.count_to_forget("Simm").stores
    assert [Path(file).parent.name for file in counted.pictures] == ["Simm"] * counted.faces == ["Simm"] * 3
    assert collection.count_to_forget("Simm").stores == (counted,)
    assert collection.forget("Simm").id is None
    archive.add(media, refresh=True)
    assert len(archive.appearances()) == 6
    (erasure,) = archive.erasures()
    assert archive.lift(erasure) == len(erasure.files) == archive.add(media).decoded == 3
    assert len(archive.appearances()) == 9


def test_an_archive_tells_of_a_folder_that_is_away_and_prunes_it(archive, gallery, media, tmp_path):
    shutil.rmtree(media / "Salley")
    with pytest.warns(l1face.InputWarning, match="Salley: is missing"):
        assert [problem.file for problem in archive.add(media).away] == [str(media / "Salley")]
    assert (archive.prune(), archive.prune(media / "Salley")) == (0, 3)
    (copy,) = gallery.back_up(tmp_path / "backup")
    assert l1face.Archive(copy.file, gallery).appearances() == archive.appearances()
