"""A gallery and its stores: forgetting, migrating and backing up reach them all, and no others."""

import shutil

import pytest
from server import Server
from support.archives import labels, sql

STRANGER = {"salley1": "unknown 1", "salley2": "unknown 1"}


@pytest.fixture
def media(sample_media, tmp_path):
    """Two photos each of two people."""
    (folder := tmp_path / "media").mkdir()
    for name in ("Simm", "Salley"):
        for number in (1, 2):
            shutil.copy(sample_media / f"people/John {name}/{number}.jpg", folder / f"{name.lower()}{number}.jpg")
    return folder


@pytest.fixture
def gallery(l1face_sface):
    return l1face_sface.home / ".local/share/l1face/gallery.db"


@pytest.fixture
def index(l1face_sface, sample_media, media, tmp_path):
    """Simm is enrolled, and Salley is unknown 1."""
    l1face_sface("enroll", "--name", "Simm", sample_media / "photos/simm.jpg")
    assert labels(l1face_sface, media, "--index", tmp_path / "index") == STRANGER | {"simm1": "Simm", "simm2": "Simm"}
    return tmp_path / "index"


def faces_in(index, name):
    """A piece of each vector and crop."""
    query = "SELECT vector, jpeg FROM tracks t JOIN crops ON track = t.id JOIN scans s ON scan = s.id JOIN paths"
    found = sql(index, f"{query} USING (picture) WHERE CAST(path AS TEXT) LIKE '%/{name}_.jpg'")
    assert found
    return [blob[len(blob) // 2 :][:64] for row in found for blob in row]


def holds(file, pieces):
    return any(piece in file.read_bytes() for piece in pieces)


def test_forget_says_what_goes_and_an_erasure_can_be_lifted(l1face_sface, media, index):
    pieces = faces_in(index, "simm")
    refusal = l1face_sface("people", "forget", "simm", status=2).stderr
    assert f"{index}: 2 tracks will be erased, of 2 files:\n  {media}/simm1.jpg\n" in refusal
    assert holds(index, pieces)

    l1face_sface("people", "forget", "simm", "--yes")
    assert not holds(index, pieces)
    assert labels(l1face_sface, media, "--index", index, "--preset", "fast") == STRANGER

    listed = [row.split() for row in l1face_sface("index", "erasures", "--index", index).stdout.splitlines()[1:]]
    assert [row[-1] for row in listed] == [f"{media}/simm1.jpg", f"{media}/simm2.jpg"]
    l1face_sface("index", "lift", media / "simm2.jpg", "--erasure", listed[0][0], "--index", index)
    assert set(labels(l1face_sface, media, "--index", index)) == {*STRANGER, "simm2"}


def test_a_store_that_was_out_of_reach_catches_up_without_a_template(l1face_sface, gallery, media, index, tmp_path):
    pieces, templates = faces_in(index, "simm"), [vector for (vector,) in sql(gallery, "SELECT vector FROM templates")]
    index = index.rename(tmp_path / "elsewhere")
    assert f"{tmp_path}/index" in l1face_sface("people", "forget", "Simm", "--yes").stderr
    assert not holds(gallery, [b"Simm", *templates])
    assert labels(l1face_sface, media, "--index", index) == STRANGER
    assert not holds(index, pieces)


def test_neither_a_copy_nor_an_export_leads_to_the_originals_stores(l1face_sface, gallery, index, tmp_path):
    l1face_sface("people", "export", tmp_path / "export")
    assert not holds(tmp_path / "export", [bytes(tmp_path)])
    before, copy = index.read_bytes(), shutil.copy(gallery, tmp_path / "copy.db")
    l1face_sface("people", "forget", "Simm", "--yes", "--gallery", copy)
    assert index.read_bytes() == before
    assert "Simm" in labels(l1face_sface, "--index", index).values()


def test_the_page_counts_and_forgets_a_stranger_in_every_store(l1face_sface, media, index, tmp_path):
    other = tmp_path / "other"
    l1face_sface("scan", media / "salley1.jpg", media / "simm1.jpg", "--index", other)
    l1face_sface("scan", media, "--index", index, "--min-face", 30)
    pieces = faces_in(index, "salley")
    with Server(l1face_sface, "--index", index) as server:
        server.settle()
        traces = server.get("/v1/subjects/u1/traces")["stores"]
        assert [(it["file"], it["faces"], it["files"]) for it in traces] == [(str(index), 4, 2), (str(other), 1, 1)]
        server.call("DELETE", "/v1/subjects/u1")
    assert not holds(index, pieces) and not holds(other, pieces)
    assert labels(l1face_sface, "--index", other) == {"simm1": "Simm"}


def test_migrating_takes_the_stores_along_and_reads_no_file(l1face_sface, l1face_dlib, media, index, tmp_path):
    l1face_sface("people", "reject", "Simm", media / "simm2.jpg", "--index", index)
    before = labels(l1face_sface, "--index", index)
    late = shutil.copy(index, tmp_path / "late")
    labels(l1face_sface, "--index", late)
    late = late.rename(tmp_path / "elsewhere")
    shutil.rmtree(media)

    l1face_dlib.env = l1face_sface.env
    migration = l1face_dlib("people", "migrate")
    assert f"{index}: migrated 4 tracks" in migration.stdout and f"{tmp_path}/late" in migration.stderr
    assert labels(l1face_dlib, "--index", index) == labels(l1face_dlib, "--index", late) == before
    assert "--refresh" in l1face_dlib("scan", "--index", index).stderr


def test_a_backup_restores_on_another_machine(l1face_sface, l1face, test_models, media, index, tmp_path):
    l1face_sface("people", "reject", "Simm", media / "simm2.jpg", "--index", index)
    before = labels(l1face_sface, "--index", index)
    (l1face_sface.home / ".local/share/l1face/zones.json").write_text("{}")
    l1face_sface("backup", backup := tmp_path / "backup")
    assert (backup / "zones.json").read_text() == "{}"
    assert "exists already" in l1face_sface.error("backup", backup)

    l1face.options = l1face_sface.options
    (kept := l1face.home / ".local/share/l1face").mkdir(parents=True)
    shutil.copy(backup / "gallery.db", kept)
    restored, pictures = shutil.copy(backup / "index", l1face.home), shutil.move(media, l1face.home / "pictures")
    assert "Decoded now: 0." in l1face("scan", pictures, "--index", restored).stderr
    assert labels(l1face, "--index", restored) == before
    l1face("people", "forget", "Simm", "--yes")
    assert "simm1" not in labels(l1face, "--index", restored)
    assert labels(l1face_sface, "--index", index) == before
