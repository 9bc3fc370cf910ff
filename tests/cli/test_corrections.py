"""What users tell a scan index: rejections and erasures, and that both outlast whatever comes after."""

import json
import os
import shutil

import cv2
import numpy as np
import pytest
from support.archives import make_older, make_version_1, people_in, rows, sql
from support.footage import ffmpeg

GALLERY = ".local/share/l1face/gallery.db"


@pytest.fixture
def video(sample_media, tmp_path):
    """Simm is in its second half, with Obama and a stranger."""
    return shutil.copy(sample_media / "meeting.mp4", tmp_path)


@pytest.fixture
def index(tmp_path):
    return tmp_path / "index"


@pytest.fixture
def enroll(l1face_sface, sample_media):
    photos = {"Simm": "people/John Simm/1.jpg", "Obama": "people/Barack Obama/1.jpg"}
    return lambda name: l1face_sface("enroll", "--name", name, sample_media / photos[name])


@pytest.fixture
def scan(l1face_sface, index):
    return lambda *arguments: rows(l1face_sface("scan", *arguments, "--index", index, "--csv", "-"))


def places(found):
    return sorted((row["person"], round(float(row["start"])), round(float(row["end"]))) for row in found)


def test_forget_says_what_will_go_and_ignores_a_scans_threshold(l1face_sface, enroll, scan, video, index):
    enroll("Simm")
    everyone = places(scan(video))
    assert people_in(scan(video, "--threshold", -0.9), "meeting.mp4") == {"Simm"}
    forget = ("people", "forget", "Simm", "--index", index)
    assert "1 track will be erased" in l1face_sface(*forget, status=2).stderr
    assert "6 tracks will be erased" in l1face_sface(*forget, "--threshold", -0.9, status=2).stderr
    assert "cleared 1 track" in l1face_sface(*forget, "--yes").stdout
    assert places(scan(video)) == [place for place in everyone if place[0] != "Simm"]


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("then", ["touch", "preset", "refresh"])
def test_a_forgotten_person_is_not_stored_again(l1face_sface, enroll, scan, video, index, version, then):
    enroll("Simm")
    others = [place for place in places(scan(video)) if place[0] != "Simm"]
    l1face_sface("people", "forget", "Simm", "--index", index, "--yes")
    make_version_1(index, l1face_sface.home / GALLERY) if version == 1 else make_older(index)
    if then == "touch":
        os.utime(video, (1, 1))
    options = {"touch": (), "preset": ("--preset", "fast"), "refresh": ("--refresh",)}[then]
    report = l1face_sface("scan", os.path.dirname(video), "--index", index, *options).stderr
    assert f"Decoded now: {int(then != 'touch')}." in report
    enroll("Simm")
    assert places(scan(video, *options)) == others
    assert "cleared 0 tracks" in l1face_sface("people", "forget", "Simm", "--index", index, "--yes").stdout


@pytest.mark.parametrize("version", [1, 2])
def test_older_scans_are_named_as_such_and_a_refresh_keeps_corrections(
    l1face_sface, enroll, scan, video, index, version
):
    enroll("Simm")
    scan(video)
    l1face_sface("people", "reject", "Simm", video, "--index", index)
    before = places(scan(video))
    assert "Simm" not in {person for person, _, _ in before}
    make_version_1(index, l1face_sface.home / GALLERY) if version == 1 else make_older(index)
    older = l1face_sface("scan", video, "--index", index, "--csv", "-")
    assert "--refresh" in older.stderr
    assert places(rows(older)) == before

    last_track = sql(index, "SELECT max(id) FROM tracks")
    l1face_sface("scan", "--index", index, "--refresh")
    assert sql(index, "SELECT min(id) FROM tracks") > last_track
    fresh = l1face_sface("scan", video, "--index", index, "--csv", "-")
    assert "--refresh" not in fresh.stderr
    assert places(rows(fresh)) == before


def test_another_precision_makes_a_scan_older(l1face_sface, sample_media, index):
    scan = ("scan", sample_media / "photos/simm.jpg", "--index", index, "--precision")
    assert "older" not in l1face_sface(*scan, "fp32").stderr
    assert "older" in l1face_sface(*scan, "int8").stderr


def test_reject_takes_the_printed_time_and_that_appearance_alone(
    l1face_sface, enroll, scan, sample_media, index, tmp_path
):
    visits = tmp_path / "visits.mp4"
    away = "drawbox=c=black:t=fill:enable='lt(mod(t,2),0.95)'"  # He comes three times, at times that get rounded.
    photo = ("-loop", 1, "-r", "30000/1001", "-i", sample_media / "photos/simm.jpg")
    ffmpeg(*photo, "-t", 6, "-vf", f"scale=200:200,{away}", "-pix_fmt", "yuv420p", visits)
    enroll("Simm")
    table = l1face_sface("scan", visits, "--index", index).stdout
    starts = [line.split()[-3] for line in table.splitlines() if " Simm " in line]
    assert len(starts) == 3
    for done, start in enumerate(starts, 1):
        l1face_sface("people", "reject", "Simm", visits, "--index", index, "--at", start)
        assert [row["person"] == "Simm" for row in scan(visits)] == [False] * done + [True] * (3 - done)


def test_someone_left_out_stays_hidden_as_the_detector_loses_him(l1face_sface, enroll, sample_media, tmp_path):
    source, copy = tmp_path / "source.mp4", tmp_path / "copy.mp4"
    face = cv2.resize(cv2.imread(str(sample_media / "photos/simm.jpg")), (200, 200))
    stripes = np.broadcast_to((np.arange(200) // 2 % 2 * 255).astype(np.uint8)[None, :, None], face.shape)
    for number in range(30):  # The stripes stand for a head that has turned away.
        picture = np.full((360, 640, 3), 128, np.uint8)
        picture[80:280, 220:420] = face
        if number >= 20:
            picture[120:240, 270:370] = stripes[:120, :100]
        cv2.imwrite(str(tmp_path / f"{number:02}.png"), picture)
    ffmpeg("-r", 25, "-i", tmp_path / "%02d.png", "-pix_fmt", "yuv420p", "-crf", 10, source)
    enroll("Simm")
    enroll("Obama")
    frames = [json.loads(line)["faces"] for line in l1face_sface("scan", source, "--jsonl", "-").stdout.splitlines()]
    assert (frames[19][0]["name"], frames[24]) == ("Simm", [])

    def contrast(*options):
        l1face_sface("scan", source, "--blur-unknown", "--video", copy, *options)
        ffmpeg("-i", copy, "-vf", r"select=eq(n\,24)", "-y", tmp_path / "shown.png")
        return cv2.imread(str(tmp_path / "shown.png"))[160:200, 300:340].std()

    assert contrast() > 80
    assert contrast("--person", "Obama") < 30
