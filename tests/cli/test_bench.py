"""What `bench` prints. No test here judges a time."""

import json


def test_match_reports_each_mode_and_batch(l1face):
    results = json.loads(l1face("bench", "match", "--faces", 10000, "--json").stdout)["results"]
    assert [(row["mode"], row["queries"]) for row in results] == [(m, q) for m in ("exact", "fast") for q in (1, 64)]


def test_net_lists_layers_whose_work_adds_up(l1face, test_models):
    model = test_models / "face_detection_yunet_2023mar.onnx"
    assert json.loads(l1face("bench", "net", model, "--size", 64, "--json").stdout)["precision"] == "int8"
    lines = l1face("bench", "net", model, "--precision", "fp32").stdout.splitlines()
    layers = [line.split() for line in lines if line.startswith(("convolution", "depthwise"))]
    assert round(sum(float(layer[-3]) for layer in layers)) == 344
    assert "50x50" in l1face.error("bench", "net", model, "--size", 50)


def test_scan_shares_add_up(l1face_sface, sample_media):
    report = json.loads(l1face_sface("bench", "scan", sample_media / "meeting.mp4", "--json").stdout)
    assert report["frames"] == 150
    assert 30 < report["stages"]["cuts"]["calls"] < 150  # Some frames are implied.
    assert 0 < report["stages"]["embed"]["calls"] < 60
    assert abs(sum(stage["share"] for stage in report["stages"].values()) - 1) < 0.001
