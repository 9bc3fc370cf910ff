"""The day on which a file was taken, wherever it is stated."""

import json
import shutil

import pytest
from PIL import Image
from support.exiftool import exiftool
from support.footage import ffmpeg
from support.server import Server

DAY, TIME, SCANNED = "2011-07-04", "2011:07:04 21:30:00", "2023:01:01 10:00:00"
# The same evening in New York, where it is served.
UTC, MOMENT = "2011-07-05T01:30:00Z", 1309829400
LONG = "a-name-that-is-rather-long-0123456789.jpg"


@pytest.fixture
def make(sample_media, tmp_path):
    """Writes a photo or a video that is like no other."""
    (folder := tmp_path / "files").mkdir()
    face = Image.open(sample_media / "people/John Simm/1.jpg")

    def make(name, *tags, sidecar=(), takeout=None, moment=MOMENT):
        file, picture = folder / name, face.resize((160 + 2 * len(list(folder.iterdir())), 160))
        if file.suffix in (".mp4", ".mkv"):
            picture.save(tmp_path / "frame.png")
            ffmpeg("-loop", 1, "-i", tmp_path / "frame.png", "-t", 1, "-pix_fmt", "yuv420p", *tags, file)
        else:
            picture.save(file)
            if tags:
                exiftool("-overwrite_original", *tags, file)
        if sidecar:
            exiftool(*sidecar, tmp_path / "made.xmp")
            shutil.move(tmp_path / "made.xmp", f"{file}.xmp")
        if takeout:
            (folder / takeout).write_text(json.dumps({"photoTakenTime": {"timestamp": str(moment)}}))
        return file

    return make


def days_in(l1face, folder):
    l1face.env["TZ"] = "EST5EDT,M3.2.0,M11.1.0"
    l1face("scan", folder, "--index", folder.with_name("index"))
    with Server(l1face, "--index", folder.with_name("index")) as server:

        def days():
            found = {it["name"]: it["date"] for it in server.get("/v1/search")["items"]}
            return found if DAY in found.values() else None

        return server.wait_for(days)  # It reads them in the background, and then shows all at once.


def test_each_place_tells_the_day(l1face_sface, make, tmp_path):
    taken, scanned = f"-EXIF:DateTimeOriginal={TIME}", f"-EXIF:DateTimeOriginal={SCANNED}"
    files = [
        make("xmp.jpg", f"-XMP:DateCreated={TIME}", f"-EXIF:CreateDate={SCANNED}"),
        make("xmp.webp", f"-XMP:DateTimeOriginal={TIME}"),
        make("created.png", f"-XMP:CreateDate={TIME}"),
        make("digitised.jpg", f"-EXIF:CreateDate={TIME}"),
        make("corrected.jpg", scanned, sidecar=[f"-XMP:DateTimeOriginal={TIME}-04:00"]),
        make("edited-since.jpg", taken, sidecar=[f"-XMP:CreateDate={SCANNED}"]),
        make("takeout.jpg", takeout="takeout.jpg.supplemental-metadata.json"),
        make("takeout(1).jpg", takeout="takeout.jpg.supplemental-metadata(1).json"),
        make("takeout-edited.jpg"),
        make("older.jpg", scanned, takeout="older.jpg.json"),
        make(LONG, takeout=f"{LONG}.supp.json"),
        make("abroad.jpg", taken, takeout="abroad.jpg.json", moment=MOMENT + 6 * 3600),
        make("damaged.jpg", taken),
        make("raws.jpg", taken),
        make("utc.mp4", "-metadata", f"creation_time={UTC}"),
        make("utc.mkv", "-metadata", f"creation_time={UTC}"),
        make("corrected.mp4", "-metadata", "creation_time=now", sidecar=[f"-XMP:DateTimeOriginal={TIME}"]),
    ]
    for name in ("damaged.jpg.xmp", "damaged.jpg.json"):
        (tmp_path / "files" / name).write_text("[1, <")
    exiftool(f"-XMP:DateTimeOriginal={SCANNED}", "-SidecarForExtension=NEF", tmp_path / "files/raws.xmp")
    make("month.jpg", scanned, sidecar=["-XMP:DateCreated=1962:05"])
    assert days_in(l1face_sface, tmp_path / "files") == {file.name: DAY for file in files} | {"month.jpg": "1962-05-01"}


def test_our_sidecar_hides_no_later_correction(l1face_sface, make):
    photo = make("a.jpg", f"-EXIF:DateTimeOriginal={SCANNED}")
    l1face_sface("enroll", "--name", "A", photo)
    l1face_sface("scan", photo, "--xmp")
    assert exiftool("-s3", "-DateTimeOriginal", f"{photo}.xmp").strip() == SCANNED
    exiftool("-overwrite_original", f"-EXIF:DateTimeOriginal={TIME}", photo)
    assert days_in(l1face_sface, photo.parent) == {"a.jpg": DAY}
