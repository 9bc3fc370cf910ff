"""The README's two commands and the container's steps, each on a Debian that has nothing yet."""

import json
import re
import subprocess
import time
import urllib.request

import pytest
import yaml
from support.shell import ROOT
from systems.image import build_image
from systems.minimal import SUITES, MinimalSystem

pytestmark = pytest.mark.systems


@pytest.mark.parametrize("release", SUITES, ids=lambda release: f"debian{release}")
def test_the_readmes_commands(release, tmp_path):
    system = MinimalSystem.install(release, tmp_path / "system")
    system.add_source("/l1face")
    demo, test = re.search(r"```sh\n(.*?)\n```", (ROOT / "README.md").read_text(), re.S)[1].splitlines()
    system.run(f"cd /l1face && {demo}")
    assert system.path("/l1face/build/demo/meeting.mp4").exists()
    assert not system.path("/usr/bin/chromium").exists()
    system.env |= {"L1FACE_STRICT_SKIPS": "1"}
    system.run(f"cd /l1face && {test}")
    assert system.path("/l1face/build/bin/render_test").exists(), "the window was left out"


def test_the_container_scans_its_folder(test_models, sample_media, tmp_path):
    image = build_image(ROOT / "Dockerfile", tmp_path)
    service = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]["l1face"]
    media = service["volumes"][1].split(":")[-2]
    mounts = ["--ro-bind", sample_media / "photos", media, "--ro-bind", test_models, "/mnt"]
    as_user = ["setpriv", "--reuid", image.user, "--regid", image.user, "--clear-groups"]
    # With no engine to fence it in, it must listen on loopback.
    words = [word.replace("0.0.0.0", "127.0.0.1") for word in (*image.entry_point, *service["command"])]
    command = image.system.command([*as_user, *words, "--port", "0", "--models", "/mnt"], mounts)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            origin = re.match(r"http://[\d.:]+", server.stdout.readline())[0]
            headers = {"x-api-key": image.system.path("/data/.local/share/l1face/token").read_text().strip()}

            def call(route, body=None):
                data = body and json.dumps(body).encode()
                request = urllib.request.Request(origin + route, data, headers | {"Content-Type": "application/json"})
                with urllib.request.urlopen(request) as answer:
                    return json.loads(answer.read() or "null")

            call("/v1/scan", {"place": call("/v1/places")["items"][0]["id"]})
            deadline = time.monotonic() + 60
            while len(call("/v1/subjects?kind=strangers")["items"]) < 3:
                assert time.monotonic() < deadline
                time.sleep(0.2)
        finally:
            server.terminate()
    assert image.system.path("/data/index.l1x").stat().st_uid == int(image.user) != 0
