"""Archive: that it answers as the program does, and whatever happens to its files and its index."""

import csv
import io
import itertools
import os
import shutil
import sqlite3
import subprocess
import warnings
from contextlib import closing

import pytest
from PIL import Image
from support.archives import make_version_1, sql

l1face = pytest.importorskip("l1face", reason="./run test builds it")


@pytest.fixture
def folder(sample_media, tmp_path):
    folder = shutil.copytree(sample_media / "photos", tmp_path / "media")
    shutil.copy(sample_media / "meeting.mp4", folder)
    return folder


@pytest.fixture
def index(tmp_path):
    return tmp_path / "index"


@pytest.fixture
def archive(gallery, folder, index):
    archive = l1face.Archive(index, gallery)
    archive.add(folder)
    return archive


def names(rows):
    return [(os.path.basename(row.file), row.name) for row in rows]


def test_the_program_gives_the_same_rows(l1face_sface, gallery, shared_data, folder, index, tmp_path):
    for clip in sorted((shared_data / "video").glob("*.mp4"))[:2]:
        subprocess.run(["ffmpeg", "-v", "error", "-i", clip, "-t", "4", "-c", "copy", folder / clip.name], check=True)
    gallery.enroll_folder(shared_data / "video/people")
    archive = l1face.Archive(index, gallery)
    archive.add(folder)
    archive.write_csv(tmp_path / "ours.csv")
    archive.write_json_lines(tmp_path / "ours.jsonl")
    options = ("--gallery", tmp_path / "people.db", "--csv", "-", "--jsonl", tmp_path / "its.jsonl")
    printed = l1face_sface("scan", folder, *options).stdout
    assert printed == (tmp_path / "ours.csv").read_text()
    assert (tmp_path / "its.jsonl").read_text() == (tmp_path / "ours.jsonl").read_text()
    rows = [[it.file, it.person, f"{it.start:.3f}", f"{it.end:.3f}", f"{it.score:.3f}"] for it in archive.appearances()]
    assert rows == list(csv.reader(io.StringIO(printed)))[1:]
    assert len({row[1] for row in rows}) > 5


@pytest.mark.parametrize("pack", ["sface", "dlib", "w600k-yunet.json"])
def test_scanning_and_enrolling_come_in_any_order(pack, request, test_models, sample_media, folder, tmp_path):
    pack = pack if "." not in pack else request.getfixturevalue("shared_data") / "models" / pack
    flashes = r"drawbox=c=black:t=fill:enable='gt(mod(n,25),1)'"  # Tracks so brief that they count only with a name.
    subprocess.run(
        ["ffmpeg", "-v", "error", "-i", folder / "meeting.mp4", "-vf", flashes, folder / "brief.mp4"], check=True
    )
    gallery = l1face.Gallery.in_memory(l1face.Models(pack, test_models, precision="fp32"))
    early, late = (l1face.Archive(tmp_path / name, gallery) for name in ("early", "late"))
    early.add(folder)
    assert early.strangers()
    gallery.enroll_folder(sample_media / "people")
    late.add(folder)

    def rows(archive):
        return sorted((it.file, it.start, it.end, it.score, it.name or "") for it in archive.appearances())

    def stored(name):
        return sorted(sql(tmp_path / name, "SELECT number, spans, vector FROM tracks"))

    assert rows(early) == rows(late)
    assert stored("early") == stored("late")
    assert {("brief.mp4", "John Simm"), ("meeting.mp4", "Barack Obama")} <= set(names(early.appearances()))


def test_answers_are_paged_and_follow_the_gallery(archive, gallery, folder, index):
    rows = archive.appearances()
    assert [row for offset in range(0, 99, 4) for row in archive.appearances(offset=offset, limit=4)] == rows
    assert archive.appearances("Simm") == [row for row in rows if row.name == "Simm"]
    assert names(archive.appearances("Simm")) == [("meeting.mp4", "Simm"), ("simm.jpg", "Simm")]
    assert archive.strangers(offset=1, limit=2) == archive.strangers()[1:3]

    most_seen = archive.strangers()[0]
    assert Image.open(io.BytesIO(archive.picture(most_seen.track))).size == (192, 192)
    enrolled = archive.enroll("Barack", most_seen.unknown)
    assert enrolled > 0 and enrolled.templates == tuple(it.id for it in archive.gallery.templates("Barack"))
    assert ("obama-speaking.jpg", "Barack") in names(archive.appearances("Barack"))
    gallery.rename("Simm", "John")
    assert len(archive.appearances("John")) == 2
    assert not any(name in index.read_bytes() for name in (b"Simm", b"John", b"Barack"))
    assert names(archive.find((folder / "simm.jpg").read_bytes())) == [("meeting.mp4", "found"), ("simm.jpg", "found")]


def test_a_row_can_be_rejected_and_confirmed(archive, gallery, index):
    first, second = archive.appearances("Simm")
    assert archive.reject(first) == 1
    assert archive.appearances("Simm") == [second]
    archive.confirm(second)
    assert l1face.Archive(index, gallery, threshold=0.9999).appearances("Simm") == [second]


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("hindrance", ["read-only", "being written"])
def test_an_index_answers_without_its_files_or_leave_to_write(archive, gallery, folder, index, hindrance, version):
    gallery.enroll("Salley", folder / "salley.jpg")
    shutil.copy(index, copy := index.with_name("copy"))
    expected = archive.appearances()
    shutil.rmtree(folder)
    if version == 1:
        make_version_1(copy, older := shutil.copy(index.with_name("people.db"), index.with_name("older.db")))
        gallery = l1face.Gallery(older, gallery.models)
    before = copy.read_bytes()
    with closing(sqlite3.connect(copy)) as other, warnings.catch_warnings(action="ignore"):
        copy.chmod(0o400) if hindrance == "read-only" else other.execute("BEGIN IMMEDIATE")
        assert l1face.Archive(copy, gallery).appearances() == expected
    assert copy.read_bytes() == before


@pytest.mark.parametrize(("victim", "harm"), list(itertools.product("ab", ["change", "delete"])))
def test_a_file_that_changes_during_a_scan_does_not_speak_for_its_twin(
    gallery, sample_media, index, tmp_path, victim, harm
):
    (folder := tmp_path / "media").mkdir()
    shutil.copy(sample_media / "meeting.mp4", folder / "0.mp4")  # Keeps the one worker busy meanwhile.
    for name in "ab":
        shutil.copy2(sample_media / "photos/simm.jpg", folder / f"{name}.jpg")
    waiting = [folder / f"{victim}.jpg"]

    def strike(share):
        if share > 0 and waiting:
            file = waiting.pop()
            file.unlink() if harm == "delete" else shutil.copy(sample_media / "photos/stranger.jpg", file)

    archive = l1face.Archive(index, gallery)
    with warnings.catch_warnings(action="ignore"):
        archive.add(folder, threads=1, progress=strike)
    assert not waiting
    archive.add(folder)
    (twin,) = set("ab") - {victim}
    assert [row.name for row in archive.appearances(files=folder / f"{twin}.jpg")] == ["Simm"]
    if harm == "change":
        assert [row.name for row in archive.appearances(files=folder / f"{victim}.jpg")] == [None]


def test_a_scan_that_was_running_stores_nobody_who_is_forgotten_meanwhile(
    gallery, models, sample_media, index, tmp_path
):
    archive = l1face.Archive(index, gallery)
    archive.add(sample_media / "photos/simm.jpg")
    erased = []

    def forget(share):
        if share > 0 and not erased:
            elsewhere = l1face.Gallery(tmp_path / "people.db", models)
            erased.append(l1face.Archive(index, elsewhere).forget("Simm"))
            elsewhere.forget("Simm")

    archive.add(sample_media / "meeting.mp4", progress=forget)
    assert erased == [1]
    assert archive.find(sample_media / "photos/simm.jpg") == []
    assert len(archive.strangers()) == 4


def test_a_bad_file_is_a_value_with_its_name_and_cause(gallery, tmp_path):
    (bad := tmp_path / "a: b.jpg").write_bytes(b"\xff\xd8\xff not a photo")
    with pytest.warns(l1face.InputWarning):
        (failure,) = l1face.Archive.temporary(gallery).add(bad).failures
    assert failure.file == str(bad)
    assert "b.jpg" not in failure.cause


def test_several_people_their_totals_and_the_exports(archive, folder, models, tmp_path):
    everyone = archive.appearances()
    stranger = next(row.unknown for row in everyone if row.unknown)
    assert archive.appearances(["Simm", stranger]) == [it for it in everyone if it.name or it.unknown == stranger]
    assert archive.appearances(["Simm", 9999], together=True) == []
    (simm,) = archive.summary("Simm")
    assert (simm.person, simm.videos, simm.photos) == ("Simm", 1, 1)
    assert simm.seconds == pytest.approx(sum(row.end - row.start for row in everyone if row.name))

    archive.write_edl(tmp_path / "simm.edl", person="Simm")
    archive.write_blurred(tmp_path / "shared", folder / "three-people.jpg")
    archive.write_xmp()
    assert "* COMMENT: Simm" in (tmp_path / "simm.edl").read_text()
    assert Image.open(tmp_path / "shared/three-people.jpg").size == Image.open(folder / "three-people.jpg").size
    sidecar = folder / "simm.jpg.xmp"
    sidecar.write_text(sidecar.read_text().replace("Found by l1face", "Checked"))
    tagged = l1face.Gallery(tmp_path / "tagged.db", models).enroll_folder(folder, from_tags=True)
    assert [(it.name, it.added) for it in tagged] == [("Simm", 1)]
