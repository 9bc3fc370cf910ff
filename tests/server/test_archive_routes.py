"""Naming, correcting, searching, playing and adding, as a program would."""

import csv
import io
import json
import os
import shutil
import signal
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import cv2
import numpy as np
import pytest
from server import Server


def subject_in(server, path):
    """Whoever is first in the first file with that in its path."""
    return server.get("/v1/search", path=path)["items"][0]["lanes"][0]["subject"]["id"]


def name(server, path, text):
    return server.call("PUT", f"/v1/subjects/{subject_in(server, path)}/name", {"name": text})


def faces_of(server, subject):
    return [face["id"] for face in server.get(f"/v1/subjects/{subject}/faces")["items"]]


def people(server):
    return {person["name"]: person["faces"] for person in server.get("/v1/subjects")["items"]}


def file_named(server, path):
    return server.get("/v1/search", path=path)["items"][0]["id"]


def decoded(answer):
    assert answer.headers["Content-Type"] == "image/jpeg"
    return cv2.imdecode(np.frombuffer(answer.body, np.uint8), cv2.IMREAD_COLOR)


def test_a_kill_loses_no_change_that_was_confirmed(l1face_sface, index):
    def change_and_kill(change):
        with Server(l1face_sface, "--index", index) as server:
            server.settle()
            answer = change(server)
            server.kill()
        return answer

    ada = change_and_kill(lambda server: name(server, "Salley", "Ada"))["subject"]
    change_and_kill(lambda server: server.call("POST", "/v1/faces/dismiss", {"faces": faces_of(server, ada)[:1]}))
    change_and_kill(lambda server: server.call("PUT", f"/v1/subjects/{ada}/name", {"name": "=Zoë, 東京"}))
    hide = {"hidden": True}
    change_and_kill(lambda server: server.call("PUT", f"/v1/subjects/{subject_in(server, 'speech')}/hidden", hide))
    with Server(l1face_sface, "--index", index) as server:
        status = server.settle()
        assert (people(server), status["strangers"], status["hidden"]) == ({"=Zoë, 東京": 2}, 1, 1)
    rows = csv.DictReader(l1face_sface("scan", "--index", index, "--csv", "-").stdout.splitlines())
    assert sum("Zoë" in str(row) for row in rows) == 2


def test_changes_are_undone_from_the_latest_back(served):
    first, second = name(served, "Salley", "Ada"), name(served, "Shimkus", "Bob")
    move = {"faces": faces_of(served, first["subject"])[:1], "subject": second["subject"]}
    third = served.call("POST", "/v1/faces/move", move)
    assert people(served) == {"Ada": 2, "Bob": 4}
    assert served.request("DELETE", f"/v1/changes/{first['id']}").status == 409
    for change, left in ((third, {"Ada": 3, "Bob": 3}), (second, {"Ada": 3}), (first, {})):
        served.call("DELETE", f"/v1/changes/{change['id']}")
        assert people(served) == left
    assert served.settle()["strangers"] == 3


def test_what_the_command_line_changes_shows_without_a_restart(served, l1face_sface, sample_media):
    l1face_sface("enroll", "--name", "Obama", sample_media / "people/Barack Obama/1.jpg")
    served.wait_for(lambda: people(served) == {"Obama": 1})


def test_forgetting_leaves_nothing_in_either_file(served, l1face_sface, index):
    ada = name(served, "Salley", "Ada Lovelace")["subject"]
    crops = [served.request("GET", f"/v1/faces/{face}/picture").body for face in faces_of(served, ada)]
    files = (index, l1face_sface.home / ".local/share/l1face/gallery.db")

    def traces():
        stored = b"".join(open(file, "rb").read() for file in files)  # noqa: SIM115
        return [piece in stored for piece in (b"Ada Lovelace", *(crop[-200:-100] for crop in crops))]

    assert all(traces())
    assert served.call("DELETE", f"/v1/subjects/{ada}")["id"] is None
    assert not any(traces()) and served.settle()["faces"] == 4


def test_searches(served, sample_media):
    def found(**query):
        return served.get("/v1/search", **query)["total"]

    salley, shimkus = subject_in(served, "Salley"), subject_in(served, "Shimkus")
    assert (found(), found(kind="videos"), found(path="SALLEY"), found(path="%")) == (7, 1, 3, 0)
    assert (found(subject=[salley, shimkus]), found(subject=[salley, shimkus], match="any")) == (0, 6)
    served.wait_for(lambda: found(to="2009-01-20") == 1)
    assert found(to="2009-01-19") == 0
    by_photo = served.call("POST", "/v1/search", body=(sample_media / "photos/shimkus.jpg").read_bytes())
    assert [file["folder"].split("/")[-2] for file in by_photo["items"]] == ["Shimkus"] * 3
    for photo, complaint in (((sample_media / "photos/no-face.png").read_bytes(), "no face"), (b"text", "photo")):
        answer = served.request("POST", "/v1/search", body=photo)
        assert answer.status in (400, 415, 422) and complaint in answer.json()["error"]


def test_a_file_is_served_whole_in_part_as_a_picture_and_as_a_clip(served, pictures, tmp_path):
    route, whole = f"/v1/files/{file_named(served, 'speech')}", (pictures / "speech.mkv").read_bytes()
    assert served.request("GET", f"{route}/content").body == whole
    part = served.request("GET", f"{route}/content", headers={"Range": "bytes=10-19"})
    assert (part.status, part.body, part.headers["Content-Range"]) == (206, whole[10:20], f"bytes 10-19/{len(whole)}")
    assert served.request("GET", f"{route}/content", headers={"Range": f"bytes={len(whole)}-"}).status == 416
    assert decoded(served.request("GET", f"{route}/picture?size=64&at=1")).shape == (64, 64, 3)
    assert served.get(route)["media"]["type"] is None

    (clip := tmp_path / "clip.mp4").write_bytes(served.request("GET", f"{route}/clip?from=1&seconds=0.5").body)
    probe = ["ffprobe", "-v", "error", "-count_frames", "-show_streams", "-of", "json", clip]
    video, sound = json.loads(subprocess.check_output(probe))["streams"]
    assert (video["codec_name"], sound["codec_name"]) == ("h264", "aac") and int(video["nb_read_frames"]) in (5, 6)


def test_a_file_that_was_swapped_or_is_no_picture_by_name_cannot_be_run(l1face_sface, sample_media, tmp_path):
    photo = shutil.copy(sample_media / "photos/simm.jpg", tmp_path / 'a"\n;é.html')
    l1face_sface("scan", photo, "--index", tmp_path / "index")
    with Server(l1face_sface, "--index", tmp_path / "index") as server:
        server.settle()
        route = f"/v1/files/{file_named(server, 'html')}"
        headers = server.request("GET", f"{route}/content").headers
        assert headers["Content-Type"] == "application/octet-stream"
        assert headers["Content-Disposition"] == "inline; filename*=UTF-8''a%22%0A%3B%C3%A9.html"
        photo.unlink()
        photo.symlink_to(tmp_path / "index")
        assert server.request("GET", f"{route}/content").status == 404
        assert "has changed" in server.get(route)["problem"]


def test_only_folders_within_those_given_can_be_added(l1face_sface, pictures, tmp_path):
    (allowed := tmp_path / "allowed").mkdir()
    shutil.copytree(pictures / "Salley", allowed / os.fsdecode(b"caf\xe9"))
    (allowed / "way out").symlink_to(pictures)
    with Server(l1face_sface, allowed, "--index", tmp_path / "index") as server:
        (root,) = server.get("/v1/places")["items"]
        (inner,) = server.get("/v1/places", **{"in": root["id"]})["items"]
        assert inner["name"] == "caf\ufffd"
        for place in (str(pictures), "..", root["id"] + "/..", ""):
            assert server.request("POST", "/v1/scan", json={"place": place}).status == 404
        server.call("POST", "/v1/scan", {"place": inner["id"]})
        server.wait_for(lambda: server.get("/v1/status")["scan"]["state"] == "done")
        assert server.get("/v1/status")["files"] == 3


@pytest.mark.concurrent
def test_it_stays_usable_while_a_folder_is_added(l1face_sface, pictures, tmp_path):
    with Server(l1face_sface, pictures, "--index", tmp_path / "index") as server, ThreadPoolExecutor() as pool:
        server.call("POST", "/v1/scan", {"place": server.get("/v1/places")["items"][0]["id"], "preset": "fast"})

        def is_adding():
            return server.get("/v1/status")["scan"]["state"] == "running"

        def browse():
            while is_adding():
                for file in server.get("/v1/search")["items"]:
                    assert server.get(f"/v1/files/{file['id']}/boxes")["frames"]
                server.get("/v1/questions")

        browsers = [pool.submit(browse) for _ in range(2)]
        server.call("POST", "/v1/templates?name=Ada", body=(pictures / "Salley/1.jpg").read_bytes())
        for browser in browsers:
            browser.result()
        server.wait_for(lambda: people(server) == {"Ada": 3})


def export(server, body=None, **query):
    server.call("POST", f"/v1/export?{urlencode(query, doseq=True)}", body=body)
    job = server.wait_for(lambda: it if (it := server.get("/v1/export"))["state"] != "running" else None)
    return job, server.request("GET", "/v1/export/content").body


@pytest.mark.concurrent
def test_a_search_is_exported(l1face_sface, pictures, sample_media, tmp_path):
    folder, scratch = shutil.copytree(pictures, tmp_path / "pictures"), tmp_path / "scratch"
    scratch.mkdir()
    l1face_sface("scan", folder, "--index", tmp_path / "index")
    l1face_sface.env["TMPDIR"] = str(scratch)
    with Server(l1face_sface, "--index", tmp_path / "index") as server:
        server.settle()
        ada, speaker = name(server, "Salley", "Ada")["subject"], subject_in(server, "speech")
        table = export(server, (sample_media / "photos/salley.jpg").read_bytes(), format="csv")[1].decode()
        assert [row["person"] for row in csv.DictReader(table.splitlines())] == ["Ada"] * 3
        assert b"* FROM CLIP NAME: speech.mkv" in export(server, format="edl")[1]
        assert export(server, format="reel", subject=speaker)[1][4:8] == b"ftyp"
        assert export(server, format="xmp", path="1.jpg")[0]["file"] is None
        assert [str(file.relative_to(folder)) for file in folder.rglob("*.xmp")] == ["Salley/1.jpg.xmp"]
        job, copies = export(server, format="blurred", subject=[ada, speaker], match="any")
        assert (job["file"], job["problems"]) == ("blurred.zip", [])
        assert zipfile.ZipFile(io.BytesIO(copies)).namelist() == ["1.jpg", "2.jpg", "3.jpg", "speech.mp4"]
        job, _ = export(server, format="reel", subject=[ada, speaker], match="together")
        assert job["state"] == "failed" and "found nothing" in job["problems"][0]
        assert not list(scratch.iterdir())

        server.call("PUT", f"/v1/subjects/{ada}/hidden", {"hidden": True})
        table = export(server, format="csv")[1]
        assert b"unknown" in table and b",Ada," not in table
        server.call("DELETE", f"/v1/subjects/{speaker}")
        assert server.request("GET", "/v1/export/content").status == 404


def test_what_a_killed_export_left_goes_at_the_next_start(l1face_sface, sample_media, tmp_path):
    l1face_sface("scan", sample_media / "hello.mp4", "--fps", 1, "--index", index := tmp_path / "index")
    (scratch := tmp_path / "scratch").mkdir()
    l1face_sface.env["TMPDIR"] = str(scratch)
    with Server(l1face_sface, "--index", index) as server:
        server.settle()
        server.request("POST", "/v1/export?format=blurred")
        server.wait_for(lambda: list(scratch.glob("*/*")))
        server.process.send_signal(signal.SIGSTOP)
        Server(l1face_sface, "--index", shutil.copy(index, tmp_path / "other")).stop()
        server.kill()
    assert list(scratch.glob("*/*"))  # A running export's folder is left alone.
    Server(l1face_sface, "--index", index).stop()
    assert not list(scratch.iterdir())
