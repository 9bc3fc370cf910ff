"""The token, other sites, TLS, and starting and stopping."""

import re
import shutil
import signal
import socket
import ssl
import subprocess
import uuid
from pathlib import Path

import pytest
import yaml
from conftest import ROOT, Program
from playwright.sync_api import sync_playwright
from server import Server
from shell import loopback_only

pytestmark = pytest.mark.xdist_group("server-safety")
SOURCES = ROOT / "samples/server"
DESCRIBED = {
    (method.upper(), path)
    for path, operations in yaml.safe_load((SOURCES / "openapi.yaml").read_text())["paths"].items()
    for method in operations.keys() - {"parameters"}
}


@pytest.fixture(scope="module")
def program(binary, model_options, tmp_path_factory):
    return Program(binary, tmp_path_factory.mktemp("home"), model_options)


@pytest.fixture(scope="module")
def server(program):
    with Server(program, "--allow-host", "Faces.example", "--allow-host", "proxy.example:8443") as running:
        yield running


def sign_in(server, **headers):
    return server.request("POST", "/v1/session", headers=headers).headers["Set-Cookie"]


def status_with(server, headers, token=True, path="/v1/openapi.yaml"):
    return server.request("GET", path, headers=headers, token=token).status


def test_the_routes_are_those_that_the_file_describes():
    code = "".join(file.read_text() for file in SOURCES.glob("*.cpp"))
    added = set(re.findall(r'router\.add\(\s*"([A-Z]+)",\s*"([^"]+)"', code))
    assert len(added) == code.count("router.add(")
    assert added - {("GET", "/"), ("GET", "/assets/{name}")} == DESCRIBED


def test_every_route_needs_the_token(server):
    others = {"/v1/nothing", "/assets", "//v1/status", "/health/", "/%761/status", "/v1/status?token=" + server.token}
    for method, pattern in DESCRIBED - {("GET", "/health")} | {("GET", path) for path in others} | {("POST", "/")}:
        path = re.sub(r"{\w+}", "1", pattern.replace("{subject}", "p1").replace("{question}", "u1-p1"))
        body = {"name": "Ada"} if method in ("PUT", "POST") else None
        for headers in ({}, {"x-api-key": str(uuid.uuid4())}, {"x-api-key": server.token[:-1]}, {"x-api-key": ""}):
            answer = server.request(method, path, json=body, headers=headers, token=False)
            assert (answer.status, list(answer.json())) == (401, ["error"]), (method, path)
    assert server.request("HEAD", "/v1/status", token=False).status == 401


def test_only_the_page_is_public(server):
    assert server.request("GET", "/", token=False).body == (SOURCES / "page/index.html").read_bytes()
    script = server.request("GET", "/assets/main.js", token=False)
    assert script.body == (SOURCES / "page/main.js").read_bytes()
    assert script.headers["Content-Type"] == "text/javascript; charset=utf-8"
    assert status_with(server, {}, token=False, path="/health") == 200
    for name in ("openapi.yaml", "../v1/status", "..%2fv1%2fstatus", "%2e%2e/server.cpp", "", "%ff"):
        assert status_with(server, {}, token=False, path="/assets/" + name) == 404


def test_the_address_trades_the_token_for_a_cookie(server):
    answer = server.request("GET", "/?token=" + server.token, token=False)
    assert (answer.status, answer.headers["Location"]) == (303, "/")
    cookie, *attributes = answer.headers["Set-Cookie"].split("; ")
    assert {"HttpOnly", "SameSite=Strict"} <= set(attributes) and "Secure" not in attributes
    assert server.token not in cookie and sign_in(server).startswith(cookie)
    assert status_with(server, {"Cookie": f"a=b; {cookie}; c=d"}, token=False) == 200
    assert status_with(server, {"Cookie": cookie[:-1]}, token=False) == 401
    assert status_with(server, {"x-api-key": cookie.partition("=")[2]}, token=False) == 401
    assert "Set-Cookie" not in server.request("GET", f"/?token={uuid.uuid4()}", token=False).headers
    assert sign_in(server, **{"X-Forwarded-Proto": "https"}).endswith("; Secure")


def test_the_token_is_kept_and_each_server_has_its_own_cookie(program, server):
    file = program.home / ".local/share/l1face/token"
    assert uuid.UUID(file.read_text().strip()).version == 4 and file.stat().st_mode & 0o777 == 0o600
    with Server(program) as second:
        assert second.token == server.token
        assert sign_in(second).partition("=")[0] != sign_in(server).partition("=")[0]
        assert status_with(second, {"Cookie": sign_in(server)}, token=False) == 401
        assert second.errors() == ""


def test_a_token_file_is_read_or_refused(program, tmp_path):
    file, token = tmp_path / "token", str(uuid.uuid4())
    for text in ("", "secret", token + "0", token + " more"):
        file.write_text(text)
        assert f"{file}: is no token file" in program.error("serve", "--port", 0, "--token-file", file)
        assert file.read_text() == text
    assert f"{tmp_path}: cannot read" in program.error("serve", "--port", 0, "--token-file", tmp_path)
    file.write_text(token + "\r\n")
    file.chmod(0o644)
    with Server(program, "--token-file", file) as server:
        assert server.token == token and "other users can read" in server.errors()


def test_it_answers_only_to_its_own_names(server):
    machine = socket.gethostname().partition(".")[0]
    for host in ("localhost:1", "192.0.2.7", "[2001:db8::1]:80", machine, f"{machine}.local.:80", "faces.EXAMPLE"):
        assert status_with(server, {"Host": host}) == 200, host
    for host in ("evil.example", f"evil.example:{server.port}", "localhost.evil.example", "127.0.0.1.example", ""):
        assert status_with(server, {"Host": host}) == status_with(server, {"Host": host}, path="/") == 403, host


def test_other_sites_are_refused_even_with_the_token(server):
    for headers in (
        {"Origin": server.origin, "Sec-Fetch-Site": "same-origin"},
        {"Sec-Fetch-Site": "none"},
        {"Origin": "https://faces.example", "Host": "faces.example"},
        {"Origin": "https://proxy.example:8443"},
        {"Origin": "https://proxy.example:8443", "Host": "proxy.example"},
    ):
        assert status_with(server, headers) == 200, headers
    for headers in (
        *({"Origin": it} for it in ("https://evil.example", "null", "http://127.0.0.1", "http://127.0.0.1:1", "")),
        {"Origin": "https://proxy.example"},
        {"Origin": "http://faces.example", "Host": "faces.example:8642"},
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"},
    ):
        assert status_with(server, headers) == server.request("POST", "/v1/session", headers=headers).status == 403


def test_every_answer_forbids_embedding_and_keeping_it(server):
    preflight = {"Origin": "https://evil.example", "Access-Control-Request-Method": "POST"}
    for answer in (
        server.request("GET", "/"),
        server.request("GET", "/v1/status", token=False),
        server.request("OPTIONS", "/v1/session", headers=preflight),
    ):
        policy = answer.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
        names = ("Cross-Origin-Resource-Policy", "X-Content-Type-Options", "Referrer-Policy", "Cache-Control")
        assert [answer.headers[name] for name in names] == ["same-origin", "nosniff", "no-referrer", "no-store"]
        assert not [name for name in answer.headers if name.lower().startswith("access-control")]


def test_a_browser_signs_in_from_a_link_and_another_site_gains_nothing(server):
    with sync_playwright() as driver:
        context = driver.chromium.launch(executable_path=shutil.which("chromium")).new_context()
        page = context.new_page()
        elsewhere = f"http://localhost:{server.port}/elsewhere"  # Another site than 127.0.0.1.
        link = f'<a href="{server.address}">Open</a>'
        page.route(elsewhere, lambda route: route.fulfill(content_type="text/html", body=link))
        page.goto(elsewhere)
        page.click("a")
        page.wait_for_url(re.compile(re.escape(server.origin) + "/(#.*)?$"))
        assert page.evaluate("fetch('/v1/session', {method: 'POST'}).then(it => it.status)") == 200
        assert page.evaluate("document.cookie") == ""

        page.goto(elsewhere)
        with page.expect_response(server.origin + "/v1/session") as posted:
            page.set_content(f'<form method="post" action="{server.origin}/v1/session"></form>')
            page.evaluate("document.forms[0].submit()")
        assert posted.value.status == 403


def test_wrong_methods_and_head(server):
    answer = server.request("DELETE", "/health")
    assert (answer.status, answer.headers["Allow"]) == (405, "GET, HEAD")
    head = server.request("HEAD", "/v1/openapi.yaml")
    assert (head.body, int(head.headers["Content-Length"])) == (b"", (SOURCES / "openapi.yaml").stat().st_size)


def make_certificate(stem: Path):
    certificate, key = stem.with_suffix(".crt"), stem.with_suffix(".key")
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=l1face"
    names = ("-addext", "subjectAltName=IP:127.0.0.1")
    subprocess.run([*request.split(), *names, "-out", certificate, "-keyout", key], check=True, capture_output=True)
    return certificate, key


def test_tls(program, tmp_path):
    certificate, key = make_certificate(tmp_path / "box")
    trust = ssl.create_default_context(cafile=certificate)
    with Server(program, "--tls-cert", certificate, "--tls-key", key, tls=trust) as server:
        assert server.address.startswith("https://127.0.0.1:") and sign_in(server).endswith("; Secure")
        assert status_with(server, {"Origin": server.origin}) == 200
        assert status_with(server, {"Origin": server.origin.replace("https", "http")}) == 403

    def complaint(wrong_key):
        return program.error("serve", "--port", 0, "--tls-cert", certificate, "--tls-key", wrong_key)

    assert f"{certificate}: is not a certificate whose key" in complaint(make_certificate(tmp_path / "other")[1])
    assert "missing.key: cannot read" in complaint(tmp_path / "missing.key")
    assert "go together" in program.error("serve", "--tls-cert", certificate, status=2)


def test_listening_everywhere_warns_and_gives_an_address_for_a_phone(program):
    """In a network of its own, so that nothing is exposed."""
    cable = "/sbin/ip link add eth0 type veth peer eth1 && /sbin/ip address add 192.0.2.7/24 dev eth0"
    plug = '/sbin/ip link set eth0 up && /sbin/ip link set eth1 up && exec "$@"'
    isolated = Program(program.binary, program.home, program.options)
    words = [*loopback_only(), "sh", "-c", f"{cable} && {plug}", "sh"]
    if subprocess.run([*words, "true"], capture_output=True).returncode:
        pytest.skip("needs permission to make a network namespace with a cable")
    isolated.command = lambda *arguments: [*words, *program.command(*arguments)]
    with Server(isolated, "--host", "0.0.0.0") as server:
        assert server.host == "192.0.2.7" and "without TLS" in server.errors()


def test_ipv6(program):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("needs IPv6 on loopback")
    with Server(program, "--host", "::1") as server:
        assert server.address.startswith("http://[::1]:") and server.errors() == ""
        assert status_with(server, {"Origin": server.origin}) == 200


def test_what_cannot_work_is_a_clear_error(program, server, tmp_path):
    assert f"port {server.port}: another program has that port" in program.error("serve", "--port", server.port)
    assert "needs --index" in program.error("serve", tmp_path, status=2)
    assert "no such folder" in program.error("serve", tmp_path / "Videos", "--index", tmp_path / "a.l1x")
    assert "takes a name" in program.error("serve", "--allow-host", "https://faces.example/path", status=2)
    assert "takes a plain path" in program.error("serve", "--base-path", "/a;b", status=2)


def test_ctrl_c_ends_it_with_clients_connected_and_frees_the_port(program):
    server = Server(program)
    idle, uploading = server.connect(), server.connect()
    idle.connect()
    uploading.request("POST", "/v1/session", b"x", {"x-api-key": server.token, "Content-Length": "1000000"})
    cookie = sign_in(server)
    server.stop(signal.SIGINT)
    assert idle.sock.recv(1) == b"" and server.errors() == ""
    with Server(program, "--port", server.port) as again:
        assert status_with(again, {"Cookie": cookie}, token=False) == 200
