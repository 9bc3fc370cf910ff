"""Face regions for photo managers, with exiftool as the other side."""

import json
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image

NAME = "Zoë <b> & 'Co' ]]>"
# What makes each EXIF orientation's stored picture out of the upright one.
TURNS = (None, "FLIP_LEFT_RIGHT", "ROTATE_180", "FLIP_TOP_BOTTOM", "TRANSPOSE", "ROTATE_90", "TRANSVERSE", "ROTATE_270")
SIZE = (600, 400)


def exiftool(*arguments):
    program = shutil.which("exiftool") or pytest.skip("needs exiftool: ./run test installs it")
    return subprocess.check_output([program, "-q", "-n", *map(str, arguments)], text=True)


def tags_of(file):
    return json.loads(exiftool("-json", "-struct", file))[0]


def regions_of(photo):
    return tags_of(f"{photo}.xmp")["RegionInfo"]["RegionList"]


def tag(file, name, x, y, *more):
    region = f"{{Area={{X={x},Y={y},W=0.25,H=0.4,Unit=normalized}},Name={name},Type=Face}}"
    info = f"{{AppliedToDimensions={{W=600,H=400,Unit=pixel}},RegionList=[{region}]}}"
    exiftool("-overwrite_original", f"-XMP-mwg-rs:RegionInfo={info}", *more, file)


def stored(picture, orientation):
    return picture if orientation == 1 else picture.transpose(Image.Transpose[TURNS[orientation - 1]])


def save(picture, orientation, file):
    exif = Image.Exif()
    exif[0x0112] = orientation
    stored(picture, orientation).save(file, exif=exif, quality=95)
    return file


@pytest.fixture(scope="module")
def pair(sample_media):
    """Simm at the upper left, and Salley at the lower right."""
    picture = Image.new("RGB", SIZE)
    for name, corner in (("Simm", (10, 10)), ("Salley", (340, 140))):
        picture.paste(Image.open(sample_media / f"people/John {name}/1.jpg").resize((250, 250)), corner)
    return picture


@pytest.fixture
def l1face(l1face_sface, sample_media):
    l1face_sface("enroll", "--name", NAME, sample_media / "people/John Simm/2.jpg")
    return l1face_sface


def test_regions_are_right_in_all_eight_orientations(l1face, pair, tmp_path):
    photos = [save(pair, orientation, tmp_path / f"{orientation}.jpg") for orientation in range(1, 9)]
    before = [(photo.read_bytes(), photo.stat().st_mtime_ns) for photo in photos]
    lines = l1face("scan", tmp_path, "--xmp", "--person", NAME, "--jsonl", "-").stdout.splitlines()
    assert [(photo.read_bytes(), photo.stat().st_mtime_ns) for photo in photos] == before
    for orientation, (photo, line) in enumerate(zip(photos, lines, strict=True), 1):
        x, y, width, height = (round(it) for it in json.loads(line)["faces"][0]["box"])
        (mask := Image.new("L", SIZE)).paste(255, (x, y, x + width, y + height))
        mask = stored(mask, orientation)
        left, top, right, bottom = np.array(mask.getbbox()) / (mask.size * 2)
        info = tags_of(f"{photo}.xmp")["RegionInfo"]
        assert info["AppliedToDimensions"] == {"W": mask.width, "H": mask.height, "Unit": "pixel"}
        (region,) = info["RegionList"]
        assert (region["Name"], region["Type"], region["Area"]["Unit"]) == (NAME, "Face", "normalized")
        expected = ((left + right) / 2, (top + bottom) / 2, right - left, bottom - top)
        assert [region["Area"][key] for key in "XYWH"] == pytest.approx(expected, abs=0.004)


def test_a_sidecar_keeps_what_it_holds_and_only_our_names_follow_the_gallery(l1face, pair, sample_media, tmp_path):
    def names():
        l1face("scan", photo, "--xmp", "--index", tmp_path / "index")
        return [region["Name"] for region in regions_of(photo)]

    photo = save(pair, 1, tmp_path / "pair.jpg")
    tag(f"{photo}.xmp", "Uncle", 0.78, 0.66, "-Rating=4", "-Subject=holiday", "-XMP-digiKam:TagsList=a/b")
    l1face("enroll", "--name", "Salley", sample_media / "people/John Salley/2.jpg")
    assert names() == names() == ["Uncle", NAME]
    kept = tags_of(f"{photo}.xmp")
    assert (kept["Rating"], kept["Subject"], kept["TagsList"]) == (4, ["holiday"], ["a/b"])
    l1face("people", "rename", NAME, "Ada")
    assert names() == ["Uncle", "Ada"]
    l1face("people", "forget", "Ada", "--yes", "--index", tmp_path / "index")
    assert names() == ["Uncle"]


def test_anothers_region_outlasts_our_name_which_is_not_enrolled_again(l1face, pair, tmp_path):
    photo = save(pair, 1, tmp_path / "pair.jpg")
    tag(f"{photo}.xmp", "", 0.22, 0.34)
    l1face("scan", photo, "--xmp")
    (region,) = regions_of(photo)
    assert region["Name"] == NAME and "no face is tagged" in l1face.error("enroll", "--from-tags", photo)
    l1face("people", "forget", NAME, "--yes")
    l1face("scan", photo, "--xmp")
    assert regions_of(photo) == [{"Area": region["Area"], "Type": "Face"}]


def test_a_new_sidecar_hides_nothing_that_was_elsewhere(l1face, pair, tmp_path):
    photo = save(pair, 1, tmp_path / "pair.jpg")
    tag(photo, "Uncle", 0.78, 0.66)
    exiftool("-Rating=5", tmp_path / "pair.xmp")
    l1face("scan", photo, "--xmp")
    assert [region["Name"] for region in regions_of(photo)] == ["Uncle", NAME] and tags_of(f"{photo}.xmp")[
        "Rating"
    ] == 5


def test_a_damaged_sidecar_stays_and_stops_no_other(l1face, pair, sample_media, tmp_path):
    damaged = {"a": "<notes/>", "b": '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Desc'}
    for name, text in damaged.items():
        save(pair, 1, tmp_path / f"{name}.jpg")
        (tmp_path / f"{name}.jpg.xmp").write_text(text)
    save(pair, 1, tmp_path / "c.jpg")
    shutil.copy(sample_media / "photos/stranger.jpg", tmp_path)
    errors = l1face("scan", tmp_path, "--xmp", status=1).stderr
    for name, text in damaged.items():
        assert f"{name}.jpg.xmp: is damaged" in errors and (tmp_path / f"{name}.jpg.xmp").read_text() == text
    assert len(regions_of(tmp_path / "c.jpg")) == 1 and not (tmp_path / "stranger.jpg.xmp").exists()


def test_enroll_takes_the_names_that_photos_carry(l1face_sface, pair, sample_media, tmp_path):
    tag(save(pair, 1, tmp_path / "inside.jpg"), "Ada", 0.22, 0.34)
    tag(f"{save(pair, 6, tmp_path / 'turned.jpg')}.xmp", "Bob", 0.66, 0.22)
    tag(save(pair, 1, tmp_path / "wrong.png"), "Nobody", 0.8, 0.1)
    save(pair, 1, tmp_path / "untagged.jpg")
    result = l1face_sface("enroll", "--from-tags", tmp_path.name, cwd=tmp_path.parent, status=1)
    assert (
        result.stdout == "Ada: 1 new template\nBob: 1 new template\n"
        and "wrong.png: no face found where" in result.stderr
    )
    for name, photo in (("Ada", "simm"), ("Bob", "salley")):
        assert name in l1face_sface("scan", sample_media / f"photos/{photo}.jpg").stdout
    assert "no face is tagged" in l1face_sface.error("enroll", "--from-tags", tmp_path / "untagged.jpg")
