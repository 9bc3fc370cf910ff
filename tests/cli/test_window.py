"""The real window on a virtual display, worked with real clicks and keys, and judged by its pixels."""

import json
import os
import shutil
import struct
import subprocess
import time
from contextlib import contextmanager

import cv2
import numpy as np
import pytest
from support.virtual_display import virtual_display

SCREEN = (1600, 900)
STAGE = (1280, 720)  # The window at first, less its panel.
FIRST_ARRIVAL = 173  # The height of its row, under one face.
STRANGER = (205, 208, 214)
ENROL_BUTTON, REJECT_BUTTON, WARNING, PANEL = (58, 118, 240), (196, 62, 72), (250, 188, 70), (20, 23, 30)
PATIENCE = 60


def eventually(look):
    deadline = time.monotonic() + PATIENCE
    while not (seen := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return seen


def read_rgb(file):
    return cv2.imread(str(file))[..., ::-1]


def where(picture, colour):
    """The middle of the pixels of that colour, or None."""
    rows, columns = np.nonzero(cv2.inRange(np.ascontiguousarray(picture), colour, colour))
    return (int(np.median(columns)), int(np.median(rows))) if len(rows) > 20 else None


def warned(picture):
    return cv2.inRange(np.ascontiguousarray(picture), tuple(c - 12 for c in WARNING), WARNING).any()


def outline_colour(picture, box):
    """The colour that runs along the middle of all four sides of the box, give or take 3 px, or None."""
    x, y, width, height = (round(value) for value in box)
    near = np.arange(-3, 4)
    sides = [picture[edge + near, x + width // 2] for edge in (y, y + height)]
    sides += [picture[y + height // 2, edge + near] for edge in (x, x + width)]
    shared = set.intersection(*({tuple(pixel) for pixel in side.tolist()} for side in sides))
    return max(shared, key=sum, default=None)


def detail(picture, box):
    """It passes over the sharpest fifth of the pixels, among which are the edges of flat blocks."""
    x, y, width, height = (round(value) for value in box)
    inside = picture[y + 15 : y + height - 15, x + 15 : x + width - 15]
    return np.quantile(np.abs(cv2.Laplacian(inside.astype(np.float32), -1)), 0.8)


@pytest.fixture(scope="module")
def screen_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("screen")


@pytest.fixture(scope="module")
def display(binary, screen_folder):
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool: ./run test installs them")
    if b"this build has no window" in binary.read_bytes():
        pytest.skip("this build has no window")
    with virtual_display(*SCREEN, "-fbdir", str(screen_folder)) as display:
        yield display


@pytest.fixture
def screen(display, screen_folder):
    """Returns what the display shows, from the XWD file that it draws in."""

    def look():
        dump = (screen_folder / "Xvfb_screen0").read_bytes()
        header = struct.unpack(">25I", dump[:100])
        pixels = np.frombuffer(dump, np.uint8, offset=header[0] + 12 * header[19])
        return pixels.reshape(SCREEN[1], SCREEN[0], 4)[..., 2::-1]

    return look


@pytest.fixture
def l1face(l1face_sface, display):
    l1face_sface.env |= display.env
    return l1face_sface


@pytest.fixture(scope="module")
def two_people(sample_media, tmp_path_factory):
    """Two minutes of Obama on the left and a stranger on the right."""
    folder = tmp_path_factory.mktemp("video")
    photos = [word for name in ("obama-speaking", "stranger") for word in ("-i", sample_media / f"photos/{name}.jpg")]
    side_by_side = "[0]crop=626:704:0:80,scale=640:720[a];[1]scale=-2:560,pad=640:720:-1:-1[b];[a][b]hstack"
    ffmpeg = ["ffmpeg", "-v", "error"]
    encoding = ["-pix_fmt", "yuv420p", "-r", "5", "-preset", "ultrafast"]
    subprocess.run([*ffmpeg, *photos, "-filter_complex", side_by_side, *encoding, folder / "one.mp4"], check=True)
    subprocess.run(
        [*ffmpeg, "-stream_loop", "600", "-i", folder / "one.mp4", "-c", "copy", folder / "two.mp4"], check=True
    )
    return folder / "two.mp4"


@contextmanager
def running(l1face, display, folder, *arguments):
    """Gives a function that returns the newest faces from left to right. Ends by pressing Q."""
    results = folder / "results.jsonl"

    def faces():
        lines = results.read_text(encoding="utf-8").split("\n")[:-1] if results.exists() else []
        return sorted(json.loads(lines[-1])["faces"], key=lambda face: face["box"][0]) if lines else []

    with subprocess.Popen(l1face.command("live", *arguments, "--jsonl", results), env=l1face.env, cwd=folder) as live:
        try:
            window = display.xdotool("search", "--sync", "--onlyvisible", "--name", "^l1face$").strip()
            display.xdotool("windowmove", window, 0, 0, "windowfocus", window, "mousemove", 5, 5)
            yield faces, window
            display.xdotool("key", "q")
            assert live.wait(PATIENCE) == 0
        finally:
            live.kill()


@pytest.mark.parametrize("opengl", [{}, {"MESA_GL_VERSION_OVERRIDE": "3.1"}], ids=["newest", "raspberry-pi"])
def test_the_renderers_own_tests(binary, display, opengl):
    tests = binary.with_name("render_test")
    if not tests.exists():
        pytest.skip(f"needs {tests}: ./run test builds it")
    command = [tests, "--gtest_filter=OnScreen.*:OnGpu.*:Letters.*:-*Cuda*"]
    result = subprocess.run(command, env=os.environ | display.env | opengl, capture_output=True, text=True)
    assert result.returncode == 0 and "SKIPPED" not in result.stdout, result.stdout


def test_a_grid_shows_each_stream_in_its_own_matrix_and_range(l1face, tmp_path):
    patches = np.random.default_rng(1).integers(16, 236, (3, 4, 8), np.uint8)
    planes = [
        np.kron(plane, np.ones((side, side), np.uint8)) for plane, side in zip(patches, (32, 16, 16), strict=True)
    ]
    kinds = [(matrix, scope) for matrix in ("smpte170m", "bt709") for scope in ("tv", "pc")]
    videos = [tmp_path / f"{matrix}-{scope}.mkv" for matrix, scope in kinds]
    for video, (matrix, scope) in zip(videos, kinds, strict=True):
        tags = ["-colorspace", matrix, "-color_range", scope]
        raw = ["-f", "rawvideo", "-pix_fmt", "yuv420p", "-s", "256x128", "-r", "10", *tags, "-i", "-"]
        frames = b"".join(plane.tobytes() for plane in planes) * 10
        subprocess.run(["ffmpeg", "-v", "error", *raw, "-c:v", "ffv1", *tags, video], input=frames, check=True)

    l1face("live", *videos, "--renderer", "gl", "--screenshot", tmp_path / "grid.png")
    picture = read_rgb(tmp_path / "grid.png")
    for cell, (matrix, scope) in enumerate(kinds):
        kr, kb = (0.2126, 0.0722) if matrix == "bt709" else (0.299, 0.114)
        y, u, v = patches.astype(float)
        y, chroma = (y / 255, 255) if scope == "pc" else ((y - 16) / 219, 224)
        red, blue = y + 2 * (1 - kr) * (v - 128) / chroma, y + 2 * (1 - kb) * (u - 128) / chroma
        expected = 255 * np.stack([red, (y - kr * red - kb * blue) / (1 - kr - kb), blue], axis=-1).clip(0, 1)
        left, top = 640 * (cell % 2), 40 + 320 * (cell // 2)
        shown = picture[top + 40 : top + 320 : 80, left + 40 : left + 640 : 80]
        assert np.abs(shown - expected).max() <= 2, (matrix, scope)


def test_a_click_and_a_name_enrol_a_face_and_a_click_corrects_it(l1face, display, screen, two_people, tmp_path):
    def click(place):
        display.xdotool("mousemove", *place, "click", 1)

    def stage():
        return screen()[: STAGE[1], : STAGE[0]]

    def open_card(button):
        click((x + width // 2, y + height // 2))
        return eventually(lambda: where(stage(), button))

    with running(l1face, display, tmp_path, two_people) as (faces, _):
        eventually(lambda: [outline_colour(screen(), face["box"]) for face in faces()] == [STRANGER] * 2)
        x, y, width, height = box = [round(value) for value in faces()[0]["box"]]

        open_card(ENROL_BUTTON)
        display.xdotool("key", "Escape")
        eventually(lambda: not where(stage(), ENROL_BUTTON))
        enrol = open_card(ENROL_BUTTON)
        display.xdotool("key", "Return")
        eventually(lambda: warned(stage()))
        display.xdotool("type", "wrong")
        display.xdotool("key", "ctrl+a")
        display.xdotool("type", " %s ##Fx")  # Shortcuts and Dear ImGui's markup are only text here.
        click((enrol[0] - 223, enrol[1]))  # The field's left edge.
        display.xdotool("key", "q", "End")
        display.xdotool("key", "BackSpace", "Return")
        eventually(lambda: [face["name"] for face in faces()] == ["q %s ##F", None])
        assert [person["name"] for person in json.loads(l1face("people", "list", "--json").stdout)] == ["q %s ##F"]
        colour = eventually(lambda: (seen := outline_colour(screen(), box)) not in (STRANGER, (255,) * 3) and seen)
        eventually(lambda: where(screen()[:, STAGE[0] :], colour))

        click(open_card(REJECT_BUTTON))
        eventually(lambda: [face["name"] for face in faces()] == [None, None])
        eventually(lambda: outline_colour(screen(), box) == STRANGER)


def test_an_arrival_is_enrolled_under_a_completed_name_while_paused(
    l1face, display, screen, two_people, sample_media, tmp_path
):
    def templates():
        return json.loads(l1face("people", "list", "--json").stdout)[0]["templates"]

    l1face("enroll", "--name", "Zoë Adams", sample_media / "photos/salley.jpg")
    with running(l1face, display, tmp_path, two_people, "--ignore", "0.5,0,0.5,1") as (faces, _):
        (face,) = eventually(faces)
        eventually(lambda: outline_colour(screen(), face["box"]) == STRANGER)
        picture_of_arrival = np.s_[FIRST_ARRIVAL - 8 : FIRST_ARRIVAL + 8, STAGE[0] + 22 : STAGE[0] + 38]
        eventually(lambda: screen()[picture_of_arrival][..., 0].max() > 180)
        display.xdotool("key", "space")
        eventually(lambda: warned(screen()[:50, STAGE[0] :]))
        display.xdotool("mousemove", STAGE[0] + 100, FIRST_ARRIVAL, "click", 1)
        eventually(lambda: where(screen()[FIRST_ARRIVAL : FIRST_ARRIVAL + 200], ENROL_BUTTON))
        before = screen().copy()
        display.xdotool("type", "zoe")
        eventually(lambda: (screen() != before)[FIRST_ARRIVAL + 125 : 400, STAGE[0] :].any())  # The card has grown.
        display.xdotool("key", "Tab", "sleep", 0.5, "key", "Return")
        eventually(lambda: templates() > 1)
        eventually(lambda: outline_colour(screen(), face["box"]) not in (STRANGER, None))


def test_the_keys_and_resizing(l1face, display, screen, two_people, tmp_path):
    def is_panel(x, y):
        return np.abs(screen()[y, x].astype(int) - PANEL).max() < 12

    with running(l1face, display, tmp_path, two_people) as (faces, window):
        box = eventually(lambda: faces() and outline_colour(screen(), faces()[0]["box"]) and faces()[0]["box"])
        display.xdotool("key", "space")
        eventually(lambda: warned(screen()[:50, STAGE[0] :]))
        display.xdotool("key", "h")
        eventually(lambda: is_panel(470, 241))
        assert not list(tmp_path.glob("*.png"))
        display.xdotool("key", "Escape", "s")
        saved = read_rgb(eventually(lambda: next(tmp_path.glob("l1face-*.png"), None)))
        assert saved.shape == (720, 1600, 3) and outline_colour(saved, box) == STRANGER

        display.xdotool("windowsize", window, 960, 720)  # Half the size, with bars above and below.
        halved = np.array(box) / 2 + (0, 180, 0, 0)
        eventually(lambda: outline_colour(screen(), halved) == STRANGER)
        display.xdotool("key", "p", "f")
        eventually(lambda: outline_colour(screen(), np.array(box) * 1.25) == STRANGER)


def test_only_the_named_are_left_in_sight(l1face, sample_media, two_people, tmp_path):
    l1face("enroll", "--name", "Barack Obama", sample_media / "photos/obama-speaking.jpg")
    options = ("--blur-unknown", "--frames", 5, "--screenshot", tmp_path / "last.png", "--jsonl", "-")
    named, stranger = sorted(
        json.loads(l1face("live", two_people, *options).stdout.splitlines()[-1])["faces"], key=lambda face: face["box"]
    )
    picture = read_rgb(tmp_path / "last.png")
    assert (named["name"], stranger["name"]) == ("Barack Obama", None)
    assert detail(picture, stranger["box"]) <= 1 < 4 < detail(picture, named["box"])
    assert outline_colour(picture, stranger["box"]) == STRANGER


def test_what_cannot_work_says_what_to_do(l1face, two_people):
    assert "--headless" in l1face.error("live", two_people, env={"DISPLAY": None, "WAYLAND_DISPLAY": None})
    assert "--renderer gl" in l1face.error("live", two_people, "--renderer", "cuda")  # Xvfb is on no GPU.
