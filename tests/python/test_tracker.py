"""l1face.Tracker's binding. Its association is tested in tests/tracking."""

import numpy as np
import pytest

Tracker = pytest.importorskip("l1face", reason="needs the Python package: ./run test builds it").Tracker

BOX = (10, 20, 50, 60)


def ids(tracks):
    return [track.id for track in tracks]


def test_follows_boxes_given_in_any_order():
    tracker = Tracker(fps=30)
    for frame in range(20):
        boxes = np.array([[5 * frame, 0, 40, 50], [400 - 5 * frame, 200, 60, 70]], float)
        order = [frame % 2, 1 - frame % 2]
        tracks = tracker.update(boxes[order], [0.9, 0.9])
        assert ids(tracks) == [1, 2]
        assert [track.detection for track in tracks] == order
        np.testing.assert_allclose([track.box for track in tracks], boxes, atol=3)


def test_a_track_describes_itself_and_outlives_its_tracker():
    (track,) = Tracker().update([BOX], [0.9])
    assert track.box == BOX
    assert repr(track) == "<l1face.Track 1 at (10.0, 20.0, 50.0, 60.0)>"


@pytest.mark.parametrize("nothing", [[], np.empty((0, 4))])
@pytest.mark.parametrize(("empty_frames", "expected"), [(20, [1]), (21, [2])])
def test_empty_frames_let_time_pass(nothing, empty_frames, expected):
    tracker = Tracker(fps=10, lost_seconds=2)
    for _ in range(3):
        tracker.update([BOX], [0.9])
    for _ in range(empty_frames):
        assert tracker.update(nothing, []) == []
    assert ids(tracker.update([BOX], [0.9])) == expected


def test_start_score_decides_what_starts_a_track():
    assert Tracker().update([BOX], [0.4]) == []
    assert ids(Tracker(start_score=0.3).update([BOX], [0.4])) == [1]


@pytest.mark.parametrize(
    ("boxes", "scores", "error", "message"),
    [
        ([BOX, (0, np.nan, 5, 5)], [1, 1], ValueError, "box 1 holds a number that is not finite"),
        ([(0, 0, 0, 5)], [1], ValueError, "box 0 has no area"),
        ([BOX], [np.nan], ValueError, "score 0 is not finite"),
        ([BOX], [], ValueError, "each box needs one score"),
        ([(0, 0, 5, 5, 1)], [1], ValueError, r"boxes must have the shape \(n, 4\)"),
        ([BOX], [[1]], ValueError, r"scores must have the shape \(n,\)"),
        ([BOX], None, TypeError, "scores must hold real numbers"),
    ],
)
def test_bad_detections_are_explained(boxes, scores, error, message):
    with pytest.raises(error, match=message):
        Tracker().update(boxes, scores)


@pytest.mark.parametrize(
    ("name", "value"), [("fps", 0), ("fps", np.inf), ("lost_seconds", -1), ("start_score", np.nan)]
)
def test_bad_options_are_explained(name, value):
    with pytest.raises(ValueError, match=name):
        Tracker(**{name: value})
