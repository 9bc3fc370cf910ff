"""Watches the program's system calls: it opens no network socket, and a media file leads it to no other file."""

import re
import shutil
import socket
import subprocess

import pytest


@pytest.fixture
def traced(l1face_sface, tmp_path):
    """Runs the program, and returns its calls that make a socket or open a file."""
    if not shutil.which("strace") or subprocess.run(["strace", "true"], capture_output=True).returncode:
        pytest.skip("needs strace, and permission to use it")

    def run(*arguments, status=0, **env):
        strace = ["strace", "--follow-forks", "--seccomp-bpf", "--trace=socket,openat", "--output", tmp_path / "calls"]
        env = l1face_sface.env | {"HF_HUB_OFFLINE": "0", "HF_ENDPOINT": closed_port, "no_proxy": "*"} | env
        result = subprocess.run([*strace, *arguments], env=env, capture_output=True, text=True, timeout=300)
        assert result.returncode == status, result.stderr
        return (tmp_path / "calls").read_text()

    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        run.closed_port = closed_port = f"http://127.0.0.1:{ours.getsockname()[1]}"
        yield run


def network_sockets(calls):
    return re.findall(r"socket\((?!AF_UNIX)\w+", calls)


def test_enroll_scan_and_live_open_no_network_socket(traced, l1face_sface, sample_media, tmp_path):
    video = sample_media / "meeting.mp4"
    outputs = ("--index", tmp_path / "index", "--report", tmp_path / "a.html", "--video", tmp_path / "a.mp4")
    for command in (
        ("enroll", "--name", "Simm", sample_media / "photos/simm.jpg"),
        ("scan", video, "--to", 0.3, *outputs),
        ("live", video, "--headless", "--frames", 5),
    ):
        calls = traced(*l1face_sface.command(*command))
        assert "face_detection_yunet" in calls
        assert network_sockets(calls) == []


def test_the_same_watch_does_see_a_download(traced, binary):
    assert network_sockets(traced(binary, "models", "--fetch", status=1))


@pytest.mark.parametrize("verb", [["scan"], ["enroll", "--name", "Ada"], ["live", "--headless"]], ids=lambda it: it[0])
def test_a_playlist_opens_neither_a_file_nor_the_network(traced, l1face_sface, sample_media, tmp_path, verb):
    shutil.copy(sample_media / "meeting.mp4", tmp_path / "private.mp4")
    hls = "#EXTM3U\n#EXT-X-TARGETDURATION:6\n#EXTINF:6,\n{}\n#EXT-X-ENDLIST\n"
    lists = {
        "concat.mp4": "ffconcat version 1.0\nfile private.mp4\n",
        "local.m3u8": hls.format("private.mp4"),
        "remote.m3u8": hls.format(f"{traced.closed_port}/private.mp4"),
    }
    for name, text in lists.items():
        (tmp_path / name).write_text(text)
        calls = traced(*l1face_sface.command(*verb, tmp_path / name), status=1)
        assert name in calls
        assert "private.mp4" not in calls
        assert network_sockets(calls) == []


@pytest.mark.parametrize("verb", [("scan",), ("enroll",), ("enroll", "--name", "Ada"), ("detect",), ("people", "list")])
def test_no_verb_prints_the_password_of_an_address(l1face_sface, verb):
    for address in ("rtsp://ada:hunter@127.0.0.1:9/live", "http://127.0.0.1:9/video?password=hunter"):
        command = l1face_sface.command(*verb, address)
        result = subprocess.run(command, env=l1face_sface.env, capture_output=True, text=True)
        assert result.returncode != 0
        assert "127.0.0.1" in result.stderr
        assert "hunter" not in result.stdout + result.stderr
