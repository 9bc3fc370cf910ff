"""Each argument of each public call, given a value of the wrong type."""

import inspect
import re
import shutil

import numpy as np
import pytest

l1face = pytest.importorskip("l1face", reason="./run test builds it")

PIXELS = np.full((40, 40, 3), 77, np.uint8)


def refusal(call, *arguments, **keywords):
    with pytest.raises(TypeError) as caught:
        call(*arguments, **keywords)
    assert caught.value.__context__ is None
    return str(caught.value)


def test_every_argument_of_every_call_is_named(gallery, sample_media, tmp_path):
    photo, index = shutil.copy(sample_media / "photos/simm.jpg", tmp_path), tmp_path / "scans.l1x"
    archive = l1face.Archive(index, gallery)
    archive.add(photo)
    # What is not here is a path.
    right = dict.fromkeys(("name", "new_name", "into", "who", "to"), "Simm")
    right |= dict.fromkeys(("stranger", "id", "track", "face", "faces", "unknown", "erasure", "time"), 1)
    right |= {"gallery": gallery, "models": gallery.models, "box": (0, 0, 9, 9), "point": (1, 1), "same": True}
    right |= {"vectors": np.ones(128), "frame": PIXELS, "crops": [PIXELS]}

    objects = [gallery, gallery.models, l1face.Recognizer(gallery), archive, l1face.Collection(index, gallery)]
    members = [getattr(it, name) for it in (*objects, l1face) for name in dir(it) if name[0] != "_"]
    tried = 0
    for call in [*filter(inspect.isroutine, members), *map(type, objects)]:
        parameters = inspect.signature(call).parameters
        needed = [name for name, it in parameters.items() if it.default is it.empty or name in ("gallery", "models")]
        given = {name: right.get(name, photo) for name in needed}
        given |= {"into": 1} if call == archive.merge else {}
        for name in set(parameters) - {"progress", "same"}:  # These calls fail before they need them.
            said = refusal(call, **given | {name: object()})
            assert re.fullmatch(rf"([\w.]+\(\): )?{name} must .{{1,100}}object", said), (call, said)
            tried += 1
    assert tried > 200


def test_a_refusal_says_what_is_wanted_and_shows_no_value(gallery):
    index, camera = l1face.Index(), l1face.Camera("a.mp4", leave_after="2")
    recognizer = l1face.Recognizer(gallery)
    refusals = {
        "Gallery.enroll(): name must be a str, not ndarray": lambda: gallery.enroll(PIXELS, PIXELS),
        "Gallery.add(): names[1] must be a str, not int": lambda: gallery.add(["A", 2], np.eye(2, 128)),
        "GalleryFile.check(): progress must be a function or None, not int": lambda: gallery.check(progress=1),
        "Recognizer.track(): time must be a float or None, not str": lambda: recognizer.track(PIXELS, "1"),
        "watch(): sources.leave_after must be a float, not str": lambda: l1face.watch(camera, gallery),
        "add(): archive must be an l1face.Archive, not ndarray": lambda: l1face.distributed.add(PIXELS, "a.mp4"),
        "Tracker(): fps must be a float or an int, not ndarray": lambda: l1face.Tracker(PIXELS),
        "Tracker.update(): missing a required argument: 'scores'": lambda: l1face.Tracker().update(PIXELS),
        "Index.save(): file must be a path, a str or bytes, not ndarray": lambda: index.save(PIXELS),
        "Index.load(): file must be a path, a str or bytes, not int": lambda: l1face.Index.load(1),
    }
    assert [refusal(call) for call in refusals.values()] == list(refusals)
    assert refusal(gallery.remove_template, 2**70).startswith("GalleryFile.remove_template(): an argument is out of")


def test_a_callbacks_own_error_passes(gallery):
    with pytest.raises(TypeError, match="unsupported operand"):
        gallery.check(progress=lambda share: share + "%")
