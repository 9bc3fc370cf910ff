"""Several processes on one gallery: following its file, forking and pickling."""

import contextlib
import multiprocessing
import pickle
import shutil
import sqlite3
import threading
import warnings

import numpy as np
import pytest

l1face = pytest.importorskip("l1face", reason="./run test builds it")

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
HANG = 60  # Seconds after which a child counts as stuck.


@pytest.fixture
def photo(sample_media):
    return l1face.read_photo(sample_media / "photos/simm.jpg")


def names_from(recognizer, photo):
    """By identify() and by track()."""
    return recognizer.identify(photo)[0].name, recognizer.track(photo).faces[0].name


def in_a_child(work):
    child = multiprocessing.get_context("fork").Process(target=work, daemon=True)
    child.start()
    return child


def succeeds(child):
    child.join(HANG)
    child.kill()
    return child.exitcode == 0


@contextlib.contextmanager
def stopped_within(call):
    """Runs call(progress) on another thread, which stands still in its first `progress` meanwhile."""
    is_there, may_go = threading.Event(), threading.Event()
    thread = threading.Thread(target=call, args=[lambda _: (is_there.set(), may_go.wait())])
    thread.start()
    try:
        assert is_there.wait(HANG)
        yield
    finally:
        may_go.set()
        thread.join()


def test_a_recognizer_follows_what_other_programs_do_to_the_file(gallery, photo, l1face_sface, tmp_path):
    file, recognizer = tmp_path / "people.db", l1face.Recognizer(gallery)
    shutil.copy(file, backup := tmp_path / "backup.db")
    assert names_from(recognizer, photo) == ("Simm", "Simm")
    l1face_sface("people", "rename", "Simm", "John", "--gallery", file)
    assert recognizer.track(photo).faces[0].name == "John"
    l1face.GalleryFile(file).forget("John")
    assert names_from(recognizer, photo) == (None, None)
    shutil.copy(backup, file)
    assert names_from(recognizer, photo) == ("Simm", "Simm")

    file.write_bytes(b"junk" * 1000)
    for call in (recognizer.identify, recognizer.track):
        with pytest.raises(ValueError, match=r"people\.db: not an l1face gallery"):
            call(photo)
    backup.replace(file)
    assert names_from(recognizer, photo) == ("Simm", "Simm")
    file.unlink()
    assert names_from(recognizer, photo) == (None, None)


def test_a_scan_follows_it_too(gallery, sample_media, tmp_path):
    frames = l1face.scan(sample_media / "meeting.mp4", gallery, start=4, end=4.2)
    l1face.GalleryFile(tmp_path / "people.db").rename("Simm", "John")
    assert {face.name for frame in frames for face in frame.faces} == {"John", None}


def test_only_a_still_waits_for_a_locked_file_and_only_if_that_has_changed(gallery, photo, tmp_path):
    file, recognizer = tmp_path / "people.db", l1face.Recognizer(gallery)
    lock = sqlite3.connect(file, isolation_level=None, check_same_thread=False)
    lock.execute("BEGIN EXCLUSIVE")
    assert names_from(recognizer, photo) == ("Simm", "Simm")
    lock.rollback()
    with stopped_within(lambda progress: gallery.check(progress=progress)):
        assert names_from(recognizer, photo) == ("Simm", "Simm")

    l1face.GalleryFile(file).rename("Simm", "John")
    lock.execute("BEGIN EXCLUSIVE")
    assert recognizer.track(photo).faces[0].name == "Simm"
    threading.Timer(0.2, lock.close).start()
    assert names_from(recognizer, photo) == ("John", "John")


@pytest.mark.parametrize("in_memory", [False, True])
def test_a_child_that_is_forked_amid_a_write_can_do_everything(gallery, photo, tmp_path, in_memory):
    if in_memory:
        gallery, (names, vectors) = l1face.Gallery.in_memory(gallery.models), gallery.vectors()
        gallery.add(names, vectors)
    recognizer, rows = l1face.Recognizer(gallery), np.eye(3, 128, dtype=np.float32)
    np.save(tmp_path / "rows.npy", rows * [[1], [1], [0]])
    (tmp_path / "names.txt").write_text("A\nB\nC\n")

    def work():
        gallery.add("Child", rows[2])
        gallery.rename("Simm", "John")
        assert names_from(recognizer, photo) == ("John", "John")
        assert set(gallery.people()) == ({"Child", "John"} if in_memory else {"A", "B", "Child", "John"})

    def write(stop):
        with warnings.catch_warnings(action="always"):
            warnings.showwarning = lambda *warning: stop(warning)  # Of the row of zeros, with two rows written.
            gallery.import_vectors(tmp_path / "rows.npy", tmp_path / "names.txt")

    with stopped_within(write):
        assert in_memory or (tmp_path / "people.db-journal").exists()
        child = in_a_child(work)
    assert succeeds(child)
    assert set(gallery.people()) == ({"A", "B", "Simm"} if in_memory else {"A", "B", "Child", "John"})
    assert gallery.check() == []


def test_a_child_can_be_forked_at_any_moment(gallery, photo):
    recognizer, is_over, random = l1face.Recognizer(gallery), threading.Event(), np.random.default_rng(1)

    def repeat(call):
        while not is_over.wait(0.001):
            call()

    def work():
        gallery.add("Child", np.ones(128))
        assert recognizer.identify(photo)[0].name == "Simm"

    calls = [lambda: gallery.add("Noise", random.normal(size=128)), lambda: recognizer.identify(photo)]
    threads = [threading.Thread(target=repeat, args=[call]) for call in calls]
    for thread in threads:
        thread.start()
    children = [in_a_child(work) for _ in range(10)]
    is_over.set()
    for thread in threads:
        thread.join()
    assert all([succeeds(child) for child in children])
    assert gallery.check() == []


def test_models_and_galleries_are_pickled_by_their_files(gallery, photo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nearby = l1face.Gallery("people.db", gallery.models)
    monkeypatch.chdir("/")
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(l1face.Gallery.enroll, (nearby, "Simm", photo)).templates == (2,)
        assert np.array_equal(pool.apply(gallery.models.embed, [photo]), gallery.models.embed(photo))
    assert pickle.loads(pickle.dumps(l1face.GalleryFile(tmp_path / "people.db"))).people() == {"Simm": 2}
    assert b"Simm" not in pickle.dumps(gallery)
    with pytest.raises(TypeError, match="in memory"):
        pickle.dumps(l1face.Gallery.in_memory(gallery.models))
