"""Faces as real footage has them: rolled, dissolving, turned away, covered, or no faces at all."""

import subprocess

import cv2
import numpy as np
import pytest

l1face = pytest.importorskip("l1face", reason="./run test builds it")

FPS = 12


@pytest.fixture(scope="module", params=["sface", "w600k-scrfd.json"])
def real(request, shared_data, test_models):
    return l1face.Models("sface" if request.param == "sface" else shared_data / "models" / request.param, test_models)


@pytest.fixture(scope="module")
def photos(shared_data):
    """Two RGB photos each of twelve people."""
    people = [sorted(p.iterdir()) for p in sorted((shared_data / "lfw").glob("B*")) if len(list(p.iterdir())) > 2]
    return [[read(file) for file in files[:2]] for files in people[:12]]


def read(file):
    return cv2.cvtColor(cv2.imread(str(file)), cv2.COLOR_BGR2RGB)


def rolled(picture, degrees):
    height, width = picture.shape[:2]
    return cv2.warpAffine(picture, cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1), (width, height))


def film(file, frames):
    height, width = frames[0].shape[:2]
    command = f"ffmpeg -v error -f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {FPS} -i - -pix_fmt yuv420p -crf 16"
    subprocess.run([*command.split(), file], input=np.array(frames).tobytes(), check=True)
    return file


def knowing(models, picture):
    gallery = l1face.Gallery.in_memory(models)
    gallery.enroll("Ada", picture)
    return gallery


def central(faces):
    return min(faces, key=lambda face: abs(face.box[0] + face.box[2] / 2 - 125), default=None)


def seated(face, clothes=(170, 30, 40), room=1):
    """A head over shoulders of one colour, in a mottled room."""
    picture = cv2.resize(np.random.default_rng(room).uniform(40, 220, (4, 6, 3)), (480, 360)).astype("u1")
    picture[215:, 130:350] = clothes
    picture[45:95, 185:295] = (45, 30, 20)
    picture[95:215, 185:295] = face
    return picture


def head(models, picture):
    x, y, width, height = models.detect(picture)[0].box
    scale = 110 / height
    return cv2.getRectSubPix(
        cv2.resize(picture, None, fx=scale, fy=scale), (110, 120), ((x + width / 2) * scale, (y + height / 2) * scale)
    )


def veiled(face):
    """Still a face to the detector, and nobody's to the embedder."""
    return cv2.GaussianBlur(face, (0, 0), 5)


@pytest.mark.parametrize("degrees", [25, -45, 90, -90, 135, 180])
def test_a_rolled_photo_embeds_as_the_upright_one(real, photos, degrees):
    recognizer = l1face.Recognizer(l1face.Gallery.in_memory(real))
    pairs = [[central(recognizer.identify(rolled(photo, roll))) for roll in (0, degrees)] for photo, _ in photos]
    assert sum(b is not None and a.embedding @ b.embedding > 0.7 for a, b in pairs) >= len(pairs) - 1


@pytest.mark.parametrize(("start", "end"), [(0, 360), (90, 90), (-90, -90), (180, 180)])
def test_a_rolling_head_is_one_named_track(real, photos, tmp_path, start, end):
    video = film(tmp_path / "roll.mp4", [rolled(photos[0][1], roll) for roll in np.linspace(start, end, 6 * FPS)])
    faces = [central(frame.faces) for frame in l1face.scan(video, knowing(real, photos[0][0]))]
    assert {(face.track, face.name) for face in faces[FPS + 1 :]} == {(faces[-1].track, "Ada")}


@pytest.mark.parametrize("friend_first", [True, False])
def test_a_dissolve_hands_no_name_on(real, photos, tmp_path, friend_first):
    first, second = (photos[0][1], photos[1][1])[:: 1 if friend_first else -1]
    mixes = np.concatenate([np.zeros(3 * FPS), np.linspace(0, 1, 2 * FPS), np.ones(3 * FPS)])
    video = film(tmp_path / "fade.mp4", [cv2.addWeighted(first, 1 - mix, second, mix, 0) for mix in mixes])
    names = [central(frame.faces).name for frame in l1face.scan(video, knowing(real, photos[0][0]))]
    assert [set(names[: 3 * FPS]), set(names[-3 * FPS :])] == [{"Ada"}, {None}][:: 1 if friend_first else -1]


def test_a_flash_and_a_jerk_are_no_cuts(real, photos, tmp_path):
    room = seated(veiled(head(real, photos[0][1])))  # Across a cut, only a clear face keeps its track.
    frames = [room] * FPS + [cv2.add(room, np.full_like(room, 170))] + [room] * FPS + [np.roll(room, 45, 1)] * FPS
    found = l1face.scan(film(tmp_path / "flash.mp4", frames), l1face.Gallery.in_memory(real))
    assert {face.track for frame in found for face in frame.faces} == {1}


@pytest.mark.parametrize("unclear_first", [False, True])
@pytest.mark.parametrize(
    ("clothes", "is_clear", "name"),
    [((170, 30, 40), False, "Ada"), ((30, 60, 170), False, None), ((170, 30, 40), True, None)],
)
def test_a_seat_and_clothes_name_an_unclear_face_only(real, photos, tmp_path, clothes, is_clear, name, unclear_first):
    ada = head(real, photos[0][1])
    other = seated(head(real, photos[1][1]) if is_clear else veiled(ada), clothes)
    cutaway = cv2.resize(np.random.default_rng(7).uniform(0, 255, (5, 5, 3)), (480, 360)).astype("u1")
    shots = [seated(ada), cutaway, other][:: -1 if unclear_first else 1]
    archive = l1face.Archive.temporary(knowing(real, photos[0][0]))
    archive.add([film(tmp_path / "talk.mp4", [shot for shot in shots for _ in range(2 * FPS)])])
    assert [row.name for row in archive.appearances()] == ["Ada", name][:: -1 if unclear_first else 1]


def test_a_visit_lasts_while_the_head_is_turned_away(real, photos, tmp_path):
    facing, away = seated(head(real, photos[0][1])), seated((45, 30, 20))
    frames = [facing] * FPS + [away] * 3 * FPS + [facing] * FPS
    arrive, leave = l1face.watch(film(tmp_path / "turn.mp4", frames), knowing(real, photos[0][0]))
    assert (arrive.name, leave.name, leave.visit) == ("Ada", "Ada", arrive.visit)
    assert leave.stay > 4
    assert 185 < arrive.box[0] + arrive.box[2] / 2 < 295


def test_a_crowd_makes_no_mixed_group_and_its_blurs_rank_last(real, shared_data):
    gallery = l1face.Gallery.in_memory(real)
    archive = l1face.Archive.temporary(gallery, keep_crops=True)
    archive.add(sorted((shared_data / "wider").glob("*.jpg"))[:20])
    strangers = archive.strangers()
    assert max(stranger.files for stranger in strangers) == 1  # Nobody is in two of these photos.
    flags = [stranger.recognisable for stranger in strangers]
    assert flags == sorted(flags, reverse=True) != [True] * len(flags)
    with pytest.raises(ValueError, match="too small, blurred"):
        archive.enroll("Blur", strangers[-1].unknown)


def test_a_masked_face_is_not_enrolled(real, shared_data):
    with pytest.raises(ValueError, match="masked"):
        l1face.Gallery.in_memory(real).enroll("Ada", shared_data / "faults/mask/enrol.jpg")


def test_someone_who_covers_their_face_is_one_person(real, photos, tmp_path):
    frames = []
    for top in [*[215] * 2 * FPS, *np.linspace(215, 140, 2 * FPS), *[165] * 3 * FPS, *[215] * FPS]:
        frames.append(seated(head(real, photos[0][1])) if not frames else frames[0].copy())
        frames[-1][int(top) : int(top) + 110, 175:305] = (40, 90, 60)
    gallery = l1face.Gallery.in_memory(real)
    assert gallery.enroll("Ada", film(tmp_path / "book.mp4", frames)) > 0
    assert l1face.Recognizer(gallery).identify(photos[0][0])[0].name == "Ada"


def test_the_odd_faces_out_are_warned_of_and_pointed_at(real, shared_data):
    gallery = l1face.Gallery.in_memory(real)
    ours, theirs = (sorted((shared_data / "cfp" / person).glob("frontal*")) for person in ("001", "003"))
    for photo in ours[:4]:
        gallery.enroll("Ada", photo)
    with pytest.warns(l1face.InputWarning, match="matches none of their other faces"):
        gallery.enroll("Ada", theirs[0])
    gallery.enroll("Ada", theirs[1])
    assert sorted(id for _, id, _ in gallery.find_doubts().strays) == [face.id for face in gallery.templates("Ada")[4:]]


@pytest.mark.filterwarnings("ignore:.*also matches")
def test_suggestions_are_mostly_right_and_a_merged_number_stays_valid(shared_data, test_models, tmp_path):
    gallery = l1face.Gallery.in_memory(l1face.Models("sface", test_models))
    people = sorted((shared_data / "cfp").iterdir())[:10]
    for person in people[:5]:
        gallery.enroll(person.name, min(person.iterdir()))
    archive = l1face.Archive(tmp_path / "index", gallery, threshold=0.6)
    archive.add(people)
    who = {row.unknown: row.file.split("/")[-2] for row in archive.appearances()}
    suggestions = archive.suggestions()
    right = [who[it.unknown] == (it.name or who[it.other_unknown]) for it in suggestions]
    assert all(right[:10])
    assert sum(right) > len(right) / 2
    assert any(it.name for it in suggestions)

    merge = next(it for it in suggestions if it.other_unknown)
    archive.merge(merge.unknown, merge.other_unknown)
    assert merge.unknown not in {row.unknown for row in l1face.Archive(tmp_path / "index", gallery).appearances()}
    assert archive.enroll("Merged", merge.unknown) > 0
    with pytest.raises(FileNotFoundError, match="unknown 9999"):
        archive.merge(9999, merge.other_unknown)
