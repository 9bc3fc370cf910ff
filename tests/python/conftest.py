import pytest


@pytest.fixture(scope="session")
def models(test_models):
    return pytest.importorskip("l1face", reason="./run test builds it").Models("dlib", test_models)


@pytest.fixture
def gallery(models, sample_media, tmp_path):
    """With one person, who is in the second half of meeting.mp4."""
    gallery = pytest.importorskip("l1face").Gallery(tmp_path / "people.db", models)
    gallery.enroll("Simm", sample_media / "people/John Simm/1.jpg")
    return gallery
