"""watch(), on videos that stand for cameras."""

import subprocess

import pytest

l1face = pytest.importorskip("l1face", reason="./run test builds it")


def film(photo, seconds, file):
    options = ["-t", str(seconds), "-vf", "scale=200:200", "-pix_fmt", "yuv420p"]
    subprocess.run(["ffmpeg", "-v", "error", "-loop", "1", "-r", "10", "-i", photo, *options, file], check=True)
    return file


def test_events_come_until_the_sources_end(gallery, sample_media, tmp_path):
    clip = film(sample_media / "photos/simm.jpg", 2, tmp_path / "door.mp4")
    arrive, leave = l1face.watch(clip, gallery)
    assert (arrive.kind, leave.kind, leave.name, leave.source) == ("arrive", "leave", "Simm", str(clip))
    assert leave.stay == pytest.approx(leave.time - arrive.time)


def test_stopping_sends_everyone_away(gallery, sample_media, tmp_path):
    with l1face.watch(film(sample_media / "photos/simm.jpg", 100, tmp_path / "door.mp4"), gallery) as events:
        assert next(events).kind == "arrive"
        events.stop()
        assert [event.kind for event in events] == ["leave"]


def test_a_source_that_is_none_is_refused_without_its_password(gallery):
    with pytest.raises(NotImplementedError, match="must start with") as raised:
        l1face.watch("ftp://ada:hunter@127.0.0.1/", gallery)
    assert "hunter" not in str(raised.value)


def test_a_camera_has_a_name_and_zones_of_its_own(gallery, sample_media, tmp_path):
    clip = film(sample_media / "photos/simm.jpg", 2, tmp_path / "door.mp4")
    cameras = [l1face.Camera(clip, name="Door"), l1face.Camera(clip, name="Blind", ignore=[(0.2, 0.2, 0.6, 0.6)])]
    assert [event.source for event in l1face.watch(cameras, gallery)] == ["Door", "Door"]
    with pytest.raises(ValueError, match="zone"):
        l1face.watch(l1face.Camera(clip, ignore=[(0, 0, 200, 100)]), gallery)
