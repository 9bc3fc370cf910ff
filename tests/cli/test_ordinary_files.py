"""Photos, videos and folders as people have them: each form gives the faces, places and times of its clean form."""

import json
import math
import os
import shutil
import struct
import unicodedata

import numpy as np
import pillow_heif
import pytest
from PIL import Image
from support.footage import ffmpeg_in

pillow_heif.register_heif_opener()

# What a camera does to the upright picture before it writes each EXIF orientation.
STORED_AS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}
ORIENTATION_TAG = 0x0112


def json_lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def same_place(box, expected, tolerance):
    """`tolerance` is a share of the face's width."""
    return np.abs(np.subtract(box, expected)).max() <= tolerance * expected[2]


@pytest.fixture(scope="module")
def portrait(sample_media):
    """One face, off centre both ways, so that no wrong turn or mirror leaves it in its place."""
    with Image.open(sample_media / "photos/obama-speaking.jpg") as photo:
        picture = Image.new("RGB", (320, 240), "grey")
        picture.paste(photo.crop((0, 120, 626, 746)).resize((180, 180)))
    return picture


@pytest.fixture
def misplaced_photos(l1face_sface, portrait, tmp_path):
    """Returns the names of the files in tmp_path that do not show the portrait's face in its place."""

    def check():
        forms = sorted(tmp_path.iterdir())
        portrait.save(clean := tmp_path / "clean.png")
        result = l1face_sface("detect", clean, *forms)
        assert result.stderr == ""
        (expected,), *found = (line["faces"] for line in json_lines(result))
        return [
            form.name
            for form, faces in zip(forms, found, strict=True)
            if len(faces) != 1 or not same_place(faces[0]["box"], expected["box"], 0.1)
        ]

    return check


def test_every_orientation_in_every_format(portrait, tmp_path, misplaced_photos):
    for tag in range(1, 9):
        stored = portrait.transpose(STORED_AS[tag]) if tag > 1 else portrait
        exif = Image.Exif()
        exif[ORIENTATION_TAG] = tag
        for extension in ("jpg", "webp", "png", "tiff"):
            stored.save(tmp_path / f"{tag}.{extension}", exif=exif.tobytes())
        # As from a phone: HEIF's own turn and mirror, and an EXIF tag that must not be applied on top of them.
        quickly = {"enc_params": {"preset": "ultrafast"}, "quality": 60}
        heif = pillow_heif.from_bytes("RGB", stored.size, stored.tobytes())
        heif.save(phone := tmp_path / f"{tag}.heic", exif=exif.tobytes(), **quickly)
        assert tag == 1 or b"irot" in phone.read_bytes() or b"imir" in phone.read_bytes()
        # As from a converter: the EXIF tag alone.
        exif[ORIENTATION_TAG] = 1
        heif.save(converted := tmp_path / f"{tag}-exif.heic", exif=exif.tobytes(), **quickly)
        entry = b"\x01\x12\0\x03\0\0\0\x01\0"
        assert converted.read_bytes().count(entry) == 1
        converted.write_bytes(converted.read_bytes().replace(entry + b"\x01", entry + bytes([tag])))
    assert misplaced_photos() == []


def test_every_kind_of_pixel_and_name(portrait, tmp_path, misplaced_photos):
    for mode, extensions in {
        "CMYK": "jpg tiff",
        "L": "jpg png tiff bmp",
        "LA": "png",
        "RGBA": "png webp tiff heic",
        "P": "png tiff bmp",
    }.items():
        for extension in extensions.split():
            (portrait.quantize() if mode == "P" else portrait.convert(mode)).save(tmp_path / f"{mode}.{extension}")
    portrait.save(tmp_path / "progressive.jpg", progressive=True)
    portrait.save(tmp_path / "lzw.tif", compression="tiff_lzw")
    portrait.save(tmp_path / "UPPER.JPG")
    for name, content in {"png.jpg": "PNG", "heic.jpg": "HEIF", "webp.mp4": "WEBP", "none": "JPEG"}.items():
        portrait.save(tmp_path / name, content)
    deep = {"rgb48be": "png", "gray16be": "png", "rgba64be": "png", "rgb48le": "tiff", "gray16le": "tiff"}
    ffmpeg_in(tmp_path, "-i lzw.tif " + " ".join(f"-pix_fmt {pixels} {pixels}.{kind}" for pixels, kind in deep.items()))
    assert misplaced_photos() == []


def test_from_100_pixels_to_100_megapixels(l1face_sface, portrait, tmp_path):
    scales = [1, 100 / 320, 36.1]
    for scale in scales:
        size = [round(side * scale) for side in portrait.size]
        portrait.resize(size, Image.Resampling.BILINEAR).save(tmp_path / f"{scale}.jpg")
    lines = json_lines(l1face_sface("detect", *(tmp_path / f"{scale}.jpg" for scale in scales)))
    for scale, line in zip(scales, lines, strict=True):
        (face,) = line["faces"]
        assert same_place(np.divide(face["box"], scale), lines[0]["faces"][0]["box"], 0.2), scale


H264 = "-c:v libx264 -preset veryfast -crf 16"
# Each line is a run of ffmpeg, which may write several files. Hidden ones are steps on the way.
VIDEO_RECIPES = [
    f"-i .double-rate.mkv -vf framestep=2 {H264} clean.mp4"
    f" -vf tinterlace=interleave_top {H264} -flags +ildct+ilme interlaced.mp4"
    " -vf tinterlace=interleave_bottom -top 0 -c:v mpeg2video -q 2 -flags +ildct+ilme interlaced.mkv",
    f"-i clean.mp4 -vf transpose=clock {H264} 90.mov -vf hflip,vflip {H264} 180.mov"
    f" -vf transpose=cclock {H264} 270.mov"
    rf" -vf select=not(eq(n\,2)+eq(n\,7)) -vsync vfr {H264} variable-rate.mp4",
    "-f lavfi -i sine=d=1.2 -i clean.mp4 -i .portrait.png -map 0 -map 1 -c:v copy sound-first.mp4"
    " -map 2 -map 1 -c copy -disposition:v:0 attached_pic cover-art.mp4"
    " -map 0 -map 2 -c:v copy -disposition:v attached_pic .song.mp3 -map 0 .sound-only.mp4",
    "-i clean.mp4 -c copy -output_ts_offset 3600 late-start.ts -c copy -output_ts_offset 7 late-start.mkv"
    " -c copy -live 1 no-duration.mkv -c copy no-container.h264"
    f" -vf scale=160:240,setsar=2 {H264} wide-pixels.mp4"
    " -vf format=yuv444p,crop=319:239:0:0 -c:v ffv1 -pix_fmt yuv420p odd-size.mkv"
    " -c:v libx265 -preset ultrafast -x265-params log-level=none -crf 16 -pix_fmt yuv420p10le ten-bit.mp4"
    f" {H264} -pix_fmt yuvj420p full-range.mp4"
    f" -vf trim=end=0.8 {H264} -bf 0 .start.h264"
    f" -vf trim=start=0.8,setpts=PTS-STARTPTS,scale=480:360 -r 10 {H264} -bf 0 .end.h264",
    "-r 10 -i concat:.start.h264|.end.h264 -c copy size-change.ts",
]


def tag_rotation(file, degrees):
    """FFmpeg's versions share no option that writes this tag."""
    cosine, sine = (round(65536 * part(math.radians(degrees))) for part in (math.cos, math.sin))
    content = bytearray(file.read_bytes())
    struct.pack_into(">5i", content, content.rindex(b"tkhd") + 44, cosine, -sine, 0, sine, cosine)
    file.write_bytes(content)


@pytest.fixture(scope="module")
def videos(portrait, tmp_path_factory):
    """A folder with many forms of one clip: 0.4 s of nobody, then a face that moves right until 1.2 s."""
    folder = tmp_path_factory.mktemp("videos")
    portrait.save(folder / ".portrait.png")
    moving = "pad=440:240:120:0:gray,crop=320:240:120-5*n:0,drawbox=t=fill:enable='lt(n,8)',format=yuv420p"
    ffmpeg_in(folder, f"-loop 1 -r 20 -i .portrait.png -t 1.2 -vf {moving} -c:v ffv1 .double-rate.mkv")
    for recipe in VIDEO_RECIPES:
        ffmpeg_in(folder, recipe)
    for degrees in (90, 180, 270):
        tag_rotation(folder / f"{degrees}.mov", degrees)
    return folder


def test_every_form_of_a_video(l1face_sface, videos):
    forms = sorted(videos.glob("[!.]*"))
    result = l1face_sface("scan", *forms, "--jsonl", "-")
    assert "damaged" not in result.stderr
    assert "cut short" not in result.stderr
    boxes = {form.name: {} for form in forms}
    for frame in json_lines(result):
        boxes[os.path.basename(frame["source"])][round(frame["time"], 2)] = [face["box"] for face in frame["faces"]]
    clean = boxes["clean.mp4"]
    assert {time: len(faces) for time, faces in clean.items()} == {i / 10: int(i >= 4) for i in range(12)}
    for name, frames in boxes.items():
        dropped = (0.2, 0.7) if name == "variable-rate.mp4" else ()
        assert list(frames) == [time for time in clean if time not in dropped], name
        for time, faces in frames.items():
            assert len(faces) == len(clean[time]), (name, time)
            assert all(same_place(a, b, 0.15) for a, b in zip(faces, clean[time], strict=True)), (name, time)


def test_a_sound_file_is_named_as_one(l1face_sface, videos):
    for name in (".song.mp3", ".sound-only.mp4"):
        assert f"{name}: holds only sound" in l1face_sface("scan", videos / name, status=1).stderr


def test_a_folder_with_any_names_and_clutter(l1face_sface, portrait, videos, tmp_path):
    spellings = [unicodedata.normalize(form, "Zoë à Orléans") for form in ("NFC", "NFD")]
    expected = set()
    for name in ("summer 2019", *spellings, "東京", "Москва", "القاهرة"):
        (folder := tmp_path / name).mkdir(exist_ok=True)
        portrait.save(photo := folder / f"{name}.JPG")
        expected.add(str(photo))
    expected.add(str(shutil.copy(videos / "clean.mp4", folder / "no extension")))
    for name in (".DS_Store", "._clip.mp4", "Thumbs.db", "notes.txt"):
        (folder / name).write_bytes(b"\0\5\x16\7 not media")
    for name in ("song.mp3", "sound-only.mp4"):
        shutil.copy(videos / f".{name}", folder / name)
    (folder / "loop").symlink_to(tmp_path)
    frames = json_lines(l1face_sface("scan", tmp_path, "--jsonl", "-"))
    assert {frame["source"] for frame in frames if frame["faces"]} == expected
