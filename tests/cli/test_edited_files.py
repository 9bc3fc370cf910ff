"""Rejections and erasures follow a picture of several people that is cropped, trimmed or put in another container."""

import pytest
from PIL import Image
from support.archives import rows
from support.footage import ffmpeg

SIDE = 250


@pytest.fixture
def media(tmp_path):
    (folder := tmp_path / "media").mkdir()
    return folder


@pytest.fixture
def pair(sample_media):
    """Makes a picture of Simm beside someone."""

    def make(other):
        both = Image.new("RGB", (2 * SIDE + 100, SIDE + 100), "grey")
        for left, name in ((100, "simm"), (100 + SIDE, other)):
            with Image.open(sample_media / f"photos/{name}.jpg") as photo:
                both.paste(photo.resize((SIDE, SIDE)), (left, 100))
        return both

    return make


@pytest.fixture
def people(l1face_sface, sample_media, media, tmp_path):
    """Who a scan of the folder shows. Its first call rejects Simm and forgets Salley in `file`."""
    index = ("--index", tmp_path / "index")
    for name in ("simm", "salley", "shimkus"):
        l1face_sface("enroll", "--name", name, sample_media / f"photos/{name}.jpg")

    def scan(file=None):
        if file:
            assert {"simm", "salley"} <= scan()
            l1face_sface("people", "reject", "simm", file, *index)
            l1face_sface("people", "forget", "salley", "--yes")
        return {row["person"] for row in rows(l1face_sface("scan", media, *index, "--csv", "-"))}

    return scan


def film(pair, file, codec="libx264"):
    """Simm stays for six seconds. Beside him are Salley, Shimkus and Salley again."""
    for number, other in enumerate(("salley", "shimkus", "salley")):
        pair(other).save(file.parents[1] / f"{number}.png")
    stills = ("-framerate", 0.5, "-i", file.parents[1] / "%d.png", "-f", "lavfi", "-i", "sine=d=6")
    ffmpeg(*stills, "-vf", "fps=30000/1001", "-c:v", codec, "-pix_fmt", "yuv420p", "-c:a", "aac", file)
    return file


@pytest.mark.parametrize("scale", [1, 0.6])
def test_a_cropped_photo(people, pair, media, scale):
    pair("salley").save(photo := media / "pair.jpg")
    before = people(photo)
    cropped = pair("salley").crop((100, 100, 2 * SIDE + 100, SIDE + 100))
    cropped.resize((int(2 * SIDE * scale), int(SIDE * scale))).save(photo)
    assert people() == before and len(before) == 1


@pytest.mark.parametrize("cut", [("-ss", 2), ("-t", 4.5), ("-ss", 1, "-t", 4)])
def test_a_trimmed_video(people, pair, media, tmp_path, cut):
    before = people(video := film(pair, media / "film.mp4"))
    ffmpeg(*cut, "-i", video.rename(tmp_path / "whole.mp4"), video)
    assert people() == before and len(before) == 2 and "shimkus" in before


@pytest.mark.parametrize(("codec", "names"), [("libx264", ["a.mts", "b.mp4", "c.mkv"]), ("libx265", ["a.mp4", "b.ts"])])
def test_a_video_in_another_container(people, pair, media, codec, names):
    before = people(video := film(pair, media / names[0], codec))
    for name in names[1:]:
        ffmpeg("-i", video, "-c", "copy", media / name)
        video.unlink()
        video = media / name
        assert people() == before
