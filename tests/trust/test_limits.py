"""Past each limit of docs/limits.md comes a clear refusal, with little memory and processor time to spend."""

import json
import os
import resource
import struct
import zlib

import numpy as np
import pytest
from PIL import Image
from support.sface_floats import PACK


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (600 << 20, 600 << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


def claiming_30000_pixels_a_side(photo):
    """Makes a small photo's header lie."""
    side, data = 30_000, bytearray(photo.read_bytes())
    if photo.suffix == ".png":
        struct.pack_into(">II", data, 16, side, side)
        struct.pack_into(">I", data, 29, zlib.crc32(data[12:29]))
    elif photo.suffix == ".jpg":
        struct.pack_into(">HH", data, data.index(b"\xff\xc0") + 5, side, side)
    elif photo.suffix == ".bmp":
        struct.pack_into("<II", data, 18, side, side)
    elif photo.suffix == ".webp":  # Its largest size.
        struct.pack_into("<HH", data, 26, 16_383, 16_383)
    else:
        data = data.replace(b"123", b"30000") if photo.suffix == ".ppm" else data.replace(b"{\0\0\0", b"0u\0\0")
    photo.write_bytes(data)


@pytest.mark.parametrize("suffix", ["bmp", "jpg", "png", "ppm", "tiff", "webp"])
def test_pixels_in_a_photo(l1face_sface, tmp_path, suffix):
    Image.new("RGB", (123, 123)).save(photo := tmp_path / f"huge.{suffix}")
    claiming_30000_pixels_a_side(photo)
    complaint = l1face_sface.error("detect", photo, preexec_fn=capped)
    assert str(photo) in complaint
    assert "over the limit" in complaint


def test_pixels_in_a_video(l1face_sface, tmp_path):
    (video := tmp_path / "huge.y4m").write_bytes(b"YUV4MPEG2 W12000 H12000 F25:1 C420\nFRAME\n" + bytes(9999))
    assert f"{video}: 12000x12000 pixels is over the limit" in l1face_sface.error("scan", video, preexec_fn=capped)


@pytest.mark.parametrize("verb", ["detect", "scan"])
def test_faces_in_a_frame(l1face_sface, sample_media, tmp_path, verb):
    face = np.asarray(Image.open(sample_media / "photos/simm.jpg").resize((40, 40)))
    Image.fromarray(np.tile(face, (60, 60, 1))).save(crowd := tmp_path / "crowd.jpg", quality=95)
    assert f"{crowd}: over the limit of 2000 faces" in l1face_sface.error(verb, crowd, preexec_fn=capped)


def test_the_size_of_a_model(l1face, test_models, tmp_path):
    (pack := tmp_path / "pack.json").write_text(json.dumps(PACK))
    (model := tmp_path / PACK["embedder"]["file"]).touch()
    os.truncate(model, (1 << 30) + 1)
    complaint = l1face.error("models", "--fetch", "--pack", pack, "--models", test_models, preexec_fn=capped)
    assert f"{model}: a model may have at most 1 GiB" in complaint


def test_the_length_of_a_name(l1face_sface, sample_media):
    photo = sample_media / "photos/simm.jpg"
    l1face_sface("enroll", "--name", "é" * 200, photo)
    assert "200" in l1face_sface.error("enroll", "--name", "é" * 50_000, photo, status=2, preexec_fn=capped)


def test_the_dimension(l1face_sface, tmp_path):
    np.save(vectors := tmp_path / "wide.npy", np.ones((1, 1_000_000), np.float32))
    (names := tmp_path / "names.txt").write_text("Ada")
    complaint = l1face_sface.error("people", "import", vectors, "--names", names, preexec_fn=capped)
    assert f"{vectors}: its rows have 1000000 values" in complaint
    package = pytest.importorskip("l1face", reason="./run test builds it")
    assert package.Index(2048).dim == 2048
    with pytest.raises(ValueError, match="32 to 2048 dimensions"):
        package.Index(2049)
