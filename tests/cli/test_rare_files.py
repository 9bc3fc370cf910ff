"""Files that are sound but rare. Whatever holds a picture is read, or else refused in words that are true."""

import csv
import os
import shutil
import sqlite3
import struct
import subprocess
from pathlib import Path

import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import Image, ImageOps
from support.footage import ffmpeg_in

H264 = "-c:v libx264 -pix_fmt yuv420p"

pillow_heif.register_heif_opener()


def rows_of(result):
    """Each appearance's file, person, start and end."""
    return [tuple(row[:4]) for row in list(csv.reader(result.stdout.splitlines()))[1:]]


@pytest.fixture
def face(sample_media, tmp_path):
    with Image.open(sample_media / "photos/obama-speaking.jpg") as photo:
        picture = photo.crop((0, 120, 626, 746)).resize((192, 192))
    picture.save(tmp_path / "face.png")
    return picture


@pytest.fixture
def enrolled(l1face_sface, face, tmp_path):
    l1face_sface("enroll", "--name", "A", tmp_path / "face.png")
    (tmp_path / "files").mkdir()
    return lambda *arguments, **keywords: l1face_sface(*arguments, cwd=tmp_path, **keywords)


@pytest.fixture
def scan(enrolled):
    return lambda *arguments: rows_of(enrolled("scan", *arguments, "--csv", "-"))


@pytest.mark.parametrize("name", ["a.jxl", "a.jp2", "a.gif", "a.qoi"])
def test_a_still_that_ffmpeg_reads_is_a_photo_in_every_verb(enrolled, scan, tmp_path, name):
    ffmpeg_in(tmp_path, f"-i face.png files/{name}")
    assert [row[:2] for row in scan("files")] == [(f"files/{name}", "A")]
    assert "same person" in enrolled("compare", "face.png", f"files/{name}").stdout
    assert "landmarks" in enrolled("detect", f"files/{name}").stdout


def test_a_photoshop_file_is_read(scan, face, tmp_path):
    header = struct.pack(">4sH6xHIIHH12xH", b"8BPS", 1, 3, face.height, face.width, 8, 3, 0)  # RGB, not compressed.
    (tmp_path / "files/a.psd").write_bytes(header + b"".join(plane.tobytes() for plane in face.split()))
    assert [row[1] for row in scan("files")] == ["A"]


@pytest.mark.parametrize("layout", [{}, {"tile": (80, 80)}, {"planarconfig": "separate", "rowsperstrip": 50}])
def test_a_tiff_of_16_bit_inks_is_read(scan, face, tmp_path, layout):
    inks = np.asarray(face.convert("CMYK"), np.uint16) * 257
    inks = np.moveaxis(inks, 2, 0) if "planarconfig" in layout else inks
    tifffile.imwrite(tmp_path / "files/a.tif", inks, photometric="separated", **layout)
    assert [row[1] for row in scan("files")] == ["A"]


def test_a_missing_hevc_plug_in_is_named(enrolled, face, tmp_path):
    if not list(Path("/usr/lib").glob("*/libheif/plugins/*de265*")):
        pytest.skip("this libheif has its HEVC decoder built in")
    face.save(tmp_path / "a.heic")
    result = enrolled("detect", "a.heic", status=1, env={"LIBHEIF_PLUGIN_PATH": str(tmp_path / "files")})
    assert "install libheif-plugin-libde265" in result.stderr


def test_a_tiff_of_floats_is_read(scan, face, tmp_path):
    Image.fromarray(np.asarray(ImageOps.grayscale(face), np.float32) / 255).save(tmp_path / "files/a.tif")
    assert [row[1] for row in scan("files")] == ["A"]


@pytest.mark.parametrize("name", ["a.tif", "a.webp", "a.gif", "a.png", "a.heic"])
def test_later_pages_and_frames_are_read(enrolled, scan, face, tmp_path, name):
    blank = Image.new("RGB", face.size, "grey")
    blank.save(tmp_path / "files" / name, save_all=True, append_images=[face.copy()], duration=1000)
    assert [row[1] for row in scan("files")] == ["A"]
    assert "only its first picture" in enrolled("detect", f"files/{name}").stderr


def test_a_raw_file_is_refused_by_name(enrolled, face, tmp_path):
    face.save(tmp_path / "a.NEF", "tiff")
    for verb in ("scan", "detect"):
        assert "raw" in enrolled(verb, "a.NEF", status=1).stderr


def test_bare_mjpeg_is_a_video(enrolled, tmp_path):
    ffmpeg_in(tmp_path, "-loop 1 -i face.png -frames:v 12 -f mjpeg files/a.mjpeg")
    assert len(enrolled("scan", "files", "--jsonl", "-").stdout.splitlines()) == 12


@pytest.mark.parametrize("codec", ["h264", "hevc"])
def test_a_bare_stream_may_start_between_key_frames(scan, tmp_path, codec):
    noisy = "-vf noise=alls=9:allf=t,format=yuv420p"
    ffmpeg_in(tmp_path, f"-loop 1 -i face.png -t 3 {noisy} -c:v {codec} -g 25 whole.{codec}")
    whole = (tmp_path / f"whole.{codec}").read_bytes()
    (tmp_path / f"files/a.{codec}").write_bytes(whole[len(whole) // 5 :])
    assert [row[1] for row in scan("files")] == ["A"]


def test_recordings_joined_an_hour_apart_follow_each_other(scan, tmp_path):
    with (tmp_path / "files/a.ts").open("wb") as joined:
        for offset in (0, 3600):
            ffmpeg_in(tmp_path, f"-loop 1 -i face.png -t 1 {H264} -output_ts_offset {offset} {offset}.ts")
            joined.write((tmp_path / f"{offset}.ts").read_bytes())
    [(_, _, start, end)] = scan("files")
    assert (float(start), float(end)) == pytest.approx((0, 2), abs=0.1)


def test_bins_previews_and_what_is_excluded_are_left_out(enrolled, tmp_path):
    kept = ["P.photoslibrary/originals", "trip"]
    for folder in [*kept, "#recycle", "trip/@eaDir", "P.photoslibrary/resources", "trip/private", "old 1"]:
        (tmp_path / "files" / folder).mkdir(parents=True)
        shutil.copy(tmp_path / "face.png", tmp_path / "files" / folder)
    result = enrolled("scan", "files", "--csv", "-", "--exclude", "trip/private", "--exclude", "old*")
    assert [row[0] for row in rows_of(result)] == [f"files/{folder}/face.png" for folder in kept]
    assert result.stderr.count("passed over 3 folders") == 1


def test_the_copy_of_hdr_footage_has_natural_colours(enrolled, face, tmp_path):
    to_hlg = "zscale=tin=bt709:pin=bt709:t=arib-std-b67:p=bt2020:m=bt2020nc:npl=203,format=yuv420p10"
    tags = "-color_trc arib-std-b67 -color_primaries bt2020 -colorspace bt2020nc"
    ffmpeg_in(tmp_path, f"-loop 1 -i face.png -frames:v 3 -vf format=gbrp,{to_hlg} {tags} -c:v ffv1 hlg.mkv")
    enrolled("scan", "hlg.mkv", "--video", "copy.mp4")

    def flag(picture):
        return np.asarray(picture, float)[:90, :45]  # No box covers it.

    errors = []
    for video in ("copy.mp4", "hlg.mkv"):
        ffmpeg_in(tmp_path, f"-i {video} -frames:v 1 -pix_fmt rgb24 {video}.png")
        with Image.open(tmp_path / f"{video}.png") as shown:
            errors.append(abs(flag(shown) - flag(face)).mean())
    assert errors[0] < 0.7 * errors[1]


def test_enroll_takes_the_videos_in_a_persons_folder(l1face_sface, face, tmp_path):
    (tmp_path / "people/B").mkdir(parents=True)
    ffmpeg_in(tmp_path, f"-loop 1 -i face.png -t 1 {H264} people/B/a.mp4")
    l1face_sface("enroll", tmp_path / "people")
    assert [row[1] for row in rows_of(l1face_sface("scan", tmp_path / "face.png", "--csv", "-"))] == ["B"]


def test_enroll_warns_of_an_invisible_name_and_refuses_a_strangers_label(l1face_sface, face, tmp_path):
    assert "is invisible" in l1face_sface("enroll", "--name", "\u200b\u2800", tmp_path / "face.png").stderr
    assert "a stranger's label" in l1face_sface.error("enroll", "--name", "Unknown 1", tmp_path / "face.png")


def test_a_wait_for_a_locked_gallery_is_told(l1face_sface, face, tmp_path):
    gallery = tmp_path / "gallery.db"
    l1face_sface("enroll", "--name", "A", tmp_path / "face.png", "--gallery", gallery)
    holder = sqlite3.connect(gallery)
    holder.execute("BEGIN EXCLUSIVE")
    command = l1face_sface.command("scan", tmp_path / "face.png", "--gallery", gallery)
    with subprocess.Popen(command, env=l1face_sface.env, stderr=subprocess.PIPE, text=True) as process:
        line = process.stderr.readline()
        holder.close()
    assert f"{gallery}: waiting" in line
    assert process.returncode == 0


def test_what_a_killed_run_left_goes_on_the_next(enrolled, tmp_path):
    (left := tmp_path / ".l1face-1.part").touch()
    os.utime(left, (0, 0))
    (others := tmp_path / "download.part").touch()
    enrolled("scan", "face.png", "--csv", "out.csv")
    assert (left.exists(), others.exists()) == (False, True)


@pytest.mark.parametrize(
    "name",
    [
        "gain-map-heic/gainmap.heic",
        "other-stills/people/A/photo.jxl",
        "bare-mjpeg/camera.mjpeg",
        "hdr-copy/hlg.mov",
        "second-picture/animated.webp",
        "second-picture/pages.tif",
        "raw-and-float/float.tif",
        "time-jump/joined.ts",
        "time-jump/one_bad_stamp.ts",
    ],
)
def test_files_like_those_that_other_tools_fail_on(l1face_sface, shared_data, name):
    l1face_sface("enroll", "--name", "A", shared_data / "awkward/photos/upright.png")
    result = l1face_sface("scan", shared_data / "faults" / name, "--csv", "-")
    [(_, who, start, end)] = rows_of(result)
    assert who == "A"
    assert "damaged" not in result.stderr
    if name.startswith("time-jump"):
        assert (float(start), float(end)) == pytest.approx((0, 6), abs=0.2)


def test_a_second_video_stream_is_mentioned(enrolled, tmp_path):
    ffmpeg_in(tmp_path, f"-loop 1 -i face.png -map 0 -map 0 -t 0.2 {H264} files/a.mp4")
    assert "has 2 video streams" in enrolled("scan", "files").stderr


def test_heic_metadata_may_belong_to_two_pictures(enrolled, face, tmp_path):
    (tags := Image.Exif()).get_ifd(0x8769)[0x9003] = "2011:07:04 12:00:00"
    face.save(file := tmp_path / "files/a.heic", exif=tags.tobytes(), xmp=b"<notes/>")
    whole = bytearray(file.read_bytes())
    # The second of the two references makes room, so that nothing after them moves.
    start = whole.index(b"iref") + 8
    _, kind, exif, _, picture, _, _, other = struct.unpack_from(">I4s3HI4sH", whole, start)
    assert kind == b"cdsc"
    struct.pack_into(">I4s4HI4s2H", whole, start, 16, kind, exif, 2, other, picture, 12, b"none", other, 0)
    file.write_bytes(whole)
    assert [row[1] for row in rows_of(enrolled("scan", file, "--csv", "-", "--xmp"))] == ["A"]
    assert "2011-07-04" in Path(f"{file}.xmp").read_text()
