"""--precision, and how a model that nobody has measured comes to run in int8."""

import json
import re
import shutil

import cv2
import numpy as np
import pytest

DLIB = "dlib_face_recognition_resnet_model_v1.dat"


def embedder_precision(l1face, *options):
    return re.search(r"Precision .*embedder (.*)", l1face("info", *options).stdout)[1]


@pytest.fixture
def unmeasured(test_models, tmp_path):
    """Options for dlib's model under another hash, with a pair threshold of the test's choice."""

    def options(pair_threshold=0.905, **embedder):
        (tmp_path / "other.dat").write_bytes((test_models / DLIB).read_bytes() + b"\0")
        landmarks = [[46.65, 45.51], [102.59, 45.47], [75.65, 77.44], [50.92, 101.70], [99.06, 101.84]]
        embedder |= {"file": "other.dat", "size": 150, "channels": "rgb", "landmarks": landmarks}
        embedder |= {"mean": [122.782, 117.001, 104.298], "std": [256, 256, 256]}
        detector = {"file": "face_detection_yunet_2023mar.onnx"}
        pack = {"name": "other", "detector": detector, "embedder": embedder, "pair_threshold": pair_threshold}
        (tmp_path / "other.json").write_text(json.dumps(pack))
        return "--pack", tmp_path / "other.json", "--models", test_models

    return options


def portraits(sample_media, folder, numbers):
    """Different files, each with one face."""
    sources = sorted((sample_media / "people").glob("John*/*.jpg"))
    folder.mkdir(exist_ok=True)
    for number in numbers:
        photo = cv2.imread(str(sources[number % len(sources)]))
        cv2.imwrite(str(folder / f"{number}.png"), cv2.convertScaleAbs(photo, beta=number))
    return folder


def test_twenty_faces_settle_it_even_across_runs(l1face, unmeasured, sample_media, tmp_path):
    options = unmeasured()
    l1face("enroll", portraits(sample_media, tmp_path / "first", range(12)), *options)
    assert embedder_precision(l1face, *options).startswith("fp32 until")
    assert "from now on" in l1face("enroll", portraits(sample_media, tmp_path / "more", range(12, 20)), *options).stderr
    assert embedder_precision(l1face, *options) == "int8"
    assert embedder_precision(l1face, *options, "--precision", "fp32") == "fp32"
    shutil.rmtree(l1face.home / ".cache")
    assert embedder_precision(l1face, *unmeasured(precision="int8")) == "int8"


def test_a_model_that_int8_would_hurt_stays_in_fp32(l1face, unmeasured, sample_media, tmp_path):
    options = unmeasured(pair_threshold=0.9999)
    people = portraits(sample_media, tmp_path / "people", range(20))
    assert "stays in fp32" in l1face("enroll", people, "--no-crops", *options).stderr
    assert embedder_precision(l1face, *options) == "fp32"


def test_both_precisions_give_nearly_one_vector_and_share_a_gallery(l1face_dlib, sample_media, tmp_path):
    assert embedder_precision(l1face_dlib) == "fp32"
    photo, vectors = sample_media / "photos/simm.jpg", []
    for precision in ("fp32", "int8"):
        l1face_dlib("embed", photo, "--out", tmp_path / "out.npy", "--precision", precision)
        vectors.append(np.load(tmp_path / "out.npy")[0])
    assert 0.998 < vectors[0] @ vectors[1] < 0.999999
    l1face_dlib("enroll", "--name", "Simm", sample_media / "people/John Simm/1.jpg", "--precision", "fp32")
    assert "Simm  " in l1face_dlib("scan", photo, "--precision", "int8").stdout
