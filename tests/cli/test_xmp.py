"""Face regions for photo managers, with exiftool as the other side."""

import json
import shutil
import struct

import numpy as np
import pillow_heif
import pytest
from PIL import Image
from support.exiftool import exiftool

NAME = "Zoë <b> & 'Co' ]]>"
# What makes each EXIF orientation's stored picture out of the upright one.
TURNS = (None, "FLIP_LEFT_RIGHT", "ROTATE_180", "FLIP_TOP_BOTTOM", "TRANSPOSE", "ROTATE_90", "TRANSVERSE", "ROTATE_270")
SIZE = (600, 400)
SIMM, SALLEY = (0.22, 0.34), (0.78, 0.66)

pillow_heif.register_heif_opener()


def tags_of(file):
    return json.loads(exiftool("-json", "-struct", file))[0]


def regions_of(photo):
    return tags_of(f"{photo}.xmp")["RegionInfo"]["RegionList"]


def tag_all(file, centres, *more, size=SIZE):
    areas = (f"{{Area={{X={x},Y={y},W=0.25,H=0.4,Unit=normalized}},Name={name},Type=Face}}" for name, (x, y) in centres)
    info = f"{{AppliedToDimensions={{W={size[0]},H={size[1]},Unit=pixel}},RegionList=[{','.join(areas)}]}}"
    exiftool("-overwrite_original", f"-XMP-mwg-rs:RegionInfo={info}", *more, file)


def tag(file, name, x, y, *more):
    tag_all(file, [(name, (x, y))], *more)


def names_in(photo):
    return [region.get("Name") for region in regions_of(photo)]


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


@pytest.fixture
def tagged(l1face_sface, sample_media):
    """Enrols from a photo's tags into an empty gallery, and gives the names that Simm and Salley then have."""

    def names(photo, status=0):
        gallery = ("--gallery", photo.with_name(f"{len(list(photo.parent.glob('*.l1g')))}.l1g"))
        said = l1face_sface("enroll", "--from-tags", photo, *gallery, status=status).stdout
        photos = [sample_media / f"photos/{name}.jpg" for name in ("simm", "salley")]
        lines = l1face_sface("scan", *photos, "--jsonl", "-", *gallery).stdout.splitlines()
        found = [next((face["name"] for face in json.loads(line)["faces"] if face["name"]), None) for line in lines]
        assert {line.partition(":")[0] for line in said.splitlines()} == set(found) - {None}
        return found

    return names


@pytest.mark.parametrize("sign", ["extension", "shape", "raw file"])
def test_another_files_sidecar_does_not_override_the_photos_tags(l1face, tagged, pair, tmp_path, sign):
    photo = save(pair, 1, tmp_path / "a.jpg")
    tag(photo, "Bob", *SALLEY)
    more = ["-SidecarForExtension=NEF"] * (sign == "extension")
    size = (1800, 600) if sign == "shape" else (1200, 800)
    tag_all(tmp_path / "a.xmp", [("Cal", SIMM), ("Dan", SALLEY)], *more, size=size)
    if sign == "raw file":
        (tmp_path / "a.CR2").write_text("raw")
    assert tagged(photo) == [None, "Bob"]
    l1face("scan", photo, "--xmp")
    assert names_in(photo) == ["Bob", NAME]


def test_a_raw_files_sidecar_serves_its_uncropped_jpeg_alone(l1face_sface, tagged, pair, tmp_path):
    photo = save(pair, 1, tmp_path / "a.jpg")
    tag_all(tmp_path / "a.xmp", [("Ada", SIMM)], "-SidecarForExtension=NEF", size=(900, 600))
    assert "no face is tagged" in l1face_sface.error("enroll", "--from-tags", photo)
    tag_all(tmp_path / "a.xmp", [("Ada", SIMM)], size=(404, 606))
    assert tagged(photo) == ["Ada", None]


def test_a_sidecar_for_another_shape_is_not_added_to(l1face, pair, tmp_path):
    photo = save(pair, 1, tmp_path / "a.jpg")
    l1face("scan", photo, "--xmp")
    save(pair.crop((0, 0, 300, 300)), 1, photo)
    l1face("scan", photo, "--xmp")
    assert names_in(photo) == [NAME] and tags_of(f"{photo}.xmp")["RegionInfo"]["AppliedToDimensions"]["W"] == 300
    tag(f"{photo}.xmp", "Uncle", *SALLEY)
    assert "a.jpg.xmp: has regions for a picture of another shape" in l1face("scan", photo, "--xmp", status=1).stderr
    assert names_in(photo) == ["Uncle"]


def test_a_marker_for_no_name_is_none(l1face, tagged, pair, tmp_path):
    photo = save(pair, 1, tmp_path / "a.jpg")
    markers = ["f" * 16, "3FA2C4D1e5b60718", "Unknown", "IGNORED", "unknown 14", "(Unnamed)", "?"]
    tag_all(f"{photo}.xmp", [(marker, SIMM) for marker in markers] + [("Unknown Soldier", SALLEY)])
    assert tagged(photo) == [None, "Unknown Soldier"]
    tag(f"{photo}.xmp", "f" * 16, *SIMM)
    l1face("scan", photo, "--xmp")
    assert names_in(photo) == [NAME]


@pytest.mark.parametrize("place", ["a.jpg", "a.xmp", "a.XMP", "a.jpg.XMP"])
def test_our_sidecar_hides_no_later_tags(l1face, tagged, pair, tmp_path, place):
    photo, sidecar = save(pair, 1, tmp_path / "a.jpg"), tmp_path / "a.jpg.xmp"
    tag(photo, "Misspelt", *SALLEY)
    l1face("scan", photo, "--xmp")
    tag_all(tmp_path / place, [("Ada", SIMM), ("Bob", SALLEY)])
    assert tagged(photo) == ["Ada", "Bob"]
    l1face("scan", photo, "--xmp")
    assert names_in(photo) == ["Ada", "Bob"]
    written = sidecar.stat().st_ino
    l1face("scan", photo, "--xmp")
    assert sidecar.stat().st_ino == written


def test_a_copied_name_outlasts_its_origin_and_can_be_corrected(l1face, tagged, pair, tmp_path):
    photo, sidecar = save(pair, 1, tmp_path / "a.jpg"), tmp_path / "a.jpg.xmp"
    tag(tmp_path / "a.xmp", "Uncle", *SALLEY)
    l1face("scan", photo, "--xmp")
    (tmp_path / "a.xmp").unlink()
    l1face("scan", photo, "--xmp")
    assert tagged(photo) == [None, "Uncle"]
    tag(photo, "Uncle", *SALLEY)
    sidecar.write_text(sidecar.read_text().replace(">Uncle<", ">Bob<"))
    assert tagged(photo) == [None, "Bob"]


def test_a_sidecar_without_regions_hides_no_other(l1face, tagged, pair, tmp_path):
    photo = save(pair, 1, tmp_path / "a.jpg")
    exiftool("-Rating=3", f"{photo}.xmp")
    tag(tmp_path / "a.xmp", "Ada", *SIMM)
    assert tagged(photo) == ["Ada", None]
    before = (tmp_path / "a.jpg.xmp").read_bytes()
    l1face("scan", photo, "--xmp")
    assert (tmp_path / "a.jpg.xmp").read_bytes() == before


def test_microsofts_tags_count(l1face, tagged, pair, tmp_path):
    photo = save(pair, 1, tmp_path / "a.jpg")
    regions = "{PersonDisplayName=Bob,Rectangle=0.655|, 0.46|, 0.25|, 0.4},{PersonDisplayName=Nowhere}"
    exiftool("-overwrite_original", f"-RegionInfoMP={{Regions=[{regions}]}}", photo)
    assert tagged(photo) == [None, "Bob"]
    l1face("scan", photo, "--xmp")
    assert names_in(photo) == ["Bob", NAME] and regions_of(photo)[0]["Area"]["X"] == pytest.approx(0.78)
    assert tags_of(f"{photo}.xmp")["RegionInfoMP"] == tags_of(photo)["RegionInfoMP"]


@pytest.mark.parametrize("orientation", [6, 8])
def test_regions_may_refer_to_the_upright_picture(l1face, tagged, pair, tmp_path, orientation):
    photo = save(pair, orientation, tmp_path / "a.jpg")
    tag_all(photo, [("Ada", SIMM), ("Bob", SALLEY)])
    assert tagged(photo) == ["Ada", "Bob"]
    l1face("scan", photo, "--xmp")
    assert not (tmp_path / "a.jpg.xmp").exists()


def test_the_standard_reading_holds_where_both_fit(tagged, pair, tmp_path):
    tag_all(photo := save(pair, 3, tmp_path / "a.jpg"), [("Ada", SALLEY), ("Bob", SIMM)])
    assert tagged(photo) == ["Ada", "Bob"]


def test_one_stray_fit_does_not_make_another_reading_count(l1face_sface, pair, tmp_path):
    tag_all(photo := save(pair, 6, tmp_path / "a.jpg"), [("Ada", SIMM), ("Bob", (0.5, 0.5))])
    result = l1face_sface("enroll", "--from-tags", photo, status=1)
    assert result.stdout == "" and result.stderr.count("no face found where") == 2


def test_a_sidecars_orientation_tells_how_its_writer_saw_the_photo(l1face_sface, tagged, pair, tmp_path):
    stored(pair, 6).save(sideways := tmp_path / "sideways.jpg")
    tag_all(f"{sideways}.xmp", [("Ada", SIMM), ("Bob", SALLEY)], "-XMP-tiff:Orientation=6")
    # Half a turn swaps these two, so either of two readings may be meant.
    assert l1face_sface("enroll", "--from-tags", sideways, status=1).stdout == ""

    alone = pair.crop((0, 0, 300, 400)).crop((0, 0, *SIZE))
    stored(alone, 6).save(sideways)
    alone.save(turned_since := tmp_path / "turned.jpg")
    for photo, centre in ((sideways, SIMM), (sideways, (0.34, 0.78)), (turned_since, (0.34, 0.78))):
        tag_all(f"{photo}.xmp", [("Ada", centre)], "-XMP-tiff:Orientation=6", size=SIZE[::-1])
        assert tagged(photo) == ["Ada", None]


def test_a_heics_regions_follow_its_own_turn(l1face, pair, tmp_path):
    for orientation in range(1, 9):
        save(pair, orientation, tmp_path / f"{orientation}.jpg")
        heic = save(pair, orientation, tmp_path / f"{orientation}.heic")
        heic.write_bytes(heic.read_bytes().replace(struct.pack(">HHI", 0x0112, 3, 1), bytes(8)))
        assert "Orientation" not in tags_of(heic)
    l1face("scan", tmp_path, "--xmp")
    for orientation in range(1, 9):
        heic, jpeg = (tags_of(tmp_path / f"{orientation}.{kind}.xmp")["RegionInfo"] for kind in ("heic", "jpg"))
        assert heic["AppliedToDimensions"] == jpeg["AppliedToDimensions"]
        assert heic["RegionList"][0]["Area"] == pytest.approx(jpeg["RegionList"][0]["Area"], abs=0.02), orientation


@pytest.mark.parametrize("kind", ["jpg", "png", "tif", "webp", "heic"])
def test_a_new_sidecar_starts_from_all_that_the_photo_says(l1face, pair, tmp_path, kind):
    photo = save(pair, 1, tmp_path / f"a.{kind}")
    own = ["-XMP:Rating=2", "-XMP:Subject=sea", "-XMP:Subject=sun", "-XMP:Title=Beach"]
    own += ["-XMP:Title-en=Beach", "-XMP:Title-de=Strand"]
    own += ["-XMP-digiKam:TagsList=a/b", "-XMP:CreatorWorkEmail=a@example.org", "-XMP:Label=Red"]
    own += ["-EXIF:DateTimeOriginal=2011:07:04 12:00:00"] + ["-IPTC:City=Bath", "-EXIF:Artist=Eve"] * (kind == "jpg")
    tag_all(photo, [("", (0.5, 0.8)), ("Bob", SALLEY)], *own)
    exiftool("-Rating=5", tmp_path / "a.xmp")
    l1face("scan", photo, "--xmp")
    kept, original = tags_of(f"{photo}.xmp"), tags_of(photo)
    for key in ("Subject", "Title", "Title-de", "TagsList", "CreatorContactInfo", "Label", "DateTimeOriginal"):
        assert kept[key] == original[key], key
    assert kept["Rating"] == 5 and [name or "" for name in names_in(photo)] == ["Bob", NAME, ""]
    assert kind != "jpg" or (kept["City"], kept["Creator"]) == ("Bath", ["Eve"])


def test_named_regions_go_first_and_others_stay_whole(l1face, pair, tmp_path):
    photo = save(pair, 1, tmp_path / "a.jpg")
    focus = "{Area={X=0.5,Y=0.5,Unit=normalized},Type=Focus,FocusUsage=EvaluatedUsed}"
    pet = "{Area={X=0.22,Y=0.34,W=0.25,H=0.4,Unit=normalized},Type=Pet,Name=Rex,Rotation=0.5}"
    exiftool(f"-XMP-mwg-rs:RegionInfo={{RegionList=[{focus},{pet}]}}", f"{photo}.xmp")
    before = regions_of(photo)
    l1face("scan", photo, "--xmp")
    assert names_in(photo)[0] == NAME and regions_of(photo)[1:] == before[::-1]


def test_a_copied_date_and_orientation_follow_the_photo(l1face, pair, tmp_path):
    photo = tmp_path / "a.jpg"
    for orientation, time in ((6, "2023:01:01 10:00:00"), (8, "2011:07:04 12:00:00")):
        exiftool("-overwrite_original", f"-EXIF:DateTimeOriginal={time}", save(pair, orientation, photo))
        l1face("scan", photo, "--xmp")
        kept = tags_of(f"{photo}.xmp")
        assert (kept["Orientation"], kept["DateTimeOriginal"]) == (orientation, time)
