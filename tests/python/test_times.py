"""Times that are not in seconds are refused, and slow streams are not."""

import itertools

import cv2
import numpy as np
import pytest

l1face = pytest.importorskip("l1face", reason="./run test builds it")


@pytest.fixture(scope="module")
def frames(sample_media):
    video = cv2.VideoCapture(str(sample_media / "meeting.mp4"))
    return [l1face.Picture(cv2.resize(video.read()[1], (480, 270)), "bgr") for _ in range(40)]


def track(models, frames, step, start=0):
    recognizer = l1face.Recognizer(l1face.Gallery.in_memory(models))
    return [recognizer.track(frame, time) for frame, time in zip(frames, itertools.count(start, step))]


def test_milliseconds_show_in_a_faces_motion_or_in_the_frame_rate_or_at_once(models, frames):
    empty = [np.zeros((90, 160), np.uint8)] * 40
    for stream, step, start in ((frames, 40, 0), (empty, 1000 / 30, 0), (empty[:1], 40, 1.8e12)):
        with pytest.raises(ValueError, match=r"must be in seconds.*divide milliseconds by 1000"):
            track(models, stream, step, start)


def test_a_time_lapse_goes_through(models, frames):
    jumping = [frames[i] for i in np.random.default_rng(0).permutation(40)]
    for stream, step, start in ((jumping, 40, 1.8e9), (frames[:1] * 40, 10, 0), (frames, 30, 0)):
        assert all(result.faces for result in track(models, stream, step, start))
