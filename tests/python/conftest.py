import subprocess

import pytest


@pytest.fixture(scope="session")
def models(test_models):
    return pytest.importorskip("l1face", reason="./run test builds it").Models("sface", test_models)


@pytest.fixture
def gallery(models, sample_media, tmp_path):
    """With one person, who is in the second half of meeting.mp4."""
    gallery = pytest.importorskip("l1face").Gallery(tmp_path / "people.db", models)
    gallery.enroll("Simm", sample_media / "people/John Simm/1.jpg")
    return gallery


@pytest.fixture(scope="session")
def long_meeting(sample_media, tmp_path_factory):
    """meeting.mp4 seven times over, small and at 5 frames a second. Its stretches start at 0, 16 and 30 seconds."""
    video = tmp_path_factory.mktemp("long") / "long.mp4"
    source = ("-stream_loop", "6", "-i", sample_media / "meeting.mp4")
    encoding = ("-vf", "fps=5,scale=640:360", "-preset", "veryfast", "-g", "10", "-sc_threshold", "0")
    subprocess.run(["ffmpeg", "-v", "error", *source, *encoding, video], check=True)
    return video
