"""Cameras, their visits and the history, as a program would use them."""

import base64
import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from server import Server
from stream_servers import MjpegCamera

RATE = 10


@pytest.fixture(scope="module")
def frames(sample_media):
    """Obama, in the right half of the picture."""
    picture = "crop=626:626:0:120,scale=192:192,pad=384:192:192:0"
    return MjpegCamera.encode("-i", sample_media / "photos/obama-speaking.jpg", "-vf", picture)


@pytest.fixture
def camera(frames):
    with MjpegCamera(frames, RATE) as running:
        yield running


def first_visit(server):
    return server.wait_for(lambda: server.get("/v1/visits")["items"])[-1]


def next_frame(server, after=0):
    def look():
        answer = server.request("GET", f"/v1/cameras/0/frame?after={after}&size=96")
        return answer.json() if answer.status == 200 else None

    return server.wait_for(look)


@pytest.mark.concurrent
def test_a_visitor_is_named_while_others_watch(l1face_sface, camera, tmp_path):
    arguments = (camera.address(), "--camera-name", "Door", "--history", tmp_path / "visits")
    with Server(l1face_sface, *arguments) as server, ThreadPoolExecutor() as pool:

        def watch_until_named():
            frame = next_frame(server)
            while [face["name"] for face in frame["faces"]] != ["Ada"]:
                frame = next_frame(server, frame["serial"])
                server.get("/v1/cameras")
            return frame

        watchers = [pool.submit(watch_until_named) for _ in range(2)]
        visit = first_visit(server)
        assert (visit["camera"], visit["label"], visit["left"]) == ("Door", "unknown 1", None)
        change = server.call("PUT", f"/v1/visits/{visit['id']}/name", {"name": "Ada"})
        for frame in (watcher.result() for watcher in watchers):
            assert base64.b64decode(frame["jpeg"]).startswith(b"\xff\xd8") and frame["faces"][0]["box"][0] > 192
        assert first_visit(server)["name"] == "Ada"
        server.call("DELETE", f"/v1/changes/{change['id']}")
        assert first_visit(server)["name"] is None


def test_a_history_outlasts_a_kill_and_forgetting_reaches_it(l1face_sface, camera, tmp_path):
    history = tmp_path / "visits"
    with Server(l1face_sface, camera.address(), "--history", history, "--history-days", 3) as server:
        visit = first_visit(server)
        server.kill()
    assert history.stat().st_mode & 0o777 == 0o600 and "kept here for 3 days" in server.errors()
    with Server(l1face_sface, "--history", history) as server:
        assert server.get("/v1/status")["history_days"] == 3 and first_visit(server)["left"]
        piece = server.request("GET", visit["picture"]).body[-200:-100]
        ada = server.call("PUT", f"/v1/visits/{visit['id']}/name", {"name": "Ada"})["subject"]
        assert piece in history.read_bytes()
        server.call("DELETE", f"/v1/subjects/{ada}")
        assert server.get("/v1/visits")["total"] == 0 and piece not in history.read_bytes()


def test_the_forget_command_reaches_it_and_old_visits_go(l1face_sface, camera, sample_media, tmp_path):
    def count(history):
        with closing(sqlite3.connect(history)) as database:
            return database.execute("SELECT count(*) FROM details").fetchone()[0]

    history, older = tmp_path / "visits", tmp_path / "older"
    l1face_sface("enroll", "--name", "Ada", sample_media / "people/Barack Obama/1.jpg")
    events = l1face_sface("live", camera.address(), "--headless", "--frames", 20, "--history", history).stdout
    assert [json.loads(line)["name"] for line in events.splitlines()] == ["Ada", "Ada"]
    older.write_bytes(history.read_bytes())
    with closing(sqlite3.connect(older)) as database, database:
        database.execute("UPDATE details SET arrived = arrived - ?1, seen = seen - ?1", (29 * 86_400_000,))
    for days, left in ((30, 1), (28, 0)):
        Server(l1face_sface, "--history", older, "--history-days", days).stop()
        assert count(older) == left
    assert "cleared 1 visit" in l1face_sface("people", "forget", "Ada", "--yes", "--history", history).stdout
    assert count(history) == 0


def test_the_strangers_of_a_first_version_get_numbers_and_its_ids_go_on(l1face_sface, camera, tmp_path):
    def visit():
        events = l1face_sface("live", camera.address(), "--headless", "--frames", 8, "--history", history).stdout
        return [json.loads(events.splitlines()[0])[key] for key in ("visit", "unknown")]

    history = tmp_path / "visits"
    assert [visit() for _ in range(3)] == [[1, 1], [2, 1], [3, 1]]
    with closing(sqlite3.connect(history)) as database:
        database.executescript("""
            CREATE TABLE kept AS SELECT name, sha256, dim, keep FROM about;
            DROP TABLE about; DROP TABLE visits; DROP TABLE rulings; DROP TABLE scenes; DROP TABLE caught_up;
            ALTER TABLE kept RENAME TO about;
            CREATE TABLE visits (id INTEGER PRIMARY KEY AUTOINCREMENT, edition INTEGER NOT NULL);
            INSERT INTO visits SELECT visit, 0 FROM details;
            DELETE FROM visits WHERE id = 3; DELETE FROM details WHERE visit = 3;
            PRAGMA user_version = 1""")
    history.chmod(0o400)
    with Server(l1face_sface, "--history", history) as server:
        assert [it["label"] for it in server.get("/v1/visits")["items"]] == ["unknown"] * 2
    history.chmod(0o600)
    with Server(l1face_sface, "--history", history) as server:
        assert server.wait_for(lambda: server.get("/v1/visits", unknown=1)["total"]) == 2
        assert server.request("GET", "/v1/visits/1/scene").status == 404
    assert visit() == [4, 1]


def test_without_a_history_no_face_reaches_the_disk(l1face_sface, camera):
    with Server(l1face_sface, camera.address()) as server:
        assert server.request("GET", first_visit(server)["picture"]).body.startswith(b"\xff\xd8")
        assert server.get("/v1/status")["history_days"] is None
    written = [file for file in l1face_sface.home.rglob("*") if file.is_file() and file.parent.name != "verdicts"]
    assert [file.name for file in written] == ["token"]


def test_a_zone_hides_a_face_from_its_own_camera_alone(l1face_sface, camera):
    names = ("--camera-name", "Street", "--camera-name", "Door")
    with Server(l1face_sface, camera.address(), camera.address(), *names, "--ignore", "Street=0.5,0,0.5,1") as server:
        assert first_visit(server)["camera"] == "Door"
        assert next_frame(server)["faces"] == [] and server.get("/v1/visits", camera="Street")["total"] == 0
        assert [it["zones"] for it in server.get("/v1/cameras")["items"]] == [[[0.5, 0, 0.5, 1]], []]


def test_a_camera_that_is_away_does_not_keep_the_page_from_opening(l1face_sface):
    with Server(l1face_sface, 63) as server:
        assert server.wait_for(lambda: server.get("/v1/cameras")["items"][0]["problem"])
        assert server.request("GET", "/v1/cameras/0/picture").status == 204


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (("--ignore", "0,0,1"), "expected X,Y,WIDTH,HEIGHT"),
        (("--ignore", "0,0,200,100"), "share"),
        (("--ignore", "Yard=0,0,1,1"), "no camera has that name"),
        (("--leave-after", "-1"), "--leave-after -1"),
        (("--camera-name", "A", "--camera-name", "B"), "2 names for 1 source"),
        (("--history-days", 3), "needs --history"),
    ],
)
def test_wrong_camera_options(l1face_sface, arguments, complaint):
    for verb in (("serve",), ("live", "--headless")):
        assert complaint in l1face_sface.error(*verb, "0", *arguments, status=2)
