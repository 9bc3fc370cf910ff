"""The whole job on real faces and real weights: enrol photos, scan videos, check who is named and when."""

import json
import subprocess

import demo
import pytest


def frames_in(video):
    probe = ["ffprobe", "-v", "error", "-select_streams", "v", "-count_frames", "-of", "json"]
    output = subprocess.check_output([*probe, "-show_entries", "stream=nb_read_frames", video])
    return int(json.loads(output)["streams"][0]["nb_read_frames"])


@pytest.mark.concurrent
def test_the_demos_steps(l1face_sface, sample_media, tmp_path):
    assert demo.run_steps(l1face_sface.binary, l1face_sface.options, sample_media, tmp_path, l1face_sface.env) == []
    for video in demo.TRUTH:
        lines = (tmp_path / video).with_suffix(".jsonl").read_text().splitlines()
        assert len(lines) == frames_in(tmp_path / video) == frames_in(sample_media / video)


# Obama is seen only in profile and in the dark, where dlib's model cannot tell him from a stranger.
@pytest.mark.parametrize(
    ("program", "expected"),
    [("l1face_sface", {"lin-manuel-miranda", "obama"}), ("l1face_dlib", {"lin-manuel-miranda"})],
)
def test_the_hamilton_clip_shows_its_people_and_no_biden(program, expected, request, shared_data):
    l1face = request.getfixturevalue(program)
    l1face("enroll", shared_data / "video/people")
    lines = l1face("scan", shared_data / "video/short_hamilton_clip.mp4", "--jsonl", "-").stdout.splitlines()
    names = {face["name"] for line in lines for face in json.loads(line)["faces"]}
    assert names >= expected
    assert "biden" not in names
