"""Runs `l1face serve` for a test.

with Server(l1face_sface, "--index", index) as server:
    assert server.get("/v1/status")["files"] == 3
    assert server.request("PUT", "/v1/subjects/u1/name", json={"name": ""}).status == 400
"""

import contextlib
import http.client
import json as jsonlib
import signal
import ssl
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol, Self, TypeVar
from urllib.parse import parse_qs, urlencode, urlsplit

T = TypeVar("T")
PATIENCE = 120  # Seconds, which a busy machine under a sanitizer may need.


class Launcher(Protocol):
    """As conftest.Program, which gives the program a home of its own."""

    env: dict[str, str]

    def command(self, *arguments: object) -> list[str]: ...


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self) -> Any:
        return jsonlib.loads(self.body)


class Server:
    """Listens from its construction on, on a free port unless `arguments` say otherwise.

    `address` signs a browser in.
    """

    def __init__(self, program: Launcher, *arguments: object, tls: ssl.SSLContext | None = None) -> None:
        self.tls = tls
        self._log = tempfile.NamedTemporaryFile("a")  # noqa: SIM115
        has_port = "--port" in arguments or "--config" in arguments
        command = program.command("serve", *arguments, *(() if has_port else ("--port", 0)))
        self.process = subprocess.Popen(command, env=program.env, stdout=subprocess.PIPE, stderr=self._log, text=True)
        assert self.process.stdout
        with self.process.stdout as output:
            self.address = output.readline().strip()
        assert self.address, (self.process.wait(), self.errors())
        parts = urlsplit(self.address)
        self.host, self.port = str(parts.hostname), int(parts.port or 0)
        self.origin = f"{parts.scheme}://{parts.netloc}"
        self.token = parse_qs(parts.query)["token"][0]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def errors(self) -> str:
        """What it has written to standard error so far."""
        with open(self._log.name, errors="replace") as log:
            return log.read()

    def stop(self, how: signal.Signals = signal.SIGTERM) -> None:
        """Checks that it was still running and ends cleanly, unless it has been stopped before."""
        if self.process.returncode is not None:
            return
        self.process.send_signal(how)
        try:
            assert self.process.wait(PATIENCE) == -how, self.errors()
            assert "Sanitizer" not in self.errors(), self.errors()
        finally:
            self.process.kill()

    def kill(self) -> None:
        self.stop(signal.SIGKILL)

    def connect(self) -> http.client.HTTPConnection:
        if self.tls:
            return http.client.HTTPSConnection(self.host, self.port, timeout=PATIENCE, context=self.tls)
        return http.client.HTTPConnection(self.host, self.port, timeout=PATIENCE)

    def request(
        self,
        method: str,
        path: str,
        *,
        json: object = None,
        body: bytes | Iterable[bytes] | None = None,
        headers: Mapping[str, str] | None = None,
        token: bool = True,
    ) -> Answer:
        """Whatever the server answers. A `body` that is not bytes is sent in chunks."""
        sent = {"x-api-key": self.token} if token else {}
        if json is not None:
            body, sent["content-type"] = jsonlib.dumps(json).encode(), "application/json"
        elif body is not None:
            sent["content-type"] = "application/octet-stream"
        with contextlib.closing(self.connect()) as connection:
            connection.connect()
            with contextlib.suppress(BrokenPipeError, ConnectionResetError):  # A refusal does not wait for the body.
                connection.request(method, path, body, sent | dict(headers or {}))
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())

    def call(self, method: str, path: str, json: object = None, body: bytes | None = None) -> Any:
        """The JSON of an answer that must be a 200."""
        answer = self.request(method, path, json=json, body=body)
        assert answer.status == 200, (method, path, answer.status, answer.body)
        return answer.json()

    def get(self, path: str, /, **query: object) -> Any:
        return self.call("GET", f"{path}?{urlencode(query, doseq=True)}" if query else path)

    def settle(self) -> Any:
        """Its status, once it has caught up with its files."""
        return self.wait_for(lambda: status if (status := self.get("/v1/status"))["state"] == "ready" else None)

    def wait_for(self, condition: Callable[[], T | None]) -> T:
        """The first true value of `condition`."""
        deadline = time.monotonic() + PATIENCE
        while not (value := condition()):
            assert time.monotonic() < deadline, self.errors()
            time.sleep(0.05)
        return value
