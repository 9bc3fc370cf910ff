"""The default pack: its two published files, and what the hub serves of them."""

import json
import sqlite3
from contextlib import closing

import numpy as np
import pytest

PAIR_THRESHOLD = 0.363
FLOAT_FILE = "0ba9fbfa01b5270c96627c4ef784da859931e02f04419c829e83484087c34e79"
SMALL_FILE = "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee"


def test_the_hub_serves_a_file_that_runs(l1face, fetched):
    result = l1face("models", "--fetch", "--models", fetched("sface"))
    assert result.stderr == ""
    assert "on our executor" in result.stdout


def test_the_pair_threshold_tells_people_apart_in_either_precision(l1face_sface, sample_media, tmp_path):
    names = ["people/Barack Obama/1.jpg", "photos/obama-speaking.jpg", "people/Joe Biden/1.jpg", "photos/stranger.jpg"]
    who, faces = np.array([0, 0, 1, 2]), []
    for precision in ("int8", "fp32"):
        out = tmp_path / "faces.npy"
        l1face_sface("embed", *(sample_media / name for name in names), "--out", out, "--precision", precision)
        faces.append(np.load(out))
    assert ((faces[0] @ faces[1].T > PAIR_THRESHOLD) == (who[:, None] == who)).all()


def test_it_is_calibrated_and_in_int8_from_the_first_run(l1face_sface, sample_media, tmp_path):
    info = l1face_sface("info").stdout
    assert "detector int8, embedder int8\n" in info and "calibration: built in" in info
    scan = ("scan", sample_media / "photos/simm.jpg", "--index", tmp_path / "index")
    l1face_sface(*scan)
    assert l1face_sface("enroll", sample_media / "people").stderr == ""
    assert l1face_sface(*scan).stderr == ""


@pytest.mark.parametrize("stored_with", [FLOAT_FILE, SMALL_FILE], ids=["floats", "small"])
def test_what_either_file_stored_opens(l1face_sface, sample_media, tmp_path, stored_with):
    photo, gallery = sample_media / "photos/simm.jpg", ("--gallery", tmp_path / "gallery")
    scan = ("scan", photo, "--index", tmp_path / "index", "--jsonl", "-", *gallery)
    live = ("live", sample_media / "meeting.mp4", "--headless", "--frames", 1, "--history", tmp_path / "history")
    l1face_sface("enroll", "--name", "Simm", sample_media / "people/John Simm/1.jpg", *gallery)
    for command in (scan, live, ("people", "export", tmp_path / "export", *gallery)):
        l1face_sface(*command)
    for file, table in (("gallery", "embedder"), ("export", "embedder"), ("index", "about"), ("history", "about")):
        with closing(sqlite3.connect(tmp_path / file)) as database, database:
            assert database.execute(f"SELECT sha256 FROM {table}").fetchall() == [(FLOAT_FILE,)]
            database.execute(f"UPDATE {table} SET sha256 = ?", (stored_with,))

    assert json.loads(l1face_sface(*scan).stdout)["faces"][0]["name"] == "Simm"
    l1face_sface(*live)
    l1face_sface("enroll", "--name", "Salley", sample_media / "photos/salley.jpg")
    assert "1 new template" in l1face_sface("people", "import", tmp_path / "export").stdout


def test_a_pack_may_still_name_the_float_file_alone(l1face, test_models, tmp_path):
    pack = json.loads((test_models / "sface_floats.json").read_text())
    pack["embedder"]["file"] = "face_recognition_sface_2021dec.onnx"
    (tmp_path / "mine.json").write_text(json.dumps(pack))
    options = ("--pack", tmp_path / "mine.json", "--models", test_models)
    assert FLOAT_FILE in l1face("models", "--fetch", *options, status=1).stderr
