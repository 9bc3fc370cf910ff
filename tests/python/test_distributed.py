"""Scans on Ray clusters of this machine's own, in networks that reach nothing else."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import pytest
from support.shell import ROOT, loopback_only

l1face = pytest.importorskip("l1face", reason="./run test builds it")
pytestmark = [pytest.mark.integration, pytest.mark.xdist_group("ray")]

HEAD, SECOND = "10.77.0.1", "10.77.0.2"


def readers_of(file):
    """Yields each worker that has `file` open, again and again."""
    while True:
        for worker in subprocess.run(["pgrep", "-f", "^ray::"], capture_output=True, text=True).stdout.split():
            with suppress(OSError):
                if any(link.readlink() == file for link in Path("/proc", worker, "fd").iterdir()):
                    yield int(worker), Path("/proc", worker, "ns/net").readlink()
        time.sleep(0.01)


def kill_reader_of(file, killed):
    killed.append(next(readers_of(file))[0])
    os.kill(killed[0], signal.SIGKILL)


def scan_both_ways(folder, gallery_file, test_models):
    gallery = l1face.Gallery(gallery_file, l1face.Models("sface", test_models))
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


def start_second_node(ray, head):
    """In a network of its own, whose one cable leads here. All its processes end with the one that is returned."""
    cable = f"""
        read -r _ && ip link set lo up && ip address add {SECOND}/24 dev second && ip link set second up
        exec {Path(sys.executable).with_name("ray")} start --block --address {head} --node-ip-address {SECOND} \
            --num-cpus 1 --object-store-memory 100000000"""
    command = ["unshare", "--net", "--pid", "--kill-child", "--mount-proc", "sh", "-c", "echo; " + cable]
    node = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    node.stdout.readline()
    os.open(f"/proc/{node.pid}/ns/net", os.O_RDONLY)  # Or its death would take the cable, and our address with it.
    subprocess.run(["ip", "link", "set", "second", "netns", str(node.pid)], check=True)
    node.stdin.write(b"\n")
    node.stdin.flush()
    while ray.cluster_resources()["CPU"] < 2:
        assert node.poll() is None
        time.sleep(0.1)
    return node


def add_on_two_nodes(folder, gallery_file, test_models):
    import ray

    cable = f"ip link add name head type veth peer name second; ip address add {HEAD}/24 dev head; ip link set head up"
    subprocess.run(["sh", "-e", "-c", cable], check=True)
    head = ray.init(num_cpus=1, include_dashboard=False, _node_ip_address=HEAD, object_store_memory=100_000_000)
    second = start_second_node(ray, head.address_info["gcs_address"])

    def kill_second_at_work():
        next(
            reader
            for reader in readers_of(Path(folder, "long.mp4"))
            if reader[1] != Path("/proc/self/ns/net").readlink()
        )
        second.kill()

    try:
        threading.Thread(target=kill_second_at_work, daemon=True).start()
        gallery = l1face.Gallery(gallery_file, l1face.Models("sface", test_models))
        spread, plain = (l1face.Archive(Path(folder).with_name(name), gallery) for name in ("spread", "plain"))
        with pytest.warns(l1face.InputWarning, match="broken.mp4: not a video"):
            l1face.distributed.add(spread, folder)
        assert second.poll() == -signal.SIGKILL
    finally:
        second.kill()
    with pytest.warns(l1face.InputWarning, match="broken.mp4: not a video"):
        plain.add(folder)
    assert spread.appearances() == plain.appearances() != []


def run_isolated(job, video, sample_media, test_models, tmp_path):
    folder = Path(shutil.copytree(sample_media / "people/John Simm", tmp_path / "archive"))
    shutil.copy(video, folder)
    (folder / "broken.mp4").write_text("no video")
    env = {key: value for key, value in os.environ.items() if not key.startswith("RAY_")}
    env |= {"PYTHONPATH": f"{ROOT}/build/python:{ROOT}/tests", "PATH": f"{env['PATH']}:/sbin"}
    if job is add_on_two_nodes:  # A dead node is noticed sooner than by default.
        env |= {
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_health_check_period_ms": "500",
            "RAY_health_check_initial_delay_ms": "0",
        }
    command = [*loopback_only(), sys.executable, __file__, job.__name__, folder, tmp_path / "people.db", test_models]
    # Ray leaves a note there of its last cluster. tmp_path is too long for its sockets.
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as scratch:
        subprocess.run(command, env=env | {"RAY_TMPDIR": scratch}, check=True, timeout=600)


def test_results_equal_a_plain_scan_though_a_worker_is_killed(gallery, test_models, sample_media, tmp_path):
    run_isolated(scan_both_ways, sample_media / "meeting.mp4", sample_media, test_models, tmp_path)


def test_two_nodes_fill_an_archive_though_one_is_killed(gallery, long_meeting, test_models, sample_media, tmp_path):
    probe = [*loopback_only(), "unshare", "--pid", "--fork", "--mount-proc", "/sbin/ip", "link", "add", "type", "veth"]
    if subprocess.run(probe, capture_output=True).returncode:
        pytest.skip("needs permission to make a network namespace with a cable to another")
    run_isolated(add_on_two_nodes, long_meeting, sample_media, test_models, tmp_path)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
