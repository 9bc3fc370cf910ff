"""What live and serve tell a real broker."""

import contextlib
import ctypes.util
import json
import re
import signal
import subprocess
import time
from pathlib import Path

import jinja2
import pytest
from footage import ffmpeg
from support.broker import Broker, eventually, free_port
from support.server import Server
from support.stream_servers import MjpegCamera

RATE = 10
ODD = "+/# {{ 1 }} Zoë"


@pytest.fixture(scope="module")
def frames(sample_media):
    return MjpegCamera.encode(
        "-i", sample_media / "photos/obama-speaking.jpg", "-vf", "crop=626:626:0:120,scale=192:192"
    )


@pytest.fixture
def camera(frames):
    with MjpegCamera(frames, RATE) as running:
        yield running


@pytest.fixture
def broker(tmp_path):
    with Broker(tmp_path) as running:
        yield running


@pytest.fixture
def l1face(l1face_sface, sample_media):
    l1face_sface("enroll", "--name", "Ada Lovelace", sample_media / "people/Barack Obama/1.jpg")
    l1face_sface("enroll", "--name", ODD, sample_media / "photos/simm.jpg")
    return l1face_sface


@contextlib.contextmanager
def live(l1face, source, *options):
    """Gives the process, and functions that return what it has printed so far."""
    out, log = l1face.home / "out", l1face.home / "log"
    command = l1face.command("live", source, "--headless", "--camera-name", "Door", *options)
    with out.open("w") as stdout, log.open("w") as stderr:
        process = subprocess.Popen(command, env=l1face.env, stdout=stdout, stderr=stderr)
    try:
        yield process, lambda: [json.loads(line) for line in out.read_text().splitlines()], log.read_text
    finally:
        process.kill()
        process.wait()
    assert "Sanitizer" not in log.read_text()


def state(broker, topic):
    return json.loads(broker.retained().get(f"l1face/{topic}/state", b"{}"))


def events(broker):
    return [json.loads(payload) for topic, payload in broker.heard if topic == "l1face/event"]


def entities(broker):
    """Each one's state by its device and name, worked out as Home Assistant does."""
    held, found = broker.retained(), {}
    for topic, payload in held.items():
        if topic.startswith("homeassistant/") and "value_template" in (config := json.loads(payload)):
            assert re.fullmatch(r"homeassistant/\w+/[\w-]+/[\w-]+/config", topic, re.ASCII)
            if config["state_topic"] not in held:  # It was cleared while we read the others.
                found[topic] = None
                continue
            value = jinja2.Template(config["value_template"]).render(value_json=json.loads(held[config["state_topic"]]))
            is_online = held[config["availability_topic"]] == b"online"
            found[config["device"]["name"], config["name"]] = value if is_online else "unavailable"
    return found


def test_visits_presence_and_discovery(l1face, camera, broker):
    with live(l1face, camera.address(), "--mqtt", broker.address) as (process, printed, log):
        eventually(lambda: state(broker, "person/ada_lovelace").get("present"))
        (arrival,) = eventually(printed)
        assert entities(broker) == {
            ("Ada Lovelace", "In view"): "ON",
            ("Ada Lovelace", "Last seen"): arrival["clock"],
            (ODD, "In view"): "OFF",
            (ODD, "Last seen"): "None",
            ("Door", "People"): "Ada Lovelace",
            ("Door", "Stranger"): "OFF",
            ("Door", "Unidentified"): "OFF",
            ("Door", "Connected"): "ON",
        }
        before = len(broker.heard)
        broker.publish("homeassistant/status", "online")
        eventually(lambda: sum(topic.endswith("/config") for topic, _ in broker.heard[before:]) == 8)
        process.terminate()
        process.wait()
        eventually(lambda: events(broker) == printed())
        assert [event["event"] for event in printed()] == ["arrive", "leave"] and log() == ""
    assert broker.retained()["l1face/status"] == b"offline" and state(broker, "camera/door")["people"] == []
    assert not [topic for topic, _ in broker.heard if "face" in topic.removeprefix("l1face").replace("/l1face/", "")]


@pytest.mark.concurrent
def test_a_broker_that_is_away_or_stuck_holds_nothing_up_and_is_put_right(l1face, camera, broker):
    with live(l1face, camera.address(), "--mqtt", broker.address, "--camera-events") as (process, printed, log):
        eventually(lambda: state(broker, "person/ada_lovelace").get("present"))
        broker.stop()
        camera.kill()
        l1face("people", "forget", ODD, "--yes")
        eventually(lambda: {"leave", "camera"} <= {event["event"] for event in printed()} and "retrying" in log())
        broker.start()
        eventually(lambda: "leave" in [event["event"] for event in events(broker)])
        eventually(lambda: "Zo" not in str(broker.retained()) and entities(broker)["Door", "Connected"] == "OFF")
        assert not state(broker, "person/ada_lovelace")["present"] and "connected again" in log()

        broker.process.send_signal(signal.SIGSTOP)
        camera.start()
        eventually(lambda: [event["event"] for event in printed()].count("arrive") == 2)
        broker.process.send_signal(signal.SIGCONT)
        eventually(lambda: state(broker, "person/ada_lovelace")["present"])
        process.kill()
        eventually(lambda: set(entities(broker).values()) == {"unavailable"})


def test_an_event_that_a_dying_broker_took_comes_again_without_a_forgotten_name(l1face, camera, broker):
    camera.kill()
    with live(l1face, camera.address(), "--mqtt", broker.address) as (process, printed, _):
        eventually(lambda: broker.retained().get("l1face/status") == b"online")
        broker.process.send_signal(signal.SIGSTOP)
        camera.start()
        eventually(printed)
        l1face("people", "forget", "Ada Lovelace", "--yes")
        broker.process.kill()
        broker.stop()
        process.send_signal(signal.SIGSTOP)  # Until the listener is back.
        broker.start()
        process.send_signal(signal.SIGCONT)
        assert {"visit": 1, "event": "arrive", "name": None}.items() <= eventually(lambda: events(broker))[0].items()


def test_serve_clears_whoever_is_forgotten_also_while_it_was_down(l1face, camera, broker):
    broker.publish("homeassistant/sensor/other/thing/config", "{}", "-r")
    with Server(l1face, camera.address(), "--mqtt", broker.address, "--mqtt-faces") as server:
        assert eventually(lambda: [it for topic, it in broker.heard if topic.endswith("/face")])[0].startswith(
            b"\xff\xd8"
        )
        assert not [topic for topic in broker.retained() if topic.endswith("/face")]
    seen = state(broker, "person/ada_lovelace")["last_seen"]
    l1face("people", "forget", ODD, "--yes")
    with Server(l1face, "--mqtt", broker.address) as server:
        eventually(
            lambda: entities(broker) == {("Ada Lovelace", "In view"): "OFF", ("Ada Lovelace", "Last seen"): seen}
        )
        server.call("DELETE", "/v1/subjects/p1")
        eventually(
            lambda: set(broker.retained()) == {"test/up", "l1face/status", "homeassistant/sensor/other/thing/config"}
        )


def tls_listener(folder):
    """A port, and the broker's settings for it. Its certificate is box.crt."""
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=broker"
    request += " -addext subjectAltName=IP:127.0.0.1 -out box.crt -keyout box.key"
    subprocess.run(request.split(), cwd=folder, check=True, capture_output=True)
    port = free_port()
    return port, (f"listener {port} 127.0.0.1", f"certfile {folder}/box.crt", f"keyfile {folder}/box.key")


def test_tls_and_a_password_from_a_file(l1face, camera, tmp_path):
    subprocess.run(["mosquitto_passwd", "-b", "-c", tmp_path / "users", "ada", "hunter #2"], check=True)
    (tmp_path / "secret").write_bytes(b"hunter #2\r\n")
    port, guarded = tls_listener(tmp_path)
    trust = ("--mqtt-ca", tmp_path / "box.crt")
    password = ("--mqtt-password-file", tmp_path / "secret")
    with Broker(tmp_path, *guarded, f"password_file {tmp_path}/users") as broker:
        for options, complaint in (
            ((f"mqtts://ada@127.0.0.1:{port}", *password), "certificate"),
            ((f"mqtts://ada@localhost:{port}", *password, *trust), "host name"),
            ((f"mqtts://ada:hunter3@127.0.0.1:{port}", *trust), "not authorised"),
        ):
            with live(l1face, camera.address(), "--mqtt", *options) as (_, _, log):
                assert complaint in eventually(log) and "hunter" not in log()
        with live(l1face, camera.address(), "--mqtt", f"mqtts://ada@127.0.0.1:{port}/home/door", *password, *trust):
            eventually(lambda: broker.retained().get("home/door/status") == b"online")


def test_a_tls_brokers_restarts_do_not_end_it(l1face, camera, tmp_path):
    port, listener = tls_listener(tmp_path)
    options = ("--mqtt", f"mqtts://127.0.0.1:{port}", "--mqtt-ca", tmp_path / "box.crt")
    with (
        Broker(tmp_path, *listener, "allow_anonymous true") as broker,
        live(l1face, camera.address(), *options) as running,
    ):
        process, _, log = running
        eventually(lambda: broker.retained().get("l1face/status") == b"online")
        # An older libmosquitto ignores SIGPIPE for the whole process, and would hide the fault.
        masks = [
            re.search(r"SigBlk:\s*(\w+)", it.read_text())[1]
            for it in Path(f"/proc/{process.pid}").glob("task/*/status")
        ]
        assert 1 << (signal.SIGPIPE - 1) in {int(mask, 16) for mask in masks}
        broker.process.send_signal(signal.SIGSTOP)  # It dies with news of the camera unread, which resets the socket.
        camera.kill()
        eventually(log)
        time.sleep(0.5)
        broker.process.kill()
        broker.stop()
        broker.start()
        eventually(lambda: "connected again" in log() or process.poll())
        assert process.poll() is None


def test_each_address_of_a_name_is_tried(l1face, broker, tmp_path):
    """The first has no broker, as where localhost means ::1 and the broker has only IPv4."""
    if not (wrapper := ctypes.util.find_library("nss_wrapper")):
        pytest.skip("needs libnss-wrapper: ./run test installs it")
    (tmp_path / "hosts").write_text("127.0.0.2 broker.test\n127.0.0.1 broker.test\n")
    l1face.env |= {
        "LD_PRELOAD": wrapper,
        "NSS_WRAPPER_HOSTS": str(tmp_path / "hosts"),
        "NSS_WRAPPER_DISABLE_DEEPBIND": "1",
    }
    # The wrapper is not safe for two lookups at once, so there is no camera to look up.
    ffmpeg("-f", "lavfi", "-i", "color=size=64x64:rate=1", "-t", 600, video := tmp_path / "blank.mp4")
    with live(l1face, video, "--mqtt", f"mqtt://broker.test:{broker.port}") as (_, _, log):
        eventually(lambda: log() or broker.retained().get("l1face/status") == b"online")
        assert log() == ""


@pytest.mark.parametrize(
    "address", ["127.0.0.1", "http://ada:hunter@127.0.0.1", "mqtt://127.0.0.1/a/%23", "mqtt://ada:hun#ter@x"]
)
def test_a_wrong_address_is_refused_without_its_password(l1face_sface, address):
    assert "hun" not in l1face_sface.error("serve", "--port", 0, "--mqtt", address, status=2)
