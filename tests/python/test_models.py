"""Detecting, embedding and verifying by themselves, and a gallery's templates."""

import io

import numpy as np
import pytest
from PIL import Image

l1face = pytest.importorskip("l1face", reason="./run test builds it")

ARCFACE_POINTS = [(38.2946, 51.6963), (73.5318, 51.5014), (56.0252, 71.7366), (41.5493, 92.3655), (70.7299, 92.2041)]


def test_detecting_and_then_embedding_is_identifying(models, gallery, sample_media):
    photo = l1face.read_photo(sample_media / "photos/three-people.jpg")
    faces, known = models.detect(photo), l1face.Recognizer(gallery).identify(photo)
    assert np.array([face.box for face in faces]) == pytest.approx(np.array([face.box for face in known]))
    assert len(faces) == 3
    assert all(0.15 < face.quality <= 1 for face in faces)
    vectors = models.embed(photo, landmarks=[face.landmarks for face in faces])
    assert vectors == pytest.approx(np.array([face.embedding for face in known]), abs=1e-5)
    assert models.embed(photo, boxes=[]).shape == (0, models.dim)
    with pytest.raises(ValueError, match="landmarks"):
        models.embed(photo, landmarks=np.full((1, 5, 2), np.nan))


@pytest.mark.parametrize("pack", ["sface", "w600k-yunet.json"])
def test_another_detectors_boxes_give_our_embeddings(pack, test_models, shared_data):
    models = l1face.Models(pack if pack == "sface" else shared_data / "models" / pack, test_models)
    random, cosines = np.random.default_rng(1), []
    for file in sorted((shared_data / "lfw").glob("*/*.jpg"))[::40][:60]:
        face = models.detect(file)[0]
        x, y, width, height = face.box
        side = (width + height) / 2 * random.uniform(0.85, 1.2)  # Square, as many detectors' are.
        corner = np.array([x + width / 2, y + height / 2]) + side * (random.uniform(-0.06, 0.06, 2) - 0.5)
        cosines.append(
            models.embed(file, boxes=[*corner, side, side])[0] @ models.embed(file, landmarks=face.landmarks)[0]
        )
    assert np.median(cosines) >= 0.97


def test_an_aligned_crop_is_embedded_as_it_is(models, sample_media):
    crop = np.asarray(Image.open(sample_media / "photos/simm.jpg").resize((112, 112)))
    both = models.embed_aligned([crop, crop.repeat(2, 0).repeat(2, 1)])
    assert both @ models.embed(crop, landmarks=ARCFACE_POINTS)[0] == pytest.approx([1, 1], abs=0.01)


def test_verify_takes_paths_and_bytes(models, sample_media):
    photos = sample_media / "photos"
    same = models.verify(photos / "simm.jpg", (sample_media / "people/John Simm/1.jpg").read_bytes())
    other = models.verify(photos / "simm.jpg", photos / "salley.jpg")
    assert (same.same, other.same) == (True, False)
    assert same.score > models.pair_threshold > other.score
    with pytest.raises(ValueError, match="no face"):
        models.verify(photos / "simm.jpg", photos / "no-face.png")


def test_a_photos_bytes_are_a_picture_and_stay_out_of_errors(gallery, sample_media):
    content = (sample_media / "photos/salley.jpg").read_bytes()
    assert gallery.enroll("Salley", content) == 1
    assert l1face.Recognizer(gallery).identify(content)[0].name == "Salley"
    for bad in (content[:200], bytes(100_000), b""):
        with pytest.raises(ValueError) as raised:
            gallery.enroll("Nobody", bad)
        assert len(str(raised.value)) < 200


def test_a_gallery_is_searched_by_vector(models, gallery, sample_media):
    gallery.enroll("Salley", sample_media / "people/John Salley/1.jpg")
    vectors = models.embed_photos([sample_media / f"photos/{name}.jpg" for name in ("salley", "stranger")])
    found = gallery.search(vectors, k=3)
    assert found.names[0] == ["Salley", "Simm", None]
    assert found.matched.tolist() == [[True, False, False], [False] * 3]


def test_one_wrong_template_can_be_seen_and_removed(gallery, sample_media, tmp_path):
    recognizer, salley = l1face.Recognizer(gallery), l1face.read_photo(sample_media / "photos/salley.jpg")
    with pytest.warns(l1face.InputWarning, match="matches none of their other faces"):
        gallery.enroll("Simm", salley)
    assert recognizer.identify(salley)[0].name == "Simm"
    right, wrong = l1face.GalleryFile(tmp_path / "people.db").templates("Simm")
    assert Image.open(io.BytesIO(wrong.jpeg)).size == (192, 192)
    assert gallery.remove_template(wrong.id) == "Simm"
    assert gallery.templates("Simm") == [right]
    assert recognizer.identify(salley)[0].name is None
    assert wrong.jpeg[1000:1032] not in (tmp_path / "people.db").read_bytes()


def test_faces_in_video_have_quality_landmarks_and_embeddings(gallery, sample_media):
    (face,) = (it for it in list(l1face.scan(sample_media / "meeting.mp4", gallery))[-5].faces if it.name)
    x, y, width, height = face.box
    assert all(x < point[0] < x + width and y < point[1] < y + height for point in face.landmarks)
    assert (len(face.landmarks), face.quality > 0.15) == (5, True)
    assert gallery.search(face.embedding).scores[0, 0] == pytest.approx(face.score, abs=1e-4)
