"""Large, many and slow requests."""

import contextlib
import itertools
import select
import socket
import time

import pytest
from conftest import Program
from server import PATIENCE, Server

pytestmark = pytest.mark.xdist_group("server-limits")
MB = 1 << 20


@pytest.fixture(scope="module")
def server(binary, model_options, tmp_path_factory):
    with Server(Program(binary, tmp_path_factory.mktemp("home"), model_options)) as it:
        yield it


@pytest.fixture
def begin(server):
    """Opens a connection, sends it some text, and leaves it open for the length of the test."""
    with contextlib.ExitStack() as connections:

        def send(text):
            connection = connections.enter_context(socket.create_connection((server.host, server.port), PATIENCE))
            connection.sendall(text.encode())
            return connection

        yield send
    server.wait_for(lambda: server.request("POST", "/v1/session", body=bytes(MB)).status == 200)


def upload(server, length, token=True):
    key = f"x-api-key: {server.token}\r\n" if token else ""
    return f"POST /v1/session HTTP/1.1\r\nHost: localhost\r\n{key}Content-Length: {length}\r\n\r\n"


def status_on(connection):
    return int(connection.recv(12).split()[1])


def ended(connections):
    watch = select.poll()
    for connection in connections:
        watch.register(connection, select.POLLRDHUP)
    return len(watch.poll(0))


def test_a_refusal_comes_before_the_body(server, begin):
    assert status_on(begin(upload(server, 100, token=False))) == 401
    assert status_on(begin(upload(server, 32 * MB + 1))) == 413
    assert status_on(begin("GET /health HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n")) == 413


def test_sizes(server):
    def status(body, kind="application/octet-stream"):
        return server.request("POST", "/v1/session", body=body, headers={"content-type": kind}).status

    assert status(bytes(32 * MB)) == status([bytes(MB)] * 32) == status(bytes(MB // 4), "application/json") == 200
    assert status([bytes(MB)] * 32 + [b"x"]) == status(bytes(MB // 4 + 1), "application/json") == 413
    assert server.request("GET", "/health", headers={"Cookie": "a=" + "b" * 8000}).status == 200
    assert server.request("GET", "/health", headers={"X-Large": "b" * 33000}).status == 431


def test_json_must_be_a_small_shallow_object(server):
    def status(body):
        return server.request("POST", "/v1/faces/reject", body=body).status

    deep = b'{"faces": ' + b"[" * 100_000 + b"]" * 100_000 + b"}"
    for body in (b"", b"[]", b"{", b"{}", b'{"faces": "\xff"}', b'{"faces": [1e999]}', deep):
        assert status(body) == 400, body[:20]
    assert status(b" " * MB) == 413


def test_hundreds_of_slow_strangers_lock_nobody_out(server, begin):
    mine = begin(upload(server, 2) + "a")
    assert server.get("/health") == {}
    slow = [begin("GET /health HTTP/1.1\r\nHost: loc") for _ in range(600)]
    assert server.request("GET", "/v1/openapi.yaml").status == 200
    assert ended(slow[:340]) == 340
    mine.sendall(b"b")
    assert status_on(mine) == 200


def test_past_the_limit_of_requests_comes_a_503(server, begin):
    uploads = [begin(upload(server, MB) + "a") for _ in range(130)]
    server.wait_for(lambda: ended(uploads) >= 2)
    answer = server.request("GET", "/v1/openapi.yaml")
    assert (answer.status, answer.headers["Retry-After"]) == (503, "1")
    assert server.request("GET", "/health", token=False).status == 200


def test_photos_in_flight_take_bounded_memory(server, begin):
    uploads = [begin(upload(server, 32 * MB)) for _ in range(9)]
    for connection in uploads:
        connection.sendall(bytes(32 * MB - 1))
    server.wait_for(lambda: ended(uploads))
    assert ended(uploads) <= 2 and server.request("POST", "/v1/session", json={}).status == 200


def test_a_request_has_a_deadline_but_a_steady_upload_earns_time(server, begin):
    piece = 16 << 10
    dripping = [begin("GET /health HTTP/1.1\r\nX-Slow: "), begin(upload(server, MB))]
    silent, steady = begin(""), begin(upload(server, 30 * MB))
    for sent in itertools.count(1):
        assert sent < 100
        steady.sendall(bytes(piece))
        for connection in dripping:
            with contextlib.suppress(OSError):
                connection.sendall(b"a")
        if ended([*dripping, silent]) == 3:
            break
        time.sleep(0.25)
    steady.sendall(bytes(30 * MB - sent * piece))
    assert status_on(steady) == 200
