"""Debian's mosquitto on loopback, and its own clients."""

import shutil
import socket
import subprocess
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Self, TypeVar

import pytest

T = TypeVar("T")
PATIENCE = 120
LINE = ("-F", "%t %x")  # A payload in hex cannot break the line.


def eventually(look: Callable[[], T | None]) -> T:
    deadline = time.monotonic() + PATIENCE
    while not (seen := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return seen


def parse(line: str) -> tuple[str, bytes]:
    topic, _, payload = line.rstrip("\n").rpartition(" ")
    return topic, bytes.fromhex(payload)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


class Broker:
    """It keeps its retained messages over a restart. `settings` follow those of its open port."""

    def __init__(self, folder: Path, *settings: str) -> None:
        self.program = shutil.which("mosquitto", path="/usr/sbin:/usr/bin") or pytest.skip(
            "needs mosquitto: ./run test installs it"
        )
        self.port, self.config = free_port(), folder / "mosquitto.conf"
        self.address = f"mqtt://127.0.0.1:{self.port}"
        self.where = ("-h", "127.0.0.1", "-p", str(self.port))
        own = ["per_listener_settings true", "user root", "persistence true", f"persistence_location {folder}/"]
        self.config.write_text(
            "\n".join([*own, f"listener {self.port} 127.0.0.1", "allow_anonymous true", *settings, ""])
        )
        self.heard: list[tuple[str, bytes]] = []

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.listener.kill()
        self.process.kill()

    def start(self) -> None:
        """From then on, `heard` grows by every message. So does it by those that waited for its listener."""
        self.process = subprocess.Popen([self.program, "-c", str(self.config)], stderr=subprocess.DEVNULL)
        eventually(lambda: self.publish("test/up", "yes", "-r"))
        command = ["mosquitto_sub", *self.where, "-t", "#", "-q", "1", "-c", "-i", "listener", *LINE]
        self.listener = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        before = len(self.heard)
        threading.Thread(target=self._listen, daemon=True).start()
        eventually(lambda: ("test/up", b"yes") in self.heard[before:])

    def stop(self) -> None:
        self.listener.kill()
        self.process.terminate()
        self.process.wait()

    def _listen(self) -> None:
        for line in self.listener.stdout or ():
            self.heard.append(parse(line))

    def publish(self, topic: str, text: str, *options: str) -> bool:
        command = ["mosquitto_pub", *self.where, "-q", "1", "-t", topic, "-m", text, *options]
        return subprocess.run(command, capture_output=True).returncode == 0

    def retained(self) -> dict[str, bytes]:
        """What a new client is given. The first message that is not retained ends it."""
        command = ["mosquitto_sub", *self.where, "-t", "#", "--retained-only", *LINE]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as client:
            assert client.stdout
            lines = [client.stdout.readline()]
            self.publish("test/end", "now")
            return dict(map(parse, [*lines, *client.stdout]))
