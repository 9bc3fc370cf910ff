"""Installing the Python package into a fresh environment."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys

import pytest
from support.shell import ROOT, WERROR, Shell, copy_source, hide_system_libraries

pytestmark = pytest.mark.integration


@pytest.fixture
def builder(tmp_path):
    """A shell beside a copy of the source, where $PIP installs into ../env. It builds as ./run does, for ccache."""
    if not shutil.which("ccache"):
        pytest.skip("needs ccache, without which each installation takes minutes: ./run test installs it")
    (folder := tmp_path / "work").mkdir()
    copy_source(folder)
    env = {
        "PIP": f"{sys.executable} -m pip --python {tmp_path}/env/bin/python",
        "TMPDIR": str(folder),
        "CCACHE_BASEDIR": str(folder),
        "CXX": "c++",
        "CMAKE_ARGS": f"{WERROR} -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DL1FACE_CUDA=OFF",
        "SKBUILD_BUILD_DIR": "build",
    }
    env |= {f"GIT_{who}_{part}": "test" for who in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
    shell = Shell(folder, os.environ | env)
    shell(f"{sys.executable} -m venv --without-pip ../env")
    return shell


def check_the_web_service(user):
    """It is part of the next test, since a second installation would take minutes."""
    shutil.copy(ROOT / "samples/python/web_service.py", user.folder)
    photo, workers = (user.folder / "party.jpg").read_bytes(), 3
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = f"../env/bin/gunicorn --preload --workers {workers} --bind fd://{listener.fileno()} web_service:app"
        server = subprocess.Popen(command.split(), cwd=user.folder, env=user.env, pass_fds=[listener.fileno()])
        address = listener.getsockname()

    def ask(method, path, body=b"", times=1):
        """A worker that has accepted a request waits for its body, so each of these goes to another."""
        connections = [socket.create_connection(address, timeout=60) for _ in range(times)]
        for it in connections:
            it.sendall(f"{method} {path} HTTP/1.1\r\nHost: here\r\nContent-Length: {len(body)}\r\n".encode())
            it.sendall(b"Expect: 100-continue\r\n\r\n")
        replies = [it.makefile("rb") for it in connections]
        assert all(b"100" in it.readline() for it in replies)
        for it in connections:
            it.sendall(body)
            it.close()
        answers = [json.loads(re.search(rb"\{.*\}", it.read())[0]) for it in replies]
        assert len({it["worker"] for it in answers}) == times
        return answers

    def names():
        return [{face["name"] for face in it["faces"]} - {None} for it in ask("POST", "/identify", photo, workers)]

    try:
        assert names() == [{"Ada Lovelace"}] * workers
        assert ask("DELETE", "/people/Ada%20Lovelace")[0]["templates"] == 1
        assert names() == [set()] * workers
        ada = (user.folder / "ada.jpg").read_bytes()
        assert ask("POST", "/people/Zo%C3%AB", ada)[0]["templates"] == [2]
        assert names() == [{"Zoë"}] * workers
        assert all(it["same"] for it in ask("POST", "/verify/Zo%C3%AB", ada, workers))
        assert ask("POST", "/identify", b"junk")[0]["error"].startswith("not a photo")
    finally:
        server.terminate()
        server.wait()


def test_it_gives_the_module_and_the_command(builder, user):
    """Pip makes a folder of a repository and a wheel of a folder, so this one build takes all three ways."""
    builder("cd l1face && git init -q && git add . && git commit -qm Copy")
    builder("$PIP wheel --no-deps git+file://$PWD/l1face && rm -r l1face/* && $PIP install l1face-*.whl gunicorn")
    shutil.rmtree(builder.folder)
    shutil.copy(ROOT / "samples/python/scan_video.py", user.folder)
    assert "ada: from 4." in user("../env/bin/python scan_video.py party.mp4 ada.jpg")
    assert "Ada Lovelace" in user("../env/bin/l1face enroll people >/dev/null && ../env/bin/l1face scan party.mp4")
    installed = {file.name for file in user.folder.parent.glob("env/lib/*/site-packages/l1face/*")}
    assert {"py.typed", "_core.pyi"} < installed
    without_ray = "../env/bin/python -c 'import l1face; l1face.distributed.scan(\"party.mp4\")'"
    assert "pip install 'l1face[ray]'" in user(without_ray, status=1)
    check_the_web_service(user)


def test_a_missing_system_package_is_named(builder):
    hide_system_libraries(builder)
    assert "sudo apt-get install libfmt-dev" in builder("cd l1face && $PIP install .", status=1)
