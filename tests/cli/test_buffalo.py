"""InsightFace's packs: on twins, on a loopback hub, and on their real weights wherever the hub serves them."""

import functools
import json
import shutil
import subprocess
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import onnxruntime
import pytest
from support import buffalo_twins, sface_floats

DETECTOR = "det_500m.onnx"


def agrees_with_onnx_runtime(binary, model, width, height):
    pixels = np.random.default_rng(1).uniform(-1, 1, (height, width, 3)).astype("f4")
    command = [binary.parent / "run_network", model, str(width), str(height), "0", "fp32"]
    ours = np.frombuffer(subprocess.run(command, input=pixels.tobytes(), capture_output=True, check=True).stdout, "f4")
    outputs = onnxruntime.InferenceSession(model).run(None, {"data": pixels.transpose(2, 0, 1)[None]})
    theirs = np.concatenate([output.ravel() for output in outputs])
    return np.allclose(ours, theirs, atol=1e-3 * np.abs(theirs).max())


def test_the_large_pack_runs_on_our_executor_and_takes_a_gallery(l1face, binary, test_models, sample_media, tmp_path):
    (tmp_path / "det_10g.onnx").write_bytes(buffalo_twins.scrfd_10g())
    (tmp_path / "w600k_r50.onnx").write_bytes(buffalo_twins.iresnet_50())
    assert agrees_with_onnx_runtime(binary, tmp_path / "det_10g.onnx", 224, 96)
    assert agrees_with_onnx_runtime(binary, tmp_path / "w600k_r50.onnx", 112, 112)

    embedder = sface_floats.PACK["embedder"] | {"file": "w600k_r50.onnx", "mean": 127.5, "std": 127.5}
    pack = tmp_path / "twin.json"
    pack.write_text(json.dumps({"detector": {"file": "det_10g.onnx"}, "embedder": embedder, "pair_threshold": 0.22}))
    photo = sample_media / "people/John Simm/1.jpg"
    l1face("enroll", "--name", "Simm", photo, "--models", test_models)
    l1face("people", "migrate", "--pack", pack)
    info = l1face("info", "--pack", pack).stdout
    assert "512 values, on our executor" in info
    assert "templates: 1, made with twin" in info


def test_a_gallery_moves_to_scrfd_and_still_names_its_people(l1face, test_models, shared_data, sample_media):
    l1face("enroll", sample_media / "people", "--models", test_models)
    pack = ("--pack", shared_data / "models/w600k-scrfd.json")
    l1face("people", "migrate", *pack)
    table = l1face("scan", sample_media / "meeting.mp4", *pack).stdout
    assert all(who in table for who in ("Barack Obama", "John Simm", "unknown 1"))


def test_the_licence_comes_before_the_download(l1face, shared_data, tmp_path):
    folder = tmp_path / "immich-app/buffalo_s/resolve/0ff1751885575e62e084dff70549ce24a11fa5dc/detection"
    folder.mkdir(parents=True)
    shutil.copy(shared_data / "models" / DETECTOR, folder / "model.onnx")
    with HTTPServer(("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HUB_OFFLINE": None, "no_proxy": "127.0.0.1"}
        try:
            lines = l1face("models", "--fetch", "--pack", "buffalo_s", env=hub, status=1).stderr.splitlines()
        finally:
            server.shutdown()
    assert "non-commercial" in lines[0]
    assert any(line.startswith("  w600k_mbf.onnx: not found") for line in lines)
    assert (l1face.home / ".cache/l1face/models" / DETECTOR).exists()


def test_insightfaces_own_folder_is_looked_in(l1face):
    (folder := l1face.home / ".insightface/models/buffalo_s").mkdir(parents=True)
    (folder / DETECTOR).write_bytes(b"something else")
    listing = l1face("models").stdout
    assert str(folder / DETECTOR) in listing
    assert "buffalo_l: " in listing
    assert "is cut short or another file" in l1face.error("models", "--fetch", "--pack", "buffalo_s")


@pytest.mark.parametrize("pack", ["buffalo_s", "buffalo_l"])
def test_the_real_weights_name_someone_enrolled(l1face, fetched, sample_media, pack):
    options = ("--pack", pack, "--models", fetched(pack))
    l1face("enroll", sample_media / "people", *options)
    table = l1face("scan", sample_media / "meeting.mp4", *options).stdout
    assert all(who in table for who in ("Barack Obama", "John Simm", "unknown 1"))
