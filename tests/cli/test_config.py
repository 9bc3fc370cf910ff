"""--config, for `serve` and `live`."""

import json

import pytest
from server import Server

CAMERAS = """
leave-after = 5
ignore = "0,0,0.1,0.1"
[camera."Zoë's door"]
source = "@door.url"
ignore = [[0.5, 0, 0.5, 1], [0, 0.5, 1, 0.5]]
trust-any-certificate = true
[camera.Attic]
source = 63
ignore = [0, 0, 0.25, 1]
leave-after = 0.5
"""


@pytest.fixture
def config(tmp_path):
    (tmp_path / "door.url").write_text("/dev/video62")
    return tmp_path / "l1face.toml"


def zones_of(server):
    return [(it["name"], it["zones"][1:]) for it in server.get("/v1/cameras")["items"]]


def test_a_file_from_notepad_says_what_the_flags_do_and_they_override_it(l1face_sface, config, tmp_path):
    (tmp_path / "photos").mkdir()
    top = 'port = 0\nhistory = "visits"\nhistory-days = 3\nindex = "~/index"\nfolders = ["photos"]\nheadless = true'
    config.write_text(top + CAMERAS, encoding="utf-8-sig", newline="\r\n")
    door = ("Zoë's door", [[0.5, 0, 0.5, 1], [0, 0.5, 1, 0.5]])
    with Server(l1face_sface, "--config", config) as server:
        assert zones_of(server) == [door, ("Attic", [[0, 0, 0.25, 1]])]
        status = server.get("/v1/status")
        assert (status["history_days"], status["index"], status["places"]) == (3, True, True)
    assert (tmp_path / "visits").exists()
    with Server(l1face_sface, "--history-days", 4, "--ignore", "Attic=0,0,1,1", "--config", config) as server:
        assert server.get("/v1/status")["history_days"] == 4
        assert server.get("/v1/cameras")["items"][1]["zones"] == [[0, 0, 1, 1], [0, 0, 0.1, 0.1]]
        assert zones_of(server)[0] == door


def test_live_reads_the_same_file_and_a_source_replaces_its_cameras(l1face_sface, config, sample_media):
    config.write_text('port = 1\nfolders = "photos"\nheadless = true\nframes = 1\njsonl = "-"' + CAMERAS)
    video = sample_media / "hello.mp4"
    assert json.loads(l1face_sface("live", video, "--config", config).stdout)["source"] == str(video)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("port = 0\n\nhistroy = 'x'", ":3: histroy: there is no such key"),
        ("\nconfig = 'x'", ":2: config: there is no such key"),
        ("\nhistroy = []", ":2: histroy: there is no such key"),
        ("\nport = 70000", ":2: port: expected a number from 0 to 65535"),
        ("\nport = [1, 2]", ":2: port: "),
        ("\nhost = ['a', 'b']", ":2: host: takes one value"),
        ("\nwebhook-pictures = 'no'", ":2: webhook-pictures: takes true or false"),
        ("\nhistory = true", ":2: history: takes no true or false"),
        ("\nwebhook = 'ftp://hunter2@host'", ":2: --webhook takes an address"),
        ("\nport = ", ":2: "),
        ("\n[cameras.Door]", ":2: cameras: the only tables are those of cameras"),
        ("\n[[camera]]", ":2: camera: the only tables"),
        ("\n[camera.Door]", ":2: Door: a camera needs a source"),
        ("[camera.Door]\nsource = 0\nignroe = []", ":3: ignroe: a camera has no such key"),
        ("[camera.A]\nsource = 0\nignore = [0, 0, 1, 1]\n[camera.B]\nsource = 1\nignore = [0, 0, 2, 1]", ":6: "),
    ],
)
def test_a_mistake_is_an_error_that_names_its_line(l1face_sface, config, text, complaint):
    config.write_text(text)
    line = l1face_sface.error("serve", "--config", config, status=2)
    assert f"{config}{complaint}" in line and "hunter" not in line


def test_a_file_that_is_missing_is_named(l1face, config):
    assert str(config) in l1face.error("serve", "--config", config)
