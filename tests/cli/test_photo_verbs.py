"""The verbs detect, embed and compare."""

import json
import shutil
import subprocess

import numpy as np
import pytest


def detections(l1face, *photos):
    result = l1face("detect", *photos)
    assert result.stderr == ""
    return [json.loads(line)["faces"] for line in result.stdout.splitlines()]


def test_detect_puts_landmarks_inside_boxes(l1face_sface, sample_media):
    group, none = detections(
        l1face_sface, sample_media / "photos/three-people.jpg", sample_media / "photos/no-face.png"
    )
    assert (len(group), none) == (3, [])
    for face in group:
        left, top, width, height = face["box"]
        assert [left < x < left + width and top < y < top + height for x, y in face["landmarks"]] == [True] * 5


def test_awkward_photos_give_the_same_face_in_the_same_place(l1face_sface, shared_data):
    folder = shared_data / "awkward/photos"
    photos = sorted(folder.iterdir())
    (expected,), *others = detections(l1face_sface, folder / "upright.png", *photos)
    for photo, faces in zip(photos, others, strict=True):
        assert [face["box"] for face in faces] == [pytest.approx(expected["box"], abs=0.06 * expected["box"][2])], photo


def test_embed_keeps_the_order_on_any_number_of_threads(l1face_sface, sample_media, tmp_path):
    inputs = (sample_media / "people", sample_media / "photos/no-face.png")
    listing = l1face_sface("embed", *inputs, "--out", tmp_path / "a.npy", "--threads", 1).stdout.splitlines()
    l1face_sface("embed", *inputs, "--out", tmp_path / "b.npy", "--threads", 3)
    rows = np.load(tmp_path / "a.npy")
    assert listing == [str(photo) for photo in (*sorted(inputs[0].glob("*/*")), inputs[1])]
    assert (rows.dtype, rows.shape) == (np.float32, (len(listing), 128))
    assert np.linalg.norm(rows, axis=1) == pytest.approx([1] * (len(listing) - 1) + [0], abs=1e-5)
    assert np.array_equal(rows, np.load(tmp_path / "b.npy"))


def test_embed_takes_the_face_that_is_asked_for(l1face_sface, sample_media, tmp_path):
    large, central = sample_media / "photos/stranger.jpg", sample_media / "photos/simm.jpg"
    both, out = tmp_path / "both.png", tmp_path / "out.npy"
    layout = "[0]scale=282:400,pad=900:400[a];[a][1]overlay=375:125"
    subprocess.run(["ffmpeg", "-v", "error", "-i", large, "-i", central, "-filter_complex", layout, both], check=True)
    for nearest, choice in enumerate(["largest", "center"]):
        l1face_sface("embed", large, central, both, "--out", out, "--face", choice)
        rows = np.load(out)
        assert np.argmax(rows[:2] @ rows[2]) == nearest


def test_embed_gives_a_bad_photo_zeros_and_fails(l1face_sface, sample_media, tmp_path):
    out = tmp_path / "out.npy"
    assert "gone.jpg" in l1face_sface.error("embed", "gone.jpg", sample_media / "photos/simm.jpg", "--out", out)
    assert list(np.load(out).any(axis=1)) == [False, True]


def test_embed_never_replaces_a_photo(l1face_sface, sample_media, tmp_path):
    photo = shutil.copy(sample_media / "photos/simm.jpg", tmp_path)
    assert "choose another output" in l1face_sface.error("embed", tmp_path, "--out", photo)


def test_compare_tells_people_apart(l1face_sface, sample_media):
    obama = sample_media / "people/Barack Obama/1.jpg"
    assert "same person" in l1face_sface("compare", obama, sample_media / "photos/obama-speaking.jpg").stdout
    assert "different people" in l1face_sface("compare", obama, sample_media / "people/Joe Biden/1.jpg").stdout
    assert "no-face.png: no face" in l1face_sface.error("compare", obama, sample_media / "photos/no-face.png")


@pytest.mark.parametrize(
    "name", ["missing.jpg", "empty.jpg", "text.jpg", "video.mp4", "cut.jpg", "cut.tiff", "cut.bmp"]
)
def test_a_bad_photo_gets_one_line_and_writes_nothing(l1face_sface, sample_media, tmp_path, name):
    good, bad = sample_media / "photos/simm.jpg", tmp_path / name
    if bad.stem == "cut":
        subprocess.run(["ffmpeg", "-v", "error", "-i", good, "-pix_fmt", "rgb24", bad], check=True)
        bad.write_bytes(bad.read_bytes()[: bad.stat().st_size // 2])
    elif bad.stem == "video":
        bad.symlink_to(sample_media / "meeting.mp4")
    elif bad.stem != "missing":
        bad.write_text("Dear diary" * (bad.stem == "text"))
    for command in (["detect", bad], ["compare", good, bad], ["embed", bad, "--out", tmp_path / "out.npy"]):
        assert f"{bad}: " in l1face_sface.error(*command)
    assert set(tmp_path.iterdir()) <= {bad}
