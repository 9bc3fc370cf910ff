"""Previews and copies look as a viewer shows the photo."""

import io
import itertools
import struct
import zlib

import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageCms, PngImagePlugin
from support.server import Server

pillow_heif.register_heif_opener()

# From linear RGB to XYZ at D50, a row for each primary.
SRGB = np.array([[0.4361, 0.2225, 0.0139], [0.3851, 0.7169, 0.0971], [0.1431, 0.0606, 0.7141]])
PROPHOTO = np.array([[0.7977, 0.2880, 0.0], [0.1352, 0.7119, 0.0], [0.0313, 0.0001, 0.8249]])
BT2020 = np.array([[0.6735, 0.2790, -0.0019], [0.1657, 0.6753, 0.0300], [0.1250, 0.0456, 0.7969]])
P3 = np.array([[0.5151, 0.2412, -0.0011], [0.2920, 0.6922, 0.0419], [0.1571, 0.0666, 0.7841]])


def xyz_tag(values):
    return b"XYZ \0\0\0\0" + struct.pack(">3i", *(round(65536 * it) for it in values))


def gamma_tag(gamma):
    return b"curv\0\0\0\0" + struct.pack(">IHxx", 1, round(256 * gamma))


def profile(space, tags, kind=b"mntr", connection=b"XYZ "):
    tags = {b"wtpt": xyz_tag(SRGB.sum(axis=0)), **tags}
    start, table, data = 132 + 12 * len(tags), b"", b""
    for name, content in tags.items():
        table += struct.pack(">4sII", name, start + len(data), len(content))
        data += content
    header = struct.pack(">I4xI4s4s4s12x4s28x", start + len(data), 0x02100000, kind, space, connection, b"acsp")
    return (header + xyz_tag((0.9642, 1, 0.8249))[8:]).ljust(128, b"\0") + struct.pack(">I", len(tags)) + table + data


def wide_profile():
    tags = {f"{name}XYZ".encode(): xyz_tag(row) for name, row in zip("rgb", PROPHOTO, strict=True)}
    return profile(b"RGB ", tags | {f"{name}TRC".encode(): gamma_tag(1.8) for name in "rgb"})


def print_profile():
    """Black ink alone counts: the picture is grey, at a lightness of 100 less its share."""
    ramp = bytes(range(256))
    corners = b"".join(bytes([255 * (1 - inks[3]), 128, 128]) for inks in itertools.product((0, 1), repeat=4))
    matrix = struct.pack(">9i", *(65536 * np.eye(3, dtype=int)).ravel())
    table = b"mft1\0\0\0\0\4\3\2\0" + matrix + 4 * ramp + corners + 3 * ramp
    return profile(b"CMYK", {b"A2B0": table}, b"prtr", b"Lab ")


def picture_of(values):
    return Image.fromarray(np.round(255 * np.clip(values, 0, 1)).astype(np.uint8))


def light_of(values):
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def signal_of(light):
    return np.where(light <= 0.0031308, light * 12.92, 1.055 * np.maximum(light, 0) ** (1 / 2.4) - 0.055)


def pq_of(light):
    root = (np.maximum(light, 0) * 203 / 10000) ** 0.1593017578
    return ((0.8359375 + 18.8515625 * root) / (1 + 18.6875 * root)) ** 78.84375


@pytest.fixture(scope="module")
def photos(sample_media, tmp_path_factory):
    """A folder of photos, and for each name what it should look like."""
    folder = tmp_path_factory.mktemp("colours")
    with Image.open(sample_media / "photos/obama-speaking.jpg") as photo:
        original = photo.crop((0, 120, 626, 746)).resize((192, 192))
    values = np.asarray(original) / 255
    looks = {}

    def save(name, picture, look=original, **options):
        picture.save(folder / name, quality=98, **options)
        looks[name] = look

    def light_in(primaries, light):
        return np.maximum(light @ SRGB @ np.linalg.inv(primaries), 0)

    wide = picture_of(light_in(PROPHOTO, light_of(values)) ** (1 / 1.8))
    for kind in ("jpg", "png", "tif", "webp", "heic"):
        more = {"compression": "jpeg"} if kind == "tif" else {}
        save(f"wide-{kind}.{kind}", wide, icc_profile=wide_profile(), **more)
    p3 = picture_of(signal_of(light_in(P3, light_of(values))))
    save("p3.heic", p3, color_primaries=12, transfer_characteristics=13)

    # Light below the knee keeps its level.
    dim = 0.78 * values
    hdr = picture_of(pq_of(light_in(BT2020, light_of(dim))))
    save("pq.heic", hdr, picture_of(dim), color_primaries=9, transfer_characteristics=16, matrix_coefficients=9)
    (codes := PngImagePlugin.PngInfo()).add(b"cICP", bytes([9, 16, 0, 1]))
    save("pq-png.png", hdr, picture_of(dim), pnginfo=codes)
    if b"cICP" not in (png := (folder / "pq-png.png").read_bytes()):  # Older versions of Pillow leave it out.
        chunk = b"cICP" + bytes([9, 16, 0, 1])
        (folder / "pq-png.png").write_bytes(png[:33] + struct.pack(">I8sI", 4, chunk, zlib.crc32(chunk)) + png[33:])

    grey = original.convert("L")
    linear = picture_of(light_of(np.asarray(grey) / 255) ** (1 / 1.4))
    save("grey.jpg", linear, grey.convert("RGB"), icc_profile=profile(b"GRAY", {b"kTRC": gamma_tag(1.4)}))
    inks = Image.merge("CMYK", [Image.new("L", grey.size, ink) for ink in (90, 0, 0)] + [grey.point(lambda v: 255 - v)])
    printed = ImageCms.profileToProfile(inks, io.BytesIO(print_profile()), ImageCms.createProfile("sRGB"), 0, "RGB")
    save("print.jpg", inks, printed, icc_profile=print_profile())
    save("damaged.jpg", original, icc_profile=wide_profile()[:150])
    save("unsuited.jpg", original.rotate(1), original.rotate(1), icc_profile=profile(b"GRAY", {b"kTRC": gamma_tag(1)}))
    return folder, looks


def differences(pictures, looks):
    """Of those that are further than a JPEG's own error from their look."""
    assert set(pictures) == set(looks)
    levels = {name: np.abs(np.asarray(pictures[name], float) - np.asarray(looks[name])).mean() for name in looks}
    return {name: level for name, level in levels.items() if level > 4}


def test_previews_are_in_srgb(l1face_sface, photos, tmp_path):
    folder, looks = photos
    l1face_sface("scan", folder, "--index", tmp_path / "index")
    with Server(l1face_sface, "--index", tmp_path / "index") as server:
        server.settle()
        previews = {
            file["name"]: server.request("GET", f"/v1/files/{file['id']}/picture").body
            for file in server.get("/v1/search")["items"]
        }
    assert differences({name: Image.open(io.BytesIO(body)) for name, body in previews.items()}, looks) == {}


def test_blurred_copies_are_in_srgb(l1face_sface, photos, tmp_path):
    folder, looks = photos
    l1face_sface("enroll", "--name", "A", folder / "damaged.jpg")
    l1face_sface("scan", folder, "--blurred", tmp_path)
    copies = {name: Image.open((tmp_path / name).with_suffix(".jpg")) for name in looks}
    assert differences(copies, looks) == {}
