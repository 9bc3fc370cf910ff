"""The verbs under `people`, on SFace's real weights."""

import json
import os
import pty
import shutil
import sqlite3
import subprocess
from contextlib import closing

import numpy as np
import pytest
from conftest import Program

EVERYONE = {"Salley": 3, "Shimkus": 3}
DLIB_LENGTH = 1.4  # face_recognition's encodings are not unit vectors.


@pytest.fixture(scope="module")
def original(binary, test_models, sample_media, tmp_path_factory):
    home = tmp_path_factory.mktemp("original")
    for name in EVERYONE:
        shutil.copytree(sample_media / f"people/John {name}", home / "people" / name)
    Program(binary, home)("enroll", home / "people", "--models", test_models)
    return home / ".local/share/l1face/gallery.db"


@pytest.fixture
def gallery(original, l1face_sface):
    """Puts a copy of the enrolled people in the program's home."""
    folder = l1face_sface.home / ".local/share/l1face"
    folder.mkdir(parents=True)
    shutil.copy(original, folder)
    return folder / "gallery.db"


def enrolled(l1face, *options):
    people = json.loads(l1face("people", "list", "--json", *options).stdout)
    return {person["name"]: person["templates"] for person in people}


def query(gallery, sql):
    with closing(sqlite3.connect(gallery)) as database, database:
        return database.execute(sql).fetchall()


def contents(gallery):
    return query(
        gallery,
        "SELECT name, source, vector, jpeg, landmarks FROM people p JOIN templates t ON person = p.id "
        "LEFT JOIN crops ON template = t.id ORDER BY name, t.id",
    )


def vectors(gallery):
    return np.array([np.frombuffer(row[2], "<f4") for row in contents(gallery)])


def test_rename_and_merge(l1face_sface, gallery):
    assert "merge the two" in l1face_sface.error("people", "rename", "Salley", "Shimkus")
    assert 'nobody is called "Sally"' in l1face_sface.error("people", "merge", "Sally", "Shimkus")
    assert "cannot be empty" in l1face_sface.error("people", "rename", "Salley", " ", status=2)
    l1face_sface("people", "rename", "Salley", "Zoe\u0308 O'Neil")
    assert enrolled(l1face_sface) == {"Zoë O'Neil": 3, "Shimkus": 3}
    l1face_sface("people", "merge", "Shimkus", "Zoë O'Neil")
    assert enrolled(l1face_sface) == {"Zoë O'Neil": 6}


def test_a_missing_gallery_is_named_and_not_created(l1face, tmp_path):
    for command in [("check",), ("migrate",), ("forget", "A", "--yes"), ("export", tmp_path / "out.db")]:
        assert "typo.db: no such gallery" in l1face.error("people", *command, "--gallery", tmp_path / "typo.db")
    assert list(tmp_path.iterdir()) == []


def test_forget_leaves_no_bytes_even_for_those_who_hold_the_file_open(l1face_sface, gallery):
    rows = contents(gallery)
    theirs = [field.encode() if isinstance(field, str) else field for row in rows[:3] for field in row]
    others = b"".join(row[3] for row in rows[3:])  # All JPEG files share their tables.
    pieces = {field[at : at + 32] for field in theirs for at in range(0, max(1, len(field) - 31), 256)}
    pieces = [piece for piece in pieces if piece not in others]
    with gallery.open("rb", buffering=0) as held:
        before = held.read()
        assert sum(piece in before for piece in pieces) > 0.9 * len(pieces) > 50
        assert l1face_sface("people", "forget", "Salley", "--yes").stdout == "Forgot Salley (3 templates)\n"
        held.seek(0)
        after = held.read()
    assert [piece for piece in pieces if piece in after] == []
    assert after == gallery.read_bytes() and list(gallery.parent.iterdir()) == [gallery]
    assert contents(gallery) == rows[3:]


def test_forget_needs_consent(l1face_sface, gallery):
    assert "add --yes" in l1face_sface.error("people", "forget", "Salley", status=2, input="y\n")
    for answer, status, left in [(b"\n", 1, EVERYONE), (b"\x04", 1, EVERYONE), (b"y\n", 0, {"Shimkus": 3})]:
        keyboard, terminal = pty.openpty()
        os.write(keyboard, answer)
        command = l1face_sface.command("people", "forget", "Salley")
        result = subprocess.run(command, env=l1face_sface.env, stdin=terminal, stderr=terminal, timeout=60)
        os.close(terminal)
        os.close(keyboard)
        assert (result.returncode, enrolled(l1face_sface)) == (status, left)


def test_forget_clears_their_tracks_in_every_index(l1face_sface, gallery, original, tmp_path):
    photos, indexes = original.parents[3] / "people", [tmp_path / "a.db", tmp_path / "b.db"]
    l1face_sface("scan", photos, "--index", indexes[0])
    shutil.copy(*indexes)
    tracks = "SELECT vector, jpeg FROM tracks LEFT JOIN crops ON track = id"
    before = set(query(indexes[0], tracks))
    lines = l1face_sface("people", "forget", "Salley", "--yes", "--index", *indexes).stdout.splitlines()
    assert lines == [*(f"{index}: cleared 3 tracks" for index in indexes), "Forgot Salley (3 templates)"]
    for index in indexes:
        gone, content = before - set(query(index, tracks)), index.read_bytes()
        assert len(gone) == 3
        assert not any(vector[:32] in content or jpeg[1000:1032] in content for vector, jpeg in gone)


def test_a_bad_index_stops_forget_before_the_person_is_lost(l1face_sface, gallery, tmp_path):
    (tmp_path / "notes.db").write_text("not an index")
    for index in (tmp_path / "typo.db", tmp_path / "notes.db"):
        assert str(index) in l1face_sface.error("people", "forget", "Salley", "--index", index, "--yes")
    assert enrolled(l1face_sface) == EVERYONE


def test_an_export_comes_back_whole_without_any_model(l1face, l1face_sface, gallery, tmp_path):
    backup, restored = tmp_path / "backup.db", tmp_path / "restored.db"
    l1face_sface("people", "export", backup)
    assert backup.stat().st_mode & 0o777 == 0o600
    assert "6 new templates of the pack sface" in l1face("people", "import", backup, "--gallery", restored).stdout
    assert contents(restored) == contents(gallery)
    assert query(restored, "SELECT * FROM embedder") == query(gallery, "SELECT * FROM embedder")

    l1face_sface("people", "forget", "Salley", "--yes")
    assert "3 new templates of the pack sface, 3 already" in l1face_sface("people", "import", backup).stdout
    assert contents(restored) == contents(gallery)


def test_an_export_replaces_nothing_and_leaves_nothing_when_it_fails(l1face_sface, gallery, tmp_path):
    before, taken, free = gallery.read_bytes(), tmp_path / "taken", tmp_path / "free.npy"
    taken.write_text("mine")
    for outputs in [(gallery,), (f"{gallery}-journal",), (taken,)]:
        assert str(outputs[0]) in l1face_sface.error("people", "export", *outputs)
    for names in (gallery, taken, free, tmp_path / "missing/names.txt"):
        assert str(names) in l1face_sface.error("people", "export", free, "--names", names)
    assert "need --names" in l1face_sface.error("people", "export", free, status=2)
    assert (gallery.read_bytes(), taken.read_text(), list(tmp_path.iterdir())) == (before, "mine", [taken])


def test_a_bad_export_imports_nothing(l1face_sface, gallery, tmp_path):
    before = gallery.read_bytes()
    (tmp_path / "cut.db").write_bytes(before[: len(before) // 2])
    query(shutil.copy(gallery, tmp_path / "other.db"), "UPDATE embedder SET name = 'other', sha256 = 'abc'")
    query(shutil.copy(gallery, tmp_path / "newer.db"), "PRAGMA user_version = 3")
    for file, cause in [("cut.db", "damaged"), ("other.db", "pack other"), ("newer.db", "newer"), (gallery, "itself")]:
        line = l1face_sface.error("people", "import", tmp_path / file)
        assert line.startswith(f"l1face: {tmp_path / file}: ") and cause in line.split(": ", 2)[2]
    assert gallery.read_bytes() == before


@pytest.mark.parametrize(
    "form",
    [
        lambda matrix: matrix,
        lambda matrix: matrix.astype("<f8") * 10,
        lambda matrix: np.asfortranarray(matrix.astype(">f8")),
        lambda matrix: np.asfortranarray(matrix[:, np.newaxis].astype(">f4")),
    ],
)
def test_plain_vectors_come_back_in_any_form(l1face_sface, gallery, tmp_path, form):
    npy, names, new = tmp_path / "vectors.npy", tmp_path / "names.txt", tmp_path / "new.db"
    l1face_sface("people", "export", npy, "--names", names)
    np.save(npy, form(np.load(npy)))
    names.write_text(names.read_text(), encoding="utf-8-sig", newline="\r\n")
    for _ in range(2):
        l1face_sface("people", "import", npy, "--names", names, "--gallery", new)
    assert enrolled(l1face_sface, "--gallery", new) == EVERYONE
    np.testing.assert_allclose(vectors(new), vectors(gallery), atol=1e-6)


def test_bad_plain_vectors_create_no_gallery(l1face, l1face_sface, l1face_dlib, original, tmp_path):
    npy, names, good = tmp_path / "vectors.npy", tmp_path / "names.txt", vectors(original)[:2]
    names.write_text("Ada\nBob\n")
    command = ("people", "import", npy, "--names", names)
    for array, cause in [
        (good[0], "which makes 1, but has 2"),
        (good[:, :64], "have 64 values"),
        (good * [[1], [np.nan]], "vector 2 (Bob) has values that are not finite"),
        (good.astype(object), "not float32 or float64"),
        (good.reshape(2, 2, 64), "not a matrix"),
        (good[:0], "holds no vectors"),
    ]:
        np.save(npy, array)
        assert cause in l1face_sface.error(*command)
    np.save(npy, good * DLIB_LENGTH)
    assert "add --pack dlib" in l1face.error(*command)
    l1face_dlib(*command)
    whole = npy.read_bytes()
    for content, cause in [(whole[:-1], "cut short"), (whole[:40], "cut short"), (whole * 2, "more"), (b"PK", "not a")]:
        npy.write_bytes(content)
        assert cause in l1face_sface.error(*command)
    assert list(l1face_sface.home.rglob("*.db")) == []

    np.save(npy, good * [[0], [1]])
    assert "vector 1 (Ada) is all zeros" in l1face_sface(*command).stderr
    assert enrolled(l1face_sface) == {"Bob": 1}


def test_migrating_away_and_back_gives_the_same_faces(l1face_sface, gallery, test_models):
    before, l1face = vectors(gallery), Program(l1face_sface.binary, l1face_sface.home)
    other = ("--pack", "dlib", "--models", test_models)
    assert "Migrated 6 templates from sface" in l1face("people", "migrate", *other).stdout
    assert not np.allclose(vectors(gallery), before, atol=0.05)
    assert "faces were not compared" in l1face_sface("people", "check").stderr
    l1face_sface("people", "migrate")
    assert (vectors(gallery) * before).sum(axis=1).min() > 0.98
    assert "already" in l1face_sface("people", "migrate").stderr


def test_migrate_loses_nothing_unless_told_to(l1face_sface, gallery):
    query(gallery, "UPDATE embedder SET name = 'old', sha256 = 'abc'")
    query(gallery, "DELETE FROM crops WHERE template = 1")
    before = gallery.read_bytes()
    refusal = l1face_sface("people", "migrate", status=1)
    assert refusal.stdout.startswith("Salley: 1 template without a crop") and "--drop-cropless" in refusal.stderr
    assert gallery.read_bytes() == before

    query(gallery, "UPDATE crops SET jpeg = substr(jpeg, 1, 2000) WHERE template = 6")
    before = gallery.read_bytes()
    assert "a crop is damaged" in l1face_sface.error("people", "migrate", "--drop-cropless")
    assert "a crop of Shimkus is damaged" in l1face_sface("people", "check", status=1).stderr
    assert gallery.read_bytes() == before

    query(gallery, "DELETE FROM crops WHERE template = 6")
    l1face_sface("people", "migrate", "--drop-cropless")
    assert enrolled(l1face_sface) == {"Salley": 2, "Shimkus": 2}


def test_check_finds_a_photo_under_the_wrong_name(l1face_sface, gallery):
    assert (
        l1face_sface("people", "check", "--compact").stdout == "The file is sound: 2 names, 6 templates, pack sface\n"
    )
    query(gallery, "UPDATE templates SET person = 2 WHERE id = 1")
    [(source,)] = query(gallery, "SELECT source FROM templates WHERE id = 1")
    lookalikes, stray, _ = l1face_sface("people", "check").stdout.splitlines()
    assert lookalikes.startswith("Salley and Shimkus match")
    assert stray.startswith(f"Shimkus: the template from {source} matches none")


def test_one_template_is_shown_and_removed(l1face_sface, sample_media, tmp_path):
    l1face_sface("enroll", "--name", "Simm", sample_media / "photos/simm.jpg", sample_media / "photos/salley.jpg")
    right, wrong = json.loads(l1face_sface("people", "show", "Simm", "--json", "--pictures", tmp_path / "faces").stdout)
    assert (tmp_path / f"faces/template-{wrong['id']}.jpg").read_bytes().startswith(b"\xff\xd8")
    l1face_sface("people", "remove-template", wrong["id"])
    assert [it["id"] for it in json.loads(l1face_sface("people", "show", "Simm", "--json").stdout)] == [right["id"]]
    assert str(wrong["id"]) in l1face_sface.error("people", "remove-template", wrong["id"])
