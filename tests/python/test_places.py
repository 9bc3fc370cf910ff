"""What a Collection is told of places in a picture: drawn faces, splits, face tags and masks."""

import shutil

import cv2
import numpy as np
import pytest
from support.archives import make_older
from support.exiftool import tag_faces
from support.footage import ffmpeg

l1face = pytest.importorskip("l1face", reason="./run test builds it")
pytestmark = pytest.mark.filterwarnings("ignore:these faces are too small")

SIMM, SALLEY, MISSED = (60, 45, 80, 110), (260, 45, 80, 110), (470, 60, 60, 80)


@pytest.fixture
def picture(sample_media):
    """Simm, Salley, and a patch of grain in which no face is found."""
    faces = [cv2.resize(cv2.imread(str(sample_media / f"photos/{it}.jpg")), (200, 200)) for it in ("simm", "salley")]
    rest = np.full((200, 200, 3), 128, np.uint8)
    rest[60:140, 70:130] = cv2.resize(np.random.default_rng(1).integers(0, 255, (16, 12, 3), np.uint8), (60, 80))
    return np.hstack([*faces, rest])


@pytest.fixture
def photo(picture, tmp_path):
    (tmp_path / "media").mkdir()
    cv2.imwrite(str(file := tmp_path / "media/three.png"), picture)
    return file


@pytest.fixture
def archive(gallery, photo, tmp_path):
    archive = l1face.Archive(tmp_path / "index", gallery)
    archive.add(photo.parent)
    return archive


@pytest.fixture
def collection(archive, tmp_path):
    return l1face.Collection(tmp_path / "index", archive.gallery)


def names(archive):
    return sorted(row.name or "?" for row in archive.appearances())


def scan_again(archive, index):
    make_older(index)
    assert archive.refresh().decoded > 0


def hidden(archive, photo):
    archive.write_blurred(copy := photo.parent.with_name("copy.png"), photo)
    change = cv2.absdiff(cv2.imread(str(copy)), cv2.imread(str(photo)))
    return [bool(change[y + 20 : y + h - 20, x + 15 : x + w - 15].mean() > 3) for x, y, w, h in (SIMM, SALLEY, MISSED)]


def test_a_drawn_face_takes_any_name_and_outlasts_scans_and_edits(collection, archive, photo, picture, tmp_path):
    assert hidden(archive, photo) == [False, True, False]
    stranger = collection.add_face(photo, MISSED)
    assert stranger.subject.unknown and hidden(archive, photo) == [False, True, True]
    collection.undo(stranger)
    assert names(archive) == ["?", "Simm"] and hidden(archive, photo) == [False, True, False]

    collection.add_face(photo, MISSED, "Baby")
    for box, cause in (((20, 0, 150, 190), "already"), (MISSED, "already"), ((900, 0, 50, 50), "4 pixels")):
        with pytest.raises(ValueError, match=cause):
            collection.add_face(photo, box)
    scan_again(archive, tmp_path / "index")
    assert names(archive) == ["?", "Baby", "Simm"] and collection.picture(collection.profile("Baby").track)
    cv2.imwrite(str(photo), picture[:, 20:])
    archive.add(photo)
    assert names(archive) == ["?", "Baby", "Simm"]

    collection.forget("Baby")
    scan_again(archive, tmp_path / "index")
    assert names(archive) == ["?", "Simm"]
    with pytest.raises(ValueError, match="erased"):
        collection.add_face(photo, (450, 60, 60, 80))
    assert hidden(archive, photo)[2]


def test_a_drawn_face_comes_back_with_its_file(collection, archive, photo, tmp_path):
    collection.add_face(photo, MISSED, "Baby")
    photo.rename(tmp_path / "away.png")
    assert archive.prune(photo.parent) == 3
    (tmp_path / "away.png").rename(photo)
    archive.add(photo)
    assert names(archive) == ["?", "Baby", "Simm"]


def test_an_edit_passes_no_name_to_another_face_and_shows_no_more(collection, archive, photo, picture, sample_media):
    tag_faces(f"{photo}.xmp", (600, 200), {"Ada": SALLEY, "Baby": MISSED})
    collection.accept_tags()
    picture[:, 200:400] = cv2.resize(cv2.imread(str(sample_media / "people/John Shimkus/1.jpg")), (200, 200))
    cv2.imwrite(str(photo), picture)
    archive.add(photo)
    assert names(archive) == ["?", "Baby", "Simm"]

    picture[:, :400] = 128
    cv2.imwrite(str(alone := photo.with_name("alone.png")), picture)
    archive.add(alone)
    collection.add_face(alone, MISSED)
    cv2.imwrite(str(alone), picture + 1)
    assert hidden(archive, alone)[2]


@pytest.fixture
def video(photo, archive):
    """The photo, moving left by 20 pixels a second."""
    ffmpeg("-loop", 1, "-r", 10, "-i", photo, "-t", 3, "-vf", "crop=540:200:20*t:0", file := photo.with_name("a.mp4"))
    photo.unlink()
    archive.add(photo.parent)
    return file


def times(archive, name):
    return [(round(row.start, 2), round(row.end, 2)) for row in archive.appearances(name)]


def test_a_face_that_is_drawn_on_a_video_is_followed(collection, archive, video):
    collection.add_face(video, (440, 60, 60, 80), "Baby", time=1.53)
    assert times(archive, "Baby") == [(0, 3)]
    assert [it.clear[-1][0] for it in collection.masks(video)[::10]] == pytest.approx([470, 450, 430], abs=3)


@pytest.mark.filterwarnings("ignore:enrolled as Twin")
@pytest.mark.parametrize(("forgotten", "left"), [("Simm", ("Twin", 1)), ("Twin", ("Simm", 2))])
def test_each_part_of_a_split_track_has_its_own_name(collection, archive, video, tmp_path, forgotten, left):
    (whole,) = collection.faces("Simm")
    with pytest.raises(ValueError, match="before and after"):
        collection.split(whole, 0)
    collection.undo(collection.split(whole, 1))
    assert collection.faces("Simm") == [whole] and times(archive, "Simm") == [(0, 3)]

    collection.move(whole, "Simm")
    split = collection.split(whole, 2.04)
    collection.move(max(collection.faces("Simm"), key=lambda it: it.time), "Twin")
    for _ in range(2):
        assert (times(archive, "Simm"), times(archive, "Twin")) == ([(0, 2)], [(2, 3)])
        assert [len(it.clear) for it in collection.masks(video, kept="Twin")] == [0] * 20 + [1] * 10
        scan_again(archive, tmp_path / "index")
    with pytest.raises(ValueError, match="one part"):
        collection.undo(split)
    collection.forget(forgotten)
    scan_again(archive, tmp_path / "index")
    assert [(row.name, round(row.end - row.start)) for row in archive.appearances() if row.name] == [left]


def test_a_fast_scans_name_does_not_cross_a_cut(gallery, picture, tmp_path):
    for number in range(50):
        left = 200 if 12 <= number < 33 else 0
        cv2.imwrite(str(tmp_path / f"{number:02}.png"), picture[:, left : left + 200])
    ffmpeg("-r", 25, "-i", tmp_path / "%02d.png", "-pix_fmt", "yuv420p", video := tmp_path / "cuts.mp4")
    l1face.Archive(tmp_path / "index", gallery).add(video, preset="fast")
    masks = l1face.Collection(tmp_path / "index", gallery).masks(video)
    assert [bool(it.hidden) and not it.clear for it in masks] == [12 <= number < 33 for number in range(50)]


def test_masks_are_added_and_removed_by_hand(collection, archive, photo, tmp_path):
    collection.add_mask(photo, MISSED)
    on_simm = collection.add_mask(photo, SIMM)
    assert len(collection.masks(photo)[0].hidden) == 3 and hidden(archive, photo) == [True, True, True]
    collection.undo(on_simm)
    collection.remove_mask(photo, (300, 100))
    scan_again(archive, tmp_path / "index")
    assert hidden(archive, photo) == [False, False, True]
    with pytest.raises(FileNotFoundError, match="nothing is hidden"):
        collection.remove_mask(photo, (300, 100))


def test_an_area_in_a_video_is_hidden_for_its_time(collection, video):
    collection.add_mask(video, MISSED, start=1, end=1.55)
    collection.masks(video)
    collection.remove_mask(video, (260, 100), time=2)
    assert [len(it.hidden) for it in collection.masks(video)] == [0] * 10 + [1] * 6 + [0] * 14


def test_tags_name_nobody_until_they_are_accepted(collection, archive, gallery, photo):
    tag_faces(f"{photo}.xmp", (600, 200), {"Simm": SIMM, "Ada": SALLEY, "Baby": MISSED})
    assert {it.name: bool(it.track) for it in collection.tags()} == {"Simm": True, "Ada": True, "Baby": False}
    assert names(archive) == ["?", "Simm"] and hidden(archive, photo) == [False, True, False]

    collection.undo(collection.accept_tags())
    assert names(archive) == ["?", "Simm"] and list(gallery.people()) == ["Simm"]
    assert collection.accept_tags("ada").description == "Accepted 1 tag of Ada"
    assert hidden(archive, photo) == [False, False, False] and gallery.templates("Ada")
    collection.accept_tags()
    assert names(archive) == ["Ada", "Baby", "Simm"] and collection.tags() == []


def test_a_tag_gives_way_to_what_the_user_has_said(collection, archive, gallery, photo, picture, tmp_path):
    collection.name(collection.profiles("strangers")[0], "Ada")
    tag_faces(f"{photo}.xmp", (600, 200), {"Bob": SALLEY})
    assert collection.tags() == []
    collection.forget("Ada")
    collection.reject(collection.faces("Simm"))
    cv2.imwrite(str(later := photo.with_name("later.png")), picture[:, 200:])
    archive.add(later)
    tag_faces(f"{later}.xmp", (400, 200), {"ADA": SIMM})
    for names_now in (("Simm", "Ada"), ("John", "Bob")):
        tag_faces(f"{photo}.xmp", (600, 200), dict(zip(names_now, (SIMM, SALLEY), strict=True)))
        assert collection.tags() == []
    with pytest.raises(FileNotFoundError, match="no such tag"):
        collection.accept_tags()
    (folder := tmp_path / "later").mkdir()
    for file in (later, f"{later}.xmp"):
        shutil.copy(file, folder)
    with pytest.warns(l1face.InputWarning, match="ADA was forgotten"):
        gallery.enroll_folder(folder, from_tags=True)
    assert list(gallery.people()) == ["Simm"]
