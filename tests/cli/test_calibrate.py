"""`calibrate`, and which calibration `info` finds in force."""

import hashlib
import json
import re
import shutil
from xml.etree import ElementTree

import pytest

FLOAT_SFACE_SHA256 = "0ba9fbfa01b5270c96627c4ef784da859931e02f04419c829e83484087c34e79"


@pytest.fixture
def own_file(l1face_sface):
    return l1face_sface.home / f".local/share/l1face/calibrations/{FLOAT_SFACE_SHA256}.json"


def in_force(l1face, *options):
    found = re.search(r"Threshold +([\d.]+),.*\n +calibration: (.*)", l1face("info", *options).stdout)
    return float(found[1]), found[2]


def test_a_measured_calibration_replaces_the_built_in_one(l1face_sface, own_file, shared_data, tmp_path):
    for person in sorted((shared_data / "lfw").glob("*/"))[:110]:
        (tmp_path / "people" / person.name).mkdir(parents=True)
        for photo in sorted(person.iterdir())[:2]:
            shutil.copy(photo, tmp_path / "people" / person.name)
    assert "built in" in in_force(l1face_sface)[1]

    summary = l1face_sface("calibrate", tmp_path / "people", "--curves", tmp_path / "curves.svg").stdout
    assert "of 110 people" in summary
    assert 0.43 < float(re.search(r"^1000 +([\d.]+) .*extrapolated", summary, re.MULTILINE)[1]) < 0.53
    assert len(json.loads(own_file.read_text())["calibration"]["stranger_cosines"]) == 4
    assert str(own_file) in in_force(l1face_sface)[1]
    paths = ElementTree.parse(tmp_path / "curves.svg").findall("{*}path")
    assert sum(path.get("d").count("L") > 50 for path in paths) == 2


def test_too_few_people_change_nothing(l1face_sface, sample_media):
    assert "at least 100 people" in l1face_sface.error("calibrate", sample_media / "people")
    assert not (l1face_sface.home / ".local").exists()


def test_a_damaged_calibration_is_passed_over_with_a_warning(l1face_sface, own_file):
    own_file.parent.mkdir(parents=True)
    own_file.write_text('{"calibration": {"stranger_cosines": [0.95, 0.9]}}')
    result = l1face_sface("info")
    assert f"{own_file}: calibration.stranger_cosines[1] must" in result.stderr
    assert "built in" in result.stdout


def test_the_users_comes_before_the_packs_and_that_before_an_estimate(l1face, test_models, tmp_path):
    pack = json.loads((test_models / "sface_floats.json").read_text())
    options = ("--pack", tmp_path / "pack.json", "--models", test_models)
    (tmp_path / "pack.json").write_text(json.dumps(pack))
    assert "an estimate" in in_force(l1face, *options)[1]

    (tmp_path / "pack.json").write_text(json.dumps(pack | {"calibration": {"stranger_cosines": [0.97, 0.98]}}))
    assert in_force(l1face, *options) == (0.979, "from the pack")

    sha256 = hashlib.sha256((test_models / "sface_floats.onnx").read_bytes()).hexdigest()
    own = l1face.home / f".local/share/l1face/calibrations/{sha256}.json"
    own.parent.mkdir(parents=True)
    own.write_text('{"calibration": {"stranger_cosines": [0.99, 0.995]}}')
    assert in_force(l1face, *options) == (0.993, f"from {own}")
