"""Kills the program at random moments, and fills its disk. `./run crash` has many more rounds than CI."""

import os
import random
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

pytestmark = pytest.mark.integration

ROUNDS = int(os.environ.get("L1FACE_ROUNDS", 16))  # Kills, over all four jobs. Half as many again get a full disk.


def rows(file, query):
    with closing(sqlite3.connect(f"file:{file}?mode=ro", uri=True)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert database.execute("PRAGMA foreign_key_check").fetchall() == []
        return database.execute(query).fetchall()


def grouped(table):
    groups = {}
    for key, *rest in table:
        groups.setdefault(key, set()).add(tuple(rest))
    return groups


class GalleryJob:
    """A command, and what may be found after it has been stopped. A state maps each person to all their rows."""

    def __init__(self, program, work, *arguments):
        self.program, self.work, self.arguments = program, work, (*arguments, "--gallery", work / "gallery")

    def state(self):
        self.program(
            "people", "list", "--gallery", self.work / "gallery"
        )  # It is we who must undo an unfinished write.
        query = """SELECT p.name, sha256, source, vector, jpeg, landmarks FROM embedder, people p
            LEFT JOIN templates t ON person = p.id LEFT JOIN crops ON template = t.id"""
        return grouped(rows(self.work / "gallery", query))

    def check(self, before, after, reported):
        assert self.state() in ([after] if reported else [before, after])


class Enroll(GalleryJob):
    def check(self, before, after, reported):
        state = self.state()
        assert all(state.get(name) in (before.get(name), after[name]) for name in after | state)
        assert all(state[name] == after[name] for name in after if f"{name}: " in reported)


class Forget(GalleryJob):
    def check(self, before, after, reported):
        super().check(before, after, reported)
        if reported:
            assert not any(b"John Simm" in file.read_bytes() for file in self.work.iterdir())


def renumbered(table):
    """Strangers' numbers depend on how many files there were when they were first asked for."""
    numbers = {}
    return re.sub(r"unknown \d+", lambda found: f"unknown {numbers.setdefault(found[0], len(numbers))}", table)


class Scan(GalleryJob):
    """A state maps each file's content to its tracks."""

    def state(self):
        index, table = self.work / "index", self.work / "table.csv"
        if not index.exists():
            return {}
        self.program("enroll", "--name", "X", "--from-index", index, "--unknown", 99, status=1)  # Only opens it.
        query = """SELECT key, spans, vector, jpeg, boxes FROM scans s JOIN keys USING (picture)
            LEFT JOIN frames f ON f.scan = s.id LEFT JOIN tracks t ON t.scan = s.id LEFT JOIN crops ON track = t.id"""
        return grouped(rows(index, query)) | ({"table": renumbered(table.read_text())} if table.exists() else {})

    def check(self, before, after, reported):
        state = self.state()
        assert state == after if reported else state.items() <= after.items()
        self.program(*self.arguments)
        assert self.state() == after


@pytest.fixture(params=["enroll", "forget", "migrate", "scan"])
def job(request, l1face, l1face_sface, test_models, sample_media, tmp_path):
    (work := tmp_path / "work").mkdir()
    people = tmp_path / "people"
    for name in ("John Salley", "John Shimkus", "John Simm"):
        shutil.copytree(sample_media / "people" / name, people / name, ignore=shutil.ignore_patterns("3.*"))
    gallery = ("--gallery", work / "gallery")
    if request.param == "migrate":
        l1face("enroll", people, *gallery, "--pack", test_models / "sface_floats.json")
        return GalleryJob(l1face_sface, work, "people", "migrate")
    if request.param == "forget":
        l1face_sface("enroll", people, *gallery)
        return Forget(l1face_sface, work, "people", "forget", "John Simm", "--yes")
    l1face_sface("enroll", "--name", "John Simm", sample_media / "photos/simm.jpg", *gallery)
    if request.param == "enroll":
        return Enroll(l1face_sface, work, "enroll", people)
    return Scan(l1face_sface, work, "scan", people, "--index", work / "index", "--csv", work / "table.csv")


def test_nothing_is_lost_or_half_done(job, faults, tmp_path):
    start = shutil.copytree(job.work, tmp_path / "start")
    before = job.state()

    def run(delay=None, **fault):
        shutil.rmtree(job.work)
        shutil.copytree(start, job.work)
        env = job.program.env | {"LD_PRELOAD": faults} | {key: str(value) for key, value in fault.items()}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(job.program.command(*job.arguments), env=env, **pipes) as process:
            if delay is not None:
                time.sleep(delay)
                process.kill()
            return *process.communicate(timeout=120), process.returncode

    began = time.monotonic()
    assert run(FAULT_COUNT=tmp_path / "count")[2] == 0
    seconds, writes, after = time.monotonic() - began, int((tmp_path / "count").read_text()), job.state()
    assert before != after

    # Most of a run's time goes to other work, so three kills in four are aimed at one of its writes.
    chance = random.Random(1)
    kills = full_disks = 0
    while kills < ROUNDS // 4:
        aimed = {"FAULT": "kill", "FAULT_AT": chance.randint(1, writes)}
        reported, _, status = run(chance.uniform(0, seconds)) if kills % 4 == 3 else run(**aimed)
        assert status in (0, -signal.SIGKILL)
        kills += status != 0
        job.check(before, after, reported)
    while full_disks < ROUNDS // 8:
        reported, complaint, status = run(FAULT="full", FAULT_AT=chance.randint(1, writes))
        assert status == 0 or (status == 1 and str(job.work) in complaint), complaint
        full_disks += status != 0
        job.check(before, after, reported)


MOVE = """import l1face, sys
gallery, index, models = sys.argv[1:]
collection = l1face.Collection(index, l1face.Gallery(gallery, l1face.Models("sface", models)))
collection.move([face.track for face in collection.faces("Ada")], "Bob")
"""


def test_moving_faces_changes_both_files_or_neither(l1face_sface, test_models, sample_media, faults, tmp_path):
    pytest.importorskip("l1face", reason="./run test builds it")
    (work := tmp_path / "work").mkdir()
    gallery, index = work / "gallery", work / "index"
    l1face_sface("scan", sample_media / "photos/simm.jpg", "--index", index)
    l1face_sface("enroll", "--name", "Ada", "--from-index", index, "--unknown", 1, "--gallery", gallery)
    start = shutil.copytree(work, tmp_path / "start")

    def state():
        shown = [l1face_sface(*verb, "--gallery", gallery) for verb in (("people", "list"), ("scan", "--index", index))]
        return [result.stdout for result in shown], rows(index, "SELECT kind FROM decisions")

    def move(**fault):
        shutil.rmtree(work)
        shutil.copytree(start, work)
        environment = os.environ | {"LD_PRELOAD": faults, "PYTHONPATH": os.pathsep.join(sys.path)}
        environment |= {key: str(value) for key, value in fault.items()}
        return subprocess.run([sys.executable, "-c", MOVE, gallery, index, test_models], env=environment).returncode

    before = state()
    assert move(FAULT_COUNT=tmp_path / "count") == 0
    writes, after = int((tmp_path / "count").read_text()), state()
    assert "Ada" in before[0][1]
    assert "Bob" in after[0][1]
    outcomes = []
    for write in range(1, writes, max(writes // ROUNDS, 1)):
        assert move(FAULT="kill", FAULT_AT=write) in (0, -signal.SIGKILL)
        outcomes.append([before, after].index(state()))
    assert set(outcomes) == {0, 1}


def test_two_writers_and_a_reader_all_succeed(l1face_sface, sample_media, tmp_path):
    def enroll(writer):
        for number in range(4):
            l1face_sface("enroll", "--name", f"{writer} {number}", sample_media / "photos/simm.jpg")
            l1face_sface("scan", sample_media / f"people/John {writer}", "--index", tmp_path / "index")
        l1face_sface("people", "forget", f"{writer} 0", "--yes")

    with ThreadPoolExecutor() as pool:
        writers = [pool.submit(enroll, writer) for writer in ("Salley", "Simm")]
        while not all(writer.done() for writer in writers):
            l1face_sface("scan", sample_media / "photos/simm.jpg")
    assert [writer.result() for writer in writers] == [None, None]
    assert len(l1face_sface("people", "list").stdout.splitlines()) == 1 + 6
    assert rows(tmp_path / "index", "SELECT count(*) FROM scans") == [(6,)]


@pytest.mark.parametrize(
    ("offset", "patch", "cause"),
    [(60, b"\0\0\0\x63", "format version 99, from a newer"), (4096, b"x" * 9999, "damaged")],
)
def test_a_newer_or_damaged_gallery_is_left_alone(l1face_sface, sample_media, tmp_path, offset, patch, cause):
    gallery, enroll = tmp_path / "gallery", ("enroll", "--name", "Ada", sample_media / "photos/simm.jpg")
    l1face_sface(*enroll, "--gallery", gallery)
    content = bytearray(gallery.read_bytes())
    content[offset : offset + len(patch)] = patch
    gallery.write_bytes(content)
    for command in (enroll, ("people", "forget", "Ada", "--yes"), ("people", "migrate"), ("scan", enroll[-1])):
        complaint = l1face_sface.error(*command, "--gallery", gallery)
        assert f"{gallery}: " in complaint
        assert cause in complaint
        assert gallery.read_bytes() == content
