"""Gallery, Recognizer and scan."""

import inspect
import io
import json
import os
import pickle
import shutil
import signal
import socket
import subprocess
import threading
import time

import cv2
import numpy as np
import pytest
from PIL import Image

l1face = pytest.importorskip("l1face", reason="./run test builds it")


@pytest.fixture
def photo(sample_media):
    return l1face.read_photo(sample_media / "photos/simm.jpg")[:148, :148]


def test_every_kind_of_array_gives_the_same_face(gallery, photo):
    recognizer = l1face.Recognizer(gallery)
    (expected,) = recognizer.identify(photo)
    assert expected.name == "Simm"
    assert np.linalg.norm(expected.embedding) == pytest.approx(1)
    i420 = cv2.cvtColor(photo, cv2.COLOR_RGB2YUV_I420)
    nv12 = np.vstack([i420[:148], i420[148:].reshape(2, -1).T.reshape(74, 148)])
    forms = [
        Image.fromarray(photo),
        Image.fromarray(photo).convert("CMYK"),
        np.asfortranarray(photo),
        photo[::-1].copy()[::-1],
        cv2.cvtColor(photo, cv2.COLOR_RGB2RGBA),
        l1face.Picture(photo[..., ::-1], "bgr"),
        l1face.Picture(cv2.cvtColor(photo, cv2.COLOR_RGB2BGRA), "bgra"),
        l1face.Picture(i420, "i420"),
        l1face.Picture(nv12, "nv12"),
    ]
    for form in forms:
        (face,) = recognizer.identify(form)
        assert face.embedding @ expected.embedding > 0.995
    assert [face.name for face in recognizer.track(photo[..., 1]).faces] == ["Simm"]


def test_the_program_and_the_package_share_a_gallery_and_agree(gallery, l1face_sface, sample_media, tmp_path):
    option = ("--gallery", tmp_path / "people.db")
    l1face_sface("enroll", "--name", "Obama", sample_media / "people/Barack Obama/1.jpg", *option)
    assert gallery.people() == {"Obama": 1, "Simm": 1}
    video = sample_media / "meeting.mp4"
    lines = l1face_sface("scan", video, "--jsonl", "-", "--from", 2, "--to", 4, *option).stdout.splitlines()
    theirs = [(it["frame"], it["time"], [face["name"] for face in it["faces"]]) for it in map(json.loads, lines)]
    frames = list(l1face.scan(video, gallery, start=2, end=4))
    assert [(it.frame, round(it.time, 6), [face.name for face in it.faces]) for it in frames] == theirs
    assert {face.name for face in frames[-1].faces} == {"Obama", "Simm", None}


def test_a_gallery_is_edited_and_copied(gallery, photo):
    with pytest.warns(l1face.InputWarning, match="also matches Simm"):
        assert gallery.enroll("Zoë", photo) == 1
    assert gallery.enroll("Zoë", photo) == 0
    gallery.merge("Simm", "Zoë")
    copy = l1face.Gallery.in_memory(gallery.models)
    assert copy.add(*gallery.vectors()) == 2
    copy.rename("Zoë", "東京")
    assert (copy.people(), gallery.people()) == ({"東京": 2}, {"Zoë": 2})
    assert np.array_equal(copy.vectors()[1], gallery.vectors()[1])


@pytest.mark.filterwarnings("ignore::l1face.InputWarning")
def test_enrolling_says_what_it_did_and_is_still_a_count(gallery, photo, sample_media):
    done = gallery.enroll("simm", photo)
    assert (done.name, done.templates, done.doubts) == ("Simm", (gallery.templates("Simm")[1].id,), ())
    assert (done + 1, f"{done}", json.dumps(done)) == (2, "1", "1")
    assert repr(pickle.loads(pickle.dumps(done))) == "Enrolled(name='Simm', templates=(2,), doubts=())"
    again = gallery.enroll("simm", photo)
    assert (again, again.name, again.templates) == (0, "Simm", ())

    people = {it.name: it for it in gallery.enroll_folder(sample_media / "people")}
    assert people["John Simm"].templates == tuple(it.id for it in gallery.templates("John Simm"))
    assert [(it.template, it.other) for it in people["John Simm"].doubts] == [
        (template, "Simm") for template in people["John Simm"].templates
    ]
    with pytest.warns(l1face.InputWarning) as warnings:
        wrong = gallery.enroll("Simm", sample_media / "photos/obama-speaking.jpg")
    assert [(it.kind, it.template, it.other, it.cosine > 0.4) for it in wrong.doubts] == [
        ("unlike_their_others", *wrong.templates, None, False),
        ("lookalike", *wrong.templates, "Barack Obama", True),
    ]
    assert [(str(it.message), it.filename) for it in warnings] == [(it.message, __file__) for it in wrong.doubts]


def test_a_picture_is_verified_against_one_person(gallery, photo, sample_media):
    obama = sample_media / "photos/obama-speaking.jpg"
    gallery.enroll("Obama", sample_media / "people/Barack Obama/1.jpg")
    assert [gallery.verify(name, it).same for name in ("simm", "Obama") for it in (photo, obama)] == [1, 0, 0, 1]
    score = gallery.verify("Simm", photo).score
    assert score == pytest.approx(gallery.models.embed(photo)[0] @ gallery.templates("Simm")[0].vector, abs=1e-3)
    assert not gallery.verify("Simm", photo, threshold=score + 0.01).same
    with pytest.raises(KeyError, match="Ada"):
        gallery.verify("Ada", photo)
    with pytest.raises(ValueError, match=r"no-face\.png: no face"):
        gallery.verify("Simm", sample_media / "photos/no-face.png")
    gallery.remove_template(gallery.templates("Simm")[0].id)
    with pytest.raises(ValueError, match=r'people\.db: "Simm" has no template'):
        gallery.verify("Simm", obama)


def test_an_open_file_is_a_picture(gallery, sample_media, tmp_path):
    path, recognizer = sample_media / "photos/simm.jpg", l1face.Recognizer(gallery)
    assert np.array_equal(l1face.read_photo(io.BytesIO(path.read_bytes())), l1face.read_photo(path))
    assert gallery.enroll("Simm", io.BytesIO(path.read_bytes())) == 1
    with path.open("rb") as file:
        assert recognizer.identify(file) == recognizer.identify(path)
        with pytest.raises(ValueError, match=r"simm\.jpg: .* read to its end"):
            recognizer.identify(file)
    with path.open() as text, pytest.raises(TypeError, match="'rb'"):
        recognizer.identify(text)
    with (tmp_path / "people.db").open("rb") as other, pytest.raises(ValueError, match=r"people\.db: not a photo"):
        recognizer.identify(other)


def test_errors_are_pythons_own(gallery, photo, sample_media, tmp_path):
    recognizer = l1face.Recognizer(gallery)
    failures = [
        (TypeError, "uint8", lambda: recognizer.identify(photo / 255)),
        (TypeError, "read_photo", lambda: recognizer.track("a.jpg")),
        (TypeError, "l1face.Gallery", lambda: l1face.Recognizer("people.db")),
        (ValueError, "shape", lambda: recognizer.identify(photo[..., :2])),
        (ValueError, "one of 'bgr'", lambda: recognizer.identify(l1face.Picture(photo, "cmyk"))),
        (ValueError, "finite", lambda: recognizer.track(photo, float("nan"))),
        (ValueError, "no face found", lambda: gallery.enroll("Ada", sample_media / "photos/no-face.png")),
        (ValueError, "finite", lambda: gallery.add("Ada", np.zeros(128))),
        (ValueError, "above 0 and below 1", lambda: l1face.scan(tmp_path, gallery, false_alarm=2)),
        (KeyError, "Ada", lambda: gallery.forget("Ada")),
        (FileNotFoundError, "gone.mp4", lambda: l1face.scan("gone.mp4", gallery)),
    ]
    for kind, words, call in failures:
        with pytest.raises(kind, match=words):
            call()
    assert gallery.people() == {"Simm": 1}


def test_nothing_is_downloaded_unless_asked(monkeypatch, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as hub:
        hub.setblocking(False)
        for name in ("HF_HUB_OFFLINE", "L1FACE_PACK", "L1FACE_MODELS"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.getsockname()[1]}")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
        with pytest.raises(FileNotFoundError, match="downloads are off"):
            l1face.Models()
        with pytest.raises(BlockingIOError):
            hub.accept()


def test_bad_files_in_a_folder_are_warnings_and_nothing_is_printed(gallery, photo, sample_media, tmp_path, capfd):
    (folder := tmp_path / "folder").mkdir()
    Image.fromarray(photo).save(good := folder / os.fsdecode(b"caf\xe9.png"))
    for suffix in ("bmp", "jpg", "png", "ppm", "tiff", "webp"):
        Image.fromarray(photo).save(folder / f"cut.{suffix}")
    shutil.copy(sample_media / "meeting.mp4", folder / "cut.mp4")
    for file in folder.glob("cut.*"):
        os.truncate(file, 1000)
    with pytest.warns(l1face.InputWarning) as warnings:
        frames = list(l1face.scan(folder, gallery))
    assert [str(it.message).split(": ")[0] for it in warnings] == sorted(map(str, folder.glob("cut.*")))
    assert [(frame.source, face.name) for frame in frames for face in frame.faces] == [(str(good), "Simm")]
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("work", ["scan", "enroll"])
def test_another_thread_runs_meanwhile_and_ctrl_c_stops_the_work(gallery, sample_media, tmp_path, work):
    """The video is under the 20 s that a scan reads ahead, so only the engine itself can notice before the end."""
    video = tmp_path / "long.mp4"
    subprocess.run(
        [
            "ffmpeg",
            "-v",
            "error",
            "-stream_loop",
            "2",
            "-i",
            sample_media / "hello.mp4",
            "-t",
            "19",
            "-c",
            "copy",
            video,
        ],
        check=True,
    )
    naming, scan_settings = l1face._options.naming, l1face._options.scan_settings
    reader = l1face._core.Scan(
        video, gallery._core, naming(0.01, None, "exact"), scan_settings("full", 0, 19, None, None)
    )
    started = time.process_time()

    def interrupt_once_it_works():
        while time.process_time() < started + 0.1:
            time.sleep(0.001)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    threading.Thread(target=interrupt_once_it_works, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        reader.next("") if work == "scan" else gallery.enroll("Presenter", video)
    assert reader.next("").frame == 0, "the first frame has not been handed out"
    assert gallery.people() == {"Simm": 1}


def test_everything_public_is_documented():
    for name in set(l1face.__all__) - {"__version__"}:
        thing = getattr(l1face, name)
        members = [member for key, member in vars(thing).items() if key[0] != "_" and inspect.isroutine(member)]
        assert all(it.__doc__ for it in (thing, *(members if inspect.isclass(thing) else ()))), name
