"""Long videos: stretches on several cores, their seams, resuming, and recordings that grow."""

import json
import shutil
import subprocess
import time
from collections import Counter

import pytest
from support.archives import sql

l1face = pytest.importorskip("l1face", reason="./run test builds it")

SHOT_FRAMES = 15


def ffmpeg(*arguments):
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments)], check=True)
    return arguments[-1]


def rows_of(archive):
    return [(row.name, row.start, row.end, row.score) for row in archive.appearances()]


def add_counting(archive, file, most=None):
    """Returns how many stretches were decoded. Stops after `most`, as Ctrl-C would."""
    tasks = []

    def remote(task, _is_stopped):
        if len(tasks) == most:
            raise KeyboardInterrupt
        tasks.append(task)
        return l1face._core.scan_task(archive.gallery.models._core, task)

    archive._add(file, l1face._options.scan_settings("full", 0, float("inf"), None, None), False, 1, None, remote)
    return len(tasks)


def plain_rows(gallery, file):
    archive = l1face.Archive.temporary(gallery)
    archive.add(file, threads=1)
    return rows_of(archive)


def test_each_face_has_one_track_in_a_shot_on_any_number_of_cores(l1face_sface, long_meeting):
    """Of its two seams, one lies within a shot and one on a cut."""
    one, three = (l1face_sface("scan", long_meeting, "--jsonl", "-", "--threads", n).stdout for n in (1, 3))
    assert one == three
    frames = list(map(json.loads, one.splitlines()))
    assert [frame["frame"] for frame in frames] == list(range(14 * SHOT_FRAMES))
    seen = Counter((face["track"], frame["frame"] // SHOT_FRAMES) for frame in frames for face in frame["faces"])
    assert list(seen.values()) == [SHOT_FRAMES] * 14 * 3
    assert len({track for track, _ in seen}) == 14 * 3


def test_stretches_that_do_not_meet_are_read_in_one_piece(l1face_sface, tmp_path):
    """Its key frames are only where the picture starts to be refreshed."""
    source = ("-f", "lavfi", "-i", "testsrc2=s=160x96:r=10:d=40")
    video = ffmpeg(*source, "-bf", 0, "-x264-params", "intra-refresh=1:keyint=20", tmp_path / "refresh.mp4")
    frames = l1face_sface("scan", video, "--jsonl", "-", "--threads", 2).stdout.splitlines()
    assert [json.loads(line)["frame"] for line in frames] == list(range(400))


def test_a_killed_scan_keeps_its_finished_stretches(l1face_sface, models, long_meeting, tmp_path):
    index = tmp_path / "index"
    command = l1face_sface.command("scan", long_meeting, "--index", index, "--threads", 1)
    with subprocess.Popen(command, env=l1face_sface.env) as process:
        while not (index.exists() and sql(index, "SELECT 1 FROM stretches")):
            assert process.poll() is None
            time.sleep(0.02)
        process.kill()
    kept = len(sql(index, "SELECT key FROM stretches"))
    gallery = l1face.Gallery.in_memory(models)
    archive = l1face.Archive(index, gallery)
    assert add_counting(archive, long_meeting) == 3 - kept < 3
    assert rows_of(archive) == plain_rows(gallery, long_meeting)
    assert not sql(index, "SELECT key FROM stretches")


def test_a_damaged_stretch_is_read_again_and_forgetting_drops_them_all(gallery, long_meeting, tmp_path):
    archive = l1face.Archive(index := tmp_path / "index", gallery)
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            add_counting(archive, long_meeting, most=1)
        assert sql(index, "SELECT length(record) > 1000 FROM stretches") == [(1,)]
        sql(index, "UPDATE stretches SET record = substr(record, 1, 1000)")
    archive.forget("Simm")
    assert not sql(index, "SELECT key FROM stretches")


@pytest.mark.filterwarnings("ignore::l1face.InputWarning")
def test_a_recording_that_has_grown_is_read_from_where_it_ended(gallery, long_meeting, tmp_path):
    whole = ffmpeg("-i", long_meeting, "-c", "copy", tmp_path / "whole.ts")
    (recording := tmp_path / "door.ts").write_bytes(whole.read_bytes()[: whole.stat().st_size * 6 // 10])
    archive = l1face.Archive(index := tmp_path / "index", gallery)
    assert add_counting(archive, recording) == 2
    strangers = {(row.start, row.unknown) for row in archive.appearances() if row.unknown and row.end < 15}
    archive.reject("Simm", recording, at=4)

    shutil.copy(whole, recording)
    assert add_counting(archive, recording) == 2
    assert sql(index, "SELECT count(*) FROM scans") == [(1,)]
    plain = plain_rows(gallery, recording)
    assert [row for row in rows_of(archive) if row[0]] == [row for row in plain if row[0] and row[1] != 3]
    assert len(rows_of(archive)) == len(plain)
    assert set() < strangers <= {(row.start, row.unknown) for row in archive.appearances()}


@pytest.mark.filterwarnings("ignore::l1face.InputWarning")
def test_whoever_was_forgotten_stays_out_of_a_growing_recording(gallery, long_meeting, tmp_path):
    whole = ffmpeg("-i", long_meeting, "-c", "copy", "-t", 24, tmp_path / "whole.ts")
    (recording := tmp_path / "door.ts").write_bytes(whole.read_bytes()[: whole.stat().st_size // 3])
    archive = l1face.Archive(index := tmp_path / "index", gallery)
    archive.add(recording)
    assert archive.forget("Simm") == 1
    shutil.copy(whole, recording)
    archive.add(recording, start=1, end=2)
    archive.add(recording, min_face=300)
    archive.add(recording)
    assert not archive.appearances("Simm")
    assert not sql(index, "SELECT key FROM stretches")


def test_another_machine_refuses_other_files_and_other_models(gallery, test_models, sample_media, tmp_path):
    photo = shutil.copy(sample_media / "photos/simm.jpg", tmp_path)
    archive, settings = l1face.Archive.temporary(gallery), l1face._options.scan_settings("full", 0, 1, None, None)

    def with_another_file(task, _is_stopped):
        shutil.copy(sample_media / "photos/obama-speaking.jpg", photo)
        return l1face._core.scan_task(gallery.models._core, task)

    with pytest.warns(l1face.InputWarning, match="simm.jpg: the other machine has a different file"):
        archive._add(photo, settings, False, 1, None, with_another_file)
    others = l1face.Models("sface", test_models, precision="fp32")._core
    with pytest.raises(ValueError, match="but this machine has"):
        archive._add(photo, settings, False, 1, None, lambda task, _: l1face._core.scan_task(others, task))
