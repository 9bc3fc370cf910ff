"""The server keeps up with the folders that have been added."""

import contextlib
import os
import shutil
import sqlite3
import time

import pytest
from server import Server


def files(server):
    return sorted(f"{file['folder'].split('/')[-2]}/{file['name']}" for file in server.get("/v1/search")["items"])


def expect_files(server, *names):
    server.wait_for(lambda: files(server) == sorted(names))


def fast_scans(index):
    with contextlib.closing(sqlite3.connect(index)) as database:
        return sorted("quick=true" in settings for (settings,) in database.execute("SELECT settings FROM scans"))


@pytest.fixture
def root(pictures, tmp_path):
    for folder, person in (("added", "Salley"), ("other", "Shimkus")):
        (tmp_path / "root" / folder).mkdir(parents=True)
        shutil.copy(pictures / person / "1.jpg", tmp_path / "root" / folder)
    return tmp_path / "root"


@pytest.mark.concurrent
def test_an_added_folder_is_followed_with_its_preset(l1face_sface, pictures, root, tmp_path):
    added, index = root / "added", tmp_path / "index"
    with Server(l1face_sface, root, "--index", index) as server:
        place = server.get("/v1/places", **{"in": "0"})["items"][0]["id"]
        server.call("POST", "/v1/scan", {"place": place, "preset": "fast"})
        server.wait_for(lambda: server.get("/v1/status")["scan"]["state"] == "done")
        server.call("PUT", "/v1/subjects/u1/name", {"name": "Ada"})
        (added / "new").mkdir()
        (added / "1.jpg").rename(added / "new/moved.jpg")
        for name in ("2.jpg", "3.jpg"):
            shutil.copy(pictures / "Salley" / name, added)
        (added / "notes.txt").write_text("no picture")
        expect_files(server, "new/moved.jpg", "added/2.jpg", "added/3.jpg")
        server.wait_for(lambda: server.get("/v1/subjects")["items"][0]["files"] == 3)

    (added / "2.jpg").unlink()
    shutil.copy(pictures / "Shimkus/2.jpg", added / "3.jpg")
    with Server(l1face_sface, root, "--index", index) as server:
        expect_files(server, "new/moved.jpg", "added/3.jpg")
        server.wait_for(lambda: server.get("/v1/subjects")["items"][0]["files"] == 1)
        assert server.get("/v1/followed")["items"] == [{"path": str(added), "preset": "fast"}]
        server.call("DELETE", f"/v1/followed/{place}")
        assert server.get("/v1/followed")["items"] == []
    assert fast_scans(index) == [True] * 4


def test_a_folder_that_scan_has_read_is_followed_and_may_go_away(l1face_sface, pictures, root, tmp_path):
    shutil.copy(pictures / "Salley/3.jpg", root / "secret.jpg")
    l1face_sface("scan", root, "--index", index := tmp_path / "index", "--preset", "fast", "--exclude", "secret*")
    for name in ("2.jpg", "private.jpg"):
        shutil.copy(pictures / "Salley/2.jpg", root / name)
    (root / "broken.mp4").write_text("not a video")
    with Server(l1face_sface, root, "--index", index, "--exclude", "private*") as server:

        def last_problems():
            scan = server.get("/v1/status")["scan"]
            return "".join(scan["problems"]) if scan and scan["automatic"] else ""

        server.wait_for(lambda: "broken.mp4" in last_problems())
        everything = ["added/1.jpg", "other/1.jpg", "root/2.jpg"]
        assert (files(server), fast_scans(index)) == (everything, [True] * 3)

        disk = root.rename(tmp_path / "disk")
        root.mkdir()  # As a mount point is left.
        server.wait_for(lambda: "is empty" in last_problems())
        assert files(server) == everything
        written = os.stat(index).st_mtime_ns
        time.sleep(2.2)  # Two more looks, which find nothing new.
        assert os.stat(index).st_mtime_ns == written

        (disk / "2.jpg").unlink()
        disk.replace(root)
        expect_files(server, "added/1.jpg", "other/1.jpg")
