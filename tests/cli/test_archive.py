"""Scanning folders: the index, resuming, stranger groups, find, and corrections."""

import json
import os
import shutil
import sqlite3
import subprocess
import time

import pytest
from PIL import Image
from support.archives import people_in, rows


@pytest.fixture
def archive(sample_media, tmp_path):
    """A video with two shots, photos of people who are in it, and things that are no media."""
    folder = tmp_path / "archive"
    (folder / "2019/Zoë").mkdir(parents=True)
    shutil.copy(sample_media / "meeting.mp4", folder / "2019")
    shutil.copy(sample_media / "photos/simm.jpg", folder / "2019/Zoë/a simm.JPG")
    shutil.copy(sample_media / "photos/stranger.jpg", folder)
    for name in (".DS_Store", "._stranger.jpg", "Thumbs.db", "notes.txt"):
        (folder / name).write_text("nothing to see")
    (folder / "2019/loop").symlink_to(folder)
    return folder


@pytest.mark.concurrent
def test_a_folder_is_scanned_once_and_asked_again(l1face_sface, archive, sample_media, tmp_path):
    index = tmp_path / "index"
    plain = l1face_sface("scan", archive, "--csv", "-", "--threads", 1)
    assert "With --index" in plain.stderr
    first = l1face_sface("scan", archive, "--csv", "-", "--index", index, "--threads", 3)
    assert first.stdout == plain.stdout
    assert "Files: 3. Decoded now: 3." in first.stderr
    assert index.stat().st_mode & 0o777 == 0o600
    # The strangers of the photos are in the video too, and the one who is in both of its shots is seen most.
    found = rows(first)
    assert len(people_in(found, "meeting.mp4")) == 5
    assert people_in(found, "simm.JPG") | people_in(found, "stranger.jpg") < people_in(found, "meeting.mp4")
    assert [(float(row["start"]), float(row["end"])) for row in found if row["person"] == "unknown 1"] == [(0, 6)]

    moved = archive.rename(archive.with_name("moved"))
    l1face_sface("enroll", "--name", "Obama", sample_media / "people/Barack Obama/1.jpg")
    again = l1face_sface("scan", moved, "--csv", "-", "--index", index)
    assert "Decoded now: 0." in again.stderr
    renamed = sorted(row["person"].replace("unknown 1", "Obama") for row in found)
    assert sorted(row["person"] for row in rows(again)) == renamed

    (simm,) = people_in(found, "simm.JPG")
    l1face_sface("enroll", "--name", "Simm", "--from-index", index, "--unknown", simm.split()[1])
    only = rows(l1face_sface("scan", moved, "--csv", "-", "--index", index, "--person", "Simm"))
    assert [(os.path.basename(row["file"]), row["person"]) for row in only] == [
        ("a simm.JPG", "Simm"),
        ("meeting.mp4", "Simm"),
    ]
    assert "there is no unknown 99" in l1face_sface.error(
        "enroll", "--name", "X", "--from-index", index, "--unknown", 99
    )

    table = l1face_sface("find", sample_media / "photos/salley.jpg", "--index", index).stdout.splitlines()
    assert [row.split()[:4] for row in table[1:]] == [[str(moved / "2019/meeting.mp4"), "salley", "0:00.00", "0:03.00"]]

    os.utime(moved / "stranger.jpg", (1, 1))
    assert "Decoded now: 0." in l1face_sface("scan", moved, "--index", index).stderr


def test_frames_from_the_index_equal_those_of_a_scan(l1face_sface, sample_media, tmp_path):
    scan = ("scan", sample_media / "meeting.mp4", "--jsonl", "-")
    fresh = l1face_sface(*scan).stdout
    assert l1face_sface(*scan, "--index", tmp_path / "index").stdout == fresh
    assert l1face_sface(*scan, "--index", tmp_path / "index").stdout == fresh

    part = l1face_sface(*scan, "--index", tmp_path / "index", "--from", "0:04", "--to", 5, "--fps", 5).stdout
    frames = [json.loads(line) for line in part.splitlines()]
    assert [(frame["frame"], frame["time"]) for frame in frames] == [(n, n / 25) for n in range(100, 125, 5)]
    assert all(len(frame["faces"]) == 3 for frame in frames)


def test_a_rejected_match_stays_rejected_and_a_forgotten_person_is_gone(l1face_sface, archive, sample_media, tmp_path):
    index, video = tmp_path / "index", archive / "2019/meeting.mp4"
    scan = ("scan", archive, "--csv", "-", "--index", index)
    l1face_sface("enroll", "--name", "Simm", sample_media / "people/John Simm/1.jpg")
    assert "Simm" in people_in(rows(l1face_sface(*scan)), "meeting.mp4")
    assert "at that time" in l1face_sface.error("people", "reject", "Simm", video, "--index", index, "--at", 1)
    l1face_sface("people", "reject", "Simm", video, "--index", index, "--at", 4)
    found = rows(l1face_sface(*scan))
    assert "Simm" not in people_in(found, "meeting.mp4")
    assert people_in(found, "simm.JPG") == {"Simm"}

    def faces():
        with sqlite3.connect(index) as database:
            return set(database.execute("SELECT vector, jpeg FROM tracks JOIN crops ON track = id"))

    before = faces()
    l1face_sface("people", "forget", "Simm", "--yes", "--index", index)
    ((vector, jpeg),) = before - faces()
    assert vector[:32] not in index.read_bytes()
    assert jpeg[2000:2032] not in index.read_bytes()
    assert people_in(rows(l1face_sface(*scan)), "simm.JPG") == set()


def test_a_killed_scan_of_200_files_resumes_to_the_same_result(l1face_sface, sample_media, tmp_path):
    folder, clip = tmp_path / "archive", tmp_path / "clip.mp4"
    folder.mkdir()
    shrink = ["-ss", "2.8", "-i", sample_media / "meeting.mp4", "-t", "0.4", "-vf", "scale=320:-2", "-g", "1"]
    subprocess.run(["ffmpeg", "-v", "error", *shrink, "-movflags", "+faststart", clip], check=True)
    sources = [*sorted((sample_media / "people").glob("John*/*.jpg")), clip]
    for number in range(200):
        source = sources[number % len(sources)]
        content = source.read_bytes()
        if source != clip:  # Another quantisation makes it another picture.
            place = content.index(b"\xff\xdb") + 68
            content = content[:place] + bytes([number + 1]) + content[place + 1 :]
        file = folder / f"{number:03}{source.suffix}"
        file.write_bytes(content[: len(content) * 2 // 3] if number % 23 == 0 else content)
        os.utime(file, (number, number))
    l1face_sface("enroll", "--name", "Simm", sample_media / "photos/simm.jpg")
    unbroken = l1face_sface("scan", folder, "--csv", "-", status=1)
    assert "Damaged: 9. Unreadable: 0." in unbroken.stderr

    index, output = tmp_path / "index", tmp_path / "out.csv"

    def stored():
        with sqlite3.connect(f"file:{index}?mode=ro", uri=True) as database:
            return database.execute("SELECT count(*) FROM scans").fetchone()[0]

    command = l1face_sface.command("scan", folder, "--csv", output, "--index", index, "--threads", 1)
    with subprocess.Popen(command, env=l1face_sface.env) as process:
        while process.poll() is None and not (index.exists() and stored() > 0):
            time.sleep(0.02)
        process.kill()
    kept = stored()
    resumed = l1face_sface("scan", folder, "--csv", "-", "--index", index, status=1)
    assert "Decoded now: 200." not in resumed.stderr
    assert resumed.stdout == unbroken.stdout
    assert not output.exists() or kept == stored(), "an output has its name only when it is whole"


def test_an_index_of_another_kind_or_embedder_is_refused(l1face, l1face_sface, test_models, sample_media, tmp_path):
    photo, index, notes = sample_media / "photos/simm.jpg", tmp_path / "index", tmp_path / "notes.txt"
    notes.write_text("Dear diary,\n" * 99)
    assert "notes.txt: not an l1face scan index" in l1face_sface.error("scan", photo, "--index", notes)
    assert notes.read_text() == "Dear diary,\n" * 99
    l1face_sface("scan", photo, "--index", index)
    other = ("--pack", "dlib", "--models", test_models)
    assert "embedded with sface" in l1face.error("scan", photo, "--index", index, *other)
    assert "is not a time" in l1face_sface.error("scan", photo, "--from", "1:75", status=2)
    assert 'nobody is called "Ada"' in l1face_sface.error("scan", photo, "--person", "Ada")


def test_a_rejection_follows_the_person_and_the_face(l1face_sface, sample_media, tmp_path):
    photo, index = sample_media / "photos/stranger.jpg", ("--index", tmp_path / "index")
    for name in ("Salley", "Simm"):
        l1face_sface("enroll", "--name", name, sample_media / f"people/John {name}/1.jpg")

    def named(*options):
        return rows(l1face_sface("scan", photo, *index, "--threshold", -0.5, "--csv", "-", *options))[0]["person"]

    wrong = named()
    (other,) = {"Salley", "Simm"} - {wrong}
    l1face_sface("people", "reject", wrong, photo, *index)
    assert named() == named("--preset", "fast") == other
    l1face_sface("people", "export", tmp_path / "export")
    gallery = ("--gallery", tmp_path / "second")
    l1face_sface("enroll", "--name", "First", sample_media / "photos/shimkus.jpg", *gallery)
    l1face_sface("people", "import", tmp_path / "export", *gallery)
    l1face_sface("people", "merge", wrong, "First", *gallery)
    assert named(*gallery) == other


def test_files_with_equal_ends_sizes_and_times_are_told_apart(l1face_sface, sample_media, tmp_path):
    (folder := tmp_path / "scans").mkdir()
    for name in ("salley", "simm"):
        page = Image.new("RGB", (800, 800), "white")
        page.paste(Image.open(sample_media / f"photos/{name}.jpg"), (300, 300))
        page.save(folder / f"{name}.bmp")
        os.utime(folder / f"{name}.bmp", (1, 1))
    index = ("--index", tmp_path / "index")
    assert len({row["person"] for row in rows(l1face_sface("scan", folder, *index, "--csv", "-"))}) == 2

    find = ("find", sample_media / "photos/simm.jpg", *index, "--csv", "-")
    assert len(rows(l1face_sface(*find))) == 1
    shutil.copy(folder / "salley.bmp", folder / "simm.bmp")
    stale = l1face_sface(*find)
    assert rows(stale) == []
    assert "simm.bmp: has changed" in stale.stderr


def test_an_excerpt_has_only_its_own_sound_and_replaces_only_our_videos(l1face_sface, sample_media, tmp_path):
    source, copy, index = tmp_path / "source.mp4", tmp_path / "copy.mp4", tmp_path / "index"
    sources = ["-f", "lavfi", "-i", "testsrc2=size=64x64", "-f", "lavfi", "-i", "sine", "-t", "6"]
    subprocess.run(["ffmpeg", "-v", "error", *sources, source], check=True)
    for _ in range(2):
        l1face_sface("scan", source, "--from", 2, "--to", 3, "--video", copy, "--index", index)
    probe = ["ffprobe", "-v", "error", "-show_entries", "stream=start_time,duration", "-of", "csv=p=0", copy]
    streams = [tuple(map(float, line.split(","))) for line in subprocess.check_output(probe, text=True).split()]
    assert streams == [pytest.approx((0, 1), abs=0.05)] * 2
    assert "would be lost" in l1face_sface.error("scan", copy, "--video", source)
    assert "would be lost" in l1face_sface.error("scan", source, "--csv", index)
    assert "no frame between" in l1face_sface("scan", source, "--from", 100).stderr
