"""Who may read an output, and what it may replace."""

import shutil
import subprocess

import numpy as np
import pytest

TEXT_OUTPUTS = ["--csv", "--jsonl", "--vtt", "--report", "--edl"]


@pytest.fixture(scope="module")
def clip(sample_media, tmp_path_factory):
    video = tmp_path_factory.mktemp("clip") / "clip.mp4"
    ffmpeg("-i", sample_media / "meeting.mp4", "-t", 1, "-r", 5, "-s", "480x270", video)
    return video


@pytest.fixture
def photo(sample_media):
    return sample_media / "photos/simm.jpg"


def ffmpeg(*arguments):
    """Returns its warnings."""
    command = ["ffmpeg", "-nostdin", "-y", "-v", "warning", *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stderr


def mode_of(file):
    return file.stat().st_mode & 0o777


def refused(l1face, file, *command):
    before = file.read_bytes()
    complaint = l1face.error(*command, file)
    return f"{file}: " in complaint and "would be lost" in complaint and file.read_bytes() == before


def test_faces_are_for_their_owner_and_a_mode_lasts(l1face_sface, clip, photo, tmp_path):
    files = report, vectors, table, video = [tmp_path / name for name in ("r.html", "v.npy", "t.csv", "v.mp4")]

    def write():
        l1face_sface("scan", clip, "--report", report, "--csv", table, "--video", video, umask=0o022)
        l1face_sface("embed", photo, "--out", vectors, umask=0o022)
        return list(map(mode_of, files))

    assert write() == [0o600, 0o600, 0o644, 0o644]
    chosen = [0o664, 0o640, 0o600, 0o400]
    for file, mode in zip(files, chosen, strict=True):
        file.chmod(mode)
    assert write() == chosen


def test_text_replaces_its_own_kind_under_any_name_and_no_other(l1face_sface, clip, tmp_path):
    outputs = [word for option in TEXT_OUTPUTS for word in (option, tmp_path / option[2:])]
    for _ in range(2):
        l1face_sface("scan", clip, *outputs)
    for option, other in zip(TEXT_OUTPUTS, np.roll(TEXT_OUTPUTS, 1), strict=True):
        assert refused(l1face_sface, tmp_path / other[2:], "scan", clip, option)


def test_nothing_replaces_a_model_a_sidecar_or_an_export(l1face_sface, test_models, photo, tmp_path):
    for name in ("face_detection_yunet_2023mar.onnx", "sface_floats.json"):
        shutil.copy(test_models / name, tmp_path)
    (tmp_path / "photo.jpg.xmp").write_text('<x:xmpmeta xmlns:x="adobe:ns:meta/"/>')
    l1face_sface("enroll", "--name", "Simm", photo)
    l1face_sface("people", "export", tmp_path / "people.csv")
    l1face_sface("people", "export", tmp_path / "people.npy", "--names", tmp_path / "names.txt")
    np.save(tmp_path / "own.npy", np.ones((1, 128), np.float32))
    for file in sorted(tmp_path.iterdir()):
        assert refused(l1face_sface, file, "scan", photo, "--csv")
        assert refused(l1face_sface, file, "embed", photo, "--out")


@pytest.mark.parametrize("name", ["copy.mp4", "copy.mov", "copy.mkv"])
def test_a_video_replaces_only_one_that_is_as_we_wrote_it(l1face_sface, clip, tmp_path, name):
    copy, edit = tmp_path / name, tmp_path / f"edited-{name}"
    for _ in range(2):
        l1face_sface("scan", clip, "--video", copy)
    assert ffmpeg("-i", copy, "-t", 9, "-c", "copy", edit) == ""
    assert refused(l1face_sface, edit, "scan", clip, "--video")
    copy.write_bytes(copy.read_bytes().replace(b"Lavf", b"Mine", 1))  # As a tool that edits in place does.
    assert refused(l1face_sface, copy, "scan", clip, "--video")


@pytest.mark.parametrize("hiding", [("--blurred",), ("--blur-unknown", "--video")])
def test_a_sharp_copy_never_replaces_one_that_hides_faces(l1face_sface, clip, tmp_path, hiding):
    copy = tmp_path / "copy.mp4"
    for options in (("--video",), hiding, hiding):
        l1face_sface("scan", clip, *options, copy)
    assert refused(l1face_sface, copy, "scan", clip, "--video")
    assert refused(l1face_sface, copy, "scan", clip, "--reel")


@pytest.mark.parametrize("name", ["copy.jpg", "copy.png"])
def test_a_photos_copy_is_replaced_until_it_is_edited(l1face_sface, photo, tmp_path, name):
    for _ in range(2):
        l1face_sface("scan", photo, "--blurred", tmp_path / name)
    assert l1face_sface("detect", tmp_path / name).stderr == ""
    subprocess.run(["exiftool", "-q", "-overwrite_original", "-Artist=Ada", tmp_path / name], check=True)
    assert refused(l1face_sface, tmp_path / name, "scan", photo, "--blurred")


def test_two_folders_copies_of_one_name_both_stay(l1face_sface, sample_media, clip, tmp_path):
    for folder, photo, seconds in (("may", "simm.jpg", 1), ("june", "salley.jpg", 0.6)):
        (tmp_path / folder).mkdir()
        shutil.copy(sample_media / "photos" / photo, tmp_path / folder / "1.jpg")
        ffmpeg("-i", clip, "-t", seconds, tmp_path / folder / "1.mp4")

    def copies_after(folder):
        l1face_sface("scan", tmp_path / folder, "--blurred", tmp_path / "copies", "--threads", 1)
        return {file.name: file.read_bytes() for file in (tmp_path / "copies").iterdir()}

    first, both = copies_after("may"), copies_after("june")
    assert first.items() < both.items() and both.keys() - first.keys() == {"1-2.jpg", "1-2.mp4"}
    (tmp_path / "june").rename(tmp_path / "moved")
    assert copies_after("moved") == both == copies_after("may")


def test_a_tagged_photo_leaves_no_outdated_copy_and_an_annotated_one_stays(l1face_sface, photo, clip, tmp_path):
    (originals := tmp_path / "originals").mkdir()
    (copies := tmp_path / "copies").mkdir()
    shutil.copy(photo, originals)
    shutil.copy(clip, originals)
    l1face_sface("scan", clip, "--video", copies / "clip.mp4")
    assert "clip.mp4: stays" in l1face_sface("scan", originals, "--blurred", copies).stderr
    subprocess.run(["exiftool", "-q", "-overwrite_original", "-Rating=5", originals / "simm.jpg"], check=True)
    assert "stays" not in l1face_sface("scan", originals, "--blurred", copies).stderr
    assert {file.name for file in copies.iterdir()} == {"simm.jpg", "clip.mp4", "clip-2.mp4"}


def test_a_new_database_sweeps_only_what_a_killed_run_left(l1face_sface, photo, tmp_path):
    for name in (".l1face-backup", ".l1face-unfinished-a1B2c3"):
        (tmp_path / name).mkdir(0o700)
        (tmp_path / name / "draft").write_text("faces")
    l1face_sface("scan", photo, "--index", tmp_path / "index")
    assert {file.name for file in tmp_path.iterdir()} == {".l1face-backup", "index"}
