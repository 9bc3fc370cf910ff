"""What a copy for sharing hides and keeps, and copies of the originals."""

import os
import shutil

import cv2
import numpy as np
import pytest
from support.archives import rows
from support.footage import ffmpeg

SIDE = 100


@pytest.fixture
def head(sample_media):
    """Cuts a person's face from their portrait."""

    def cut(name, side=SIDE):
        portrait = cv2.imread(str(sample_media / f"people/John {name}/1.jpg"))
        return cv2.resize(cv2.resize(portrait, (250, 250))[45:215, 45:205], (side, side), interpolation=cv2.INTER_AREA)

    return cut


def scene(*placed):
    picture = np.full((240, 480, 3), 128, np.uint8)
    for x, part in placed:
        left, right = max(x, 0), min(x + part.shape[1], 480)
        if left < right:
            picture[70 : 70 + len(part), left:right] = part[:, left - x : right - x]
    return picture


def film(frames, file):
    for number, frame in enumerate(frames):
        cv2.imwrite(str(file.parent / f"{number:03}.png"), frame)
    ffmpeg("-r", 15, "-i", file.parent / "%03d.png", "-pix_fmt", "yuv420p", "-crf", 8, file)
    return file


def frames_of(file):
    video = cv2.VideoCapture(str(file))
    return [video.read()[1] for _ in range(int(video.get(cv2.CAP_PROP_FRAME_COUNT)))]


def detail(picture, x, side=SIDE):
    """In the middle of the head at `x`. Flat blocks have none, but for their edges."""
    part = picture[70 + side // 4 : 70 + side * 3 // 4, max(x + side // 4, 0) : x + side * 3 // 4, 1].astype(int)
    return np.median(np.abs(np.diff(part, axis=0)))


@pytest.mark.parametrize("cover", ["card", "hand"])
def test_no_frame_is_clear_while_something_passes_over_a_walking_face(l1face_sface, head, tmp_path, cover):
    """The cover is grainy, so that a mask shows on it too. The face also comes in at the edge."""
    grain = np.random.default_rng(1).integers(-25, 25, (SIDE, SIDE, 1))
    thing = np.uint8(grain + np.full(3, 225)) if cover == "card" else np.uint8(grain + np.array([120, 150, 200]))[:65]
    places = [min(6 * number - 60, 2 * number + 20) for number in range(75)]
    offsets = [7 * (number - 45) if cover == "card" else 0 if 25 < number < 65 else 999 for number in range(75)]
    frames = [scene((x, head("Simm")), (x + offset, thing)) for x, offset in zip(places, offsets, strict=True)]
    l1face_sface("scan", film(frames, tmp_path / "source.mp4"), "--blurred", copy := tmp_path / "copy.mp4")
    assert min(detail(frame, x) for frame, x in zip(frames, places, strict=True)) >= 2
    assert [detail(frame, x) <= 1 for frame, x in zip(frames_of(copy), places, strict=True)] == [True] * 75


def test_every_way_to_hide_finds_a_small_face(l1face_sface, head, tmp_path):
    picture = cv2.copyMakeBorder(scene((200, head("Simm", 36))), 0, 480, 0, 800, cv2.BORDER_REPLICATE)
    source = film([picture] * 4, tmp_path / "source.mp4")
    assert detail(frames_of(source)[2], 200, 36) > 3
    for options in (("--blurred",), ("--blur-unknown", "--video")):
        l1face_sface("scan", source, *options, copy := tmp_path / "copy.mp4")
        assert detail(frames_of(copy)[2], 200, 36) <= 1


def test_a_kept_face_stays_clear_beside_a_strangers(l1face_sface, head, sample_media, tmp_path):
    picture = scene((100, head("Salley", 160)), (290, head("Simm")))
    picture[182:200:2] = 0  # A mask shows on stripes.
    cv2.imwrite(str(photo := tmp_path / "two.png"), picture)
    l1face_sface("enroll", "--name", "Simm", sample_media / "people/John Simm/1.jpg")
    l1face_sface("scan", photo, "--blurred", tmp_path / "copy.png")
    changed = cv2.absdiff(cv2.imread(str(tmp_path / "copy.png")), picture).max(axis=2) > 0
    assert changed[120:190, 140:220].mean() > 0.9 and not changed[70:170, 290:390].any()
    assert changed[185:195, 290:305].any(), "the mask reaches that far"


def test_the_originals_of_the_rows_are_copied_and_nothing_is_replaced(l1face_sface, sample_media, tmp_path):
    media, out = tmp_path / "media", tmp_path / "media/chosen"
    for folder, photo in (("a", "photos/simm.jpg"), ("b", "people/John Simm/1.jpg"), ("c", "photos/salley.jpg")):
        (media / folder).mkdir(parents=True)
        os.utime(shutil.copy(sample_media / photo, media / folder / "1.jpg"), (1e9, 1e9))
    shutil.copytree(media / "a", media / "same")
    out.mkdir()
    (out / "1.jpg").write_text("mine")
    l1face_sface("enroll", "--name", "Simm", media / "b/1.jpg")
    for _ in range(2):
        found = rows(l1face_sface("scan", media, "--person", "Simm", "--copy-to", out, "--csv", "-"))
    assert len(found) == 3
    assert {file.name: file.read_bytes() for file in out.iterdir()} == {
        "1.jpg": b"mine",
        "1-2.jpg": (media / "a/1.jpg").read_bytes(),
        "1-3.jpg": (media / "b/1.jpg").read_bytes(),
    }
    assert (out / "1-2.jpg").stat().st_mtime == 1e9
    assert "is no folder" in l1face_sface.error("scan", media / "a", "--copy-to", out / "1.jpg")
    assert "sharp" in l1face_sface.error("scan", media, "--copy-to", out, "--blurred", f"{out}/", status=2)
