"""The default pack on its real weights. These tests are skipped wherever the hub does not serve them."""

import json

import numpy as np
import pytest

PAIR_THRESHOLD = 0.363


@pytest.fixture(scope="module")
def real_weights(fetched):
    return fetched("sface")


def test_our_executor_agrees_with_opencv(l1face, real_weights):
    result = l1face("models", "--fetch", "--models", real_weights)
    assert result.stderr == ""
    assert "checked against OpenCV" in result.stdout


def test_the_pair_threshold_tells_people_apart(l1face, real_weights, sample_media, tmp_path):
    photos = ["people/Barack Obama/1.jpg", "photos/obama-speaking.jpg", "people/Joe Biden/1.jpg", "photos/stranger.jpg"]
    l1face("embed", *(sample_media / p for p in photos), "--out", tmp_path / "faces.npy", "--models", real_weights)
    faces = np.load(tmp_path / "faces.npy")
    who = np.array([0, 0, 1, 2])
    assert ((faces @ faces.T > PAIR_THRESHOLD) == (who[:, None] == who)).all()


def test_a_scan_names_someone_enrolled(l1face, real_weights, sample_media, tmp_path):
    l1face("enroll", sample_media / "people", "--models", real_weights)
    l1face("scan", sample_media / "meeting.mp4", "--jsonl", tmp_path / "faces.jsonl", "--models", real_weights)
    frames = [json.loads(line) for line in (tmp_path / "faces.jsonl").read_text().splitlines()]
    assert {"Barack Obama", None} <= {face["name"] for frame in frames for face in frame["faces"]}
