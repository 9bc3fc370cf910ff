"""`models` and `info`, and how the program gets its models."""

import functools
import json
import shutil
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

YUNET = "face_detection_yunet_2023mar.onnx"
SFACE = "face_recognition_sface_2021dec_int8bq.onnx"
DLIB = "dlib_face_recognition_resnet_model_v1.dat"


@pytest.fixture
def hub(test_models, tmp_path):
    """The environment for a loopback hub that has YuNet and nothing else."""
    folder = tmp_path / "hub/opencv/face_detection_yunet/resolve/main"
    folder.mkdir(parents=True)
    shutil.copy(test_models / YUNET, folder)
    with HTTPServer(
        ("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=tmp_path / "hub")
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HUB_OFFLINE": None, "no_proxy": "127.0.0.1"}
        server.shutdown()


def test_models_says_where_files_are(l1face, test_models):
    listing = l1face("models", "--models", test_models, "--pack", test_models / "sface_floats.json").stdout
    for text in [
        "sface (default)",
        "Apache-2.0",
        "from immich-app/buffalo_s",
        str(test_models / SFACE),
        "sface-floats",
    ]:
        assert text in listing
    assert str(test_models / DLIB) in listing


def test_looking_downloads_and_creates_nothing(l1face, hub):
    l1face("models", env=hub)
    assert f"{YUNET} is not here yet" in l1face("info", env=hub).stdout
    assert list(l1face.home.iterdir()) == []


def test_a_download_is_kept_for_offline_use(l1face, hub, test_models, tmp_path):
    (tmp_path / DLIB).symlink_to(test_models / DLIB)
    fetch = ("models", "--fetch", "--pack", "dlib", "--models", tmp_path)
    assert str(l1face.home / ".cache/l1face/models" / YUNET) in l1face(*fetch, env=hub).stdout
    assert "Ready" in l1face(*fetch).stdout


def test_one_error_lists_what_is_missing(l1face, hub):
    error = l1face("models", "--fetch", status=1).stderr
    for text in [YUNET, SFACE, "8f2383e4dd3c", "fb143eea0783", "opencv_zoo", "HF_HUB_OFFLINE"]:
        assert text in error
    assert error.splitlines()[-1].startswith("Download both, and give the folder as --models DIR")
    error = l1face("models", "--fetch", status=1, env=hub).stderr
    assert "HTTP 404" in error
    assert SFACE in error
    assert YUNET not in error


@pytest.mark.parametrize("name", ["sface_floats.json", "sface_floats.onnx", YUNET])
def test_a_bad_pack_or_model_gets_one_line(l1face, test_models, tmp_path, name):
    for file in ["sface_floats.json", "sface_floats.onnx", YUNET]:
        if file != name:
            (tmp_path / file).symlink_to(test_models / file)
    whole = (test_models / name).read_bytes()
    command = ("models", "--fetch", "--pack", tmp_path / "sface_floats.json")
    assert f"{name}: " in l1face(*command, status=1).stderr
    for content in [b"", whole[: len(whole) // 2], json.dumps(["something else"]).encode()]:
        (tmp_path / name).write_bytes(content)
        assert f"{name}: " in l1face.error(*command)
    assert list(l1face.home.iterdir()) == []


def test_info_describes_kernels_and_gallery(l1face_sface, sample_media):
    l1face_sface("enroll", "--name", "A", *(sample_media / "people/John Simm").iterdir())
    text = l1face_sface("info", env={"L1FACE_ISA": "scalar"}).stdout
    assert "Kernels   scalar" in text
    assert "128 values" in text
    assert "people: 1, templates: 3, made with sface\n" in text
    assert "mmx" in l1face_sface.error("info", env={"L1FACE_ISA": "mmx"})
