"""Scans on a Ray cluster of this machine's own, on loopback."""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import pytest
from support.shell import ROOT, loopback_only

l1face = pytest.importorskip("l1face", reason="./run test builds it")


def kill_reader_of(file, killed):
    """Ends the worker that first has `file` open."""
    while not killed:
        workers = subprocess.run(["pgrep", "-f", "^ray::"], capture_output=True, text=True).stdout.split()
        for worker in workers:
            with suppress(OSError):
                if any(link.readlink() == file for link in Path("/proc", worker, "fd").iterdir()):
                    os.kill(int(worker), signal.SIGKILL)
                    killed.append(worker)
        time.sleep(0.01)


def scan_both_ways(folder, gallery_file, test_models):
    gallery = l1face.Gallery(gallery_file, l1face.Models("dlib", test_models))
    with pytest.warns(l1face.InputWarning, match="broken.mp4"):
        plain = list(l1face.scan(folder, gallery))
    assert len(plain) == 153

    killed = []
    threading.Thread(target=kill_reader_of, args=(Path(folder, "meeting.mp4"), killed), daemon=True).start()
    with pytest.warns(l1face.InputWarning, match="broken.mp4"):
        assert list(l1face.distributed.scan(folder, gallery)) == plain
    assert killed
    assert [node["NodeManagerAddress"] for node in sys.modules["ray"].nodes()] == ["127.0.0.1"]
    assert os.environ["RAY_USAGE_STATS_ENABLED"] == "0"


def test_results_equal_a_plain_scan_though_a_worker_is_killed(gallery, test_models, sample_media, tmp_path):
    folder = Path(shutil.copytree(sample_media / "people/John Simm", tmp_path / "archive"))
    shutil.copy(sample_media / "meeting.mp4", folder)
    (folder / "broken.mp4").write_text("no video")
    env = {key: value for key, value in os.environ.items() if not key.startswith("RAY_")}
    env["PYTHONPATH"] = f"{ROOT}/build/python:{ROOT}/tests"
    command = [*loopback_only(), sys.executable, __file__, folder, tmp_path / "people.db", test_models]
    subprocess.run(command, env=env, check=True, timeout=600)


if __name__ == "__main__":
    scan_both_ways(*sys.argv[1:])
