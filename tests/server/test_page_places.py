"""The viewer in Chromium: drawing a face, splitting a track, face tags, the blurred preview, and what is exported."""

import shutil
import zipfile

import cv2
import numpy as np
import pytest
from browsing import HOSTILE, SCREENS, assert_fits, card, choose, go_to, press, watched_page
from conftest import Program
from playwright.sync_api import expect
from server import Server
from support.exiftool import tag_faces
from support.footage import ffmpeg

SIZE = (600, 300)
SIMM, SALLEY, SIGN, MISSED = (60, 45, 80, 110), (260, 45, 80, 110), (440, 200, 120, 60), (470, 60, 60, 80)


@pytest.fixture(scope="module")
def album(binary, model_options, sample_media, tmp_path_factory):
    """A photo with two faces, a tag on one and on the grain beside them, and a video of that photo."""
    (media := tmp_path_factory.mktemp("places") / "media").mkdir()
    picture = cv2.resize(np.random.default_rng(1).integers(110, 150, (100, 200, 3), np.uint8), SIZE)
    for x, name in ((0, "simm"), (200, "salley")):
        picture[:200, x : x + 200] = cv2.resize(cv2.imread(str(sample_media / f"photos/{name}.jpg")), (200, 200))
    cv2.imwrite(str(media / "two.png"), picture)
    tag_faces(media / "two.png.xmp", SIZE, {HOSTILE: SIMM, "Baby": (40, 210, 60, 80)})
    ffmpeg(
        "-loop",
        1,
        "-r",
        5,
        "-i",
        media / "two.png",
        "-t",
        2,
        "-vf",
        "crop=200:200:200:0,format=yuv420p",
        media / "a.mp4",
    )
    Program(binary, media.parent, model_options)("scan", media, "--index", media.parent / "index.l1x")
    return media


def on_screen(page, x, y):
    frame = page.locator(".frame").bounding_box()
    return frame["x"] + x / SIZE[0] * frame["width"], frame["y"] + y / SIZE[1] * frame["height"]


def drag(page, screen, box):
    expect(page.locator(".drawing")).to_be_visible()
    start, end = on_screen(page, *box[:2]), on_screen(page, box[0] + box[2], box[1] + box[3])
    if screen == "desktop":
        page.mouse.move(*start)
        page.mouse.down()
        page.mouse.move(*end, steps=2)
        page.mouse.up()
        return
    touch = page.context.new_cdp_session(page)
    for kind, points in (("touchStart", [start]), ("touchMove", [end]), ("touchEnd", [])):
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y} for x, y in points]})


def expect_masks(page, *wanted):
    """Over the middle of Simm, Salley and the sign."""
    middles = [(x + width // 2, y + height // 2) for x, y, width, height in (SIMM, SALLEY, SIGN)]
    page.locator(".masks").evaluate(
        """async (canvas, [middles, wanted]) => {
          const covered = () => middles.map(([x, y]) => canvas.getContext("2d").getImageData(x, y, 1, 1).data[3] > 0);
          for (let tries = 0; String(covered()) !== String(wanted); tries++) {
            if (tries > 1000) throw new Error(String(covered()));
            await new Promise((resolve) => setTimeout(resolve, 50));
          }
        }""",
        [middles, list(wanted)],
    )


def accept_tags(page):
    expect(page.locator(".tagged")).to_have_count(2)
    assert_fits(page)
    press(page, f"Accept the tags of {HOSTILE}")
    expect(page.locator("#people .card")).to_have_count(1)
    go_to(page, "Search")
    page.locator(".photo").click()
    expect(page.locator(".box", has_text="Tag: Baby")).to_be_visible()
    press(page, "Close")
    go_to(page, "People")
    press(page, "Accept all")
    expect(page.locator("#tags")).to_be_hidden()
    expect(card(page, "Baby")).to_be_visible()


def draw_a_face(page, screen):
    go_to(page, "Search")
    page.locator(".photo").click()
    press(page, "Add a face")
    drag(page, screen, MISSED)
    choose(page, "Cal")
    box = page.get_by_role("button", name="Correct Cal").bounding_box()
    assert (box["x"], box["y"]) == pytest.approx(on_screen(page, *MISSED[:2]), abs=2)


def edit_the_blurred_copy(page, screen):
    press(page, "Blurred copy")
    expect_masks(page, False, True, False)
    press(page, "Hide an area")
    drag(page, screen, SIGN)
    expect_masks(page, False, True, True)
    assert_fits(page)
    page.mouse.click(*on_screen(page, 300, 100))
    press(page, "Remove")
    expect_masks(page, False, False, True)
    press(page, "Close")


def split_a_track(page):
    page.locator(".poster").click()
    expect(page.locator(".box")).to_have_count(1)
    page.locator("video").evaluate("(video) => { video.pause(); video.currentTime = 1; }")
    page.locator(".box").click()
    press(page, "Split here")
    expect(page.locator(".toast")).to_contain_text("in two")
    expect(page.locator("#viewer .lanes .lane")).to_have_count(2)
    page.locator(".box").press("Enter")  # A second click so soon would zoom.
    for whole_group in page.locator(".sheet .option input").all():
        whole_group.uncheck()
    choose(page, "Twin")
    expect(page.locator("#viewer .lanes")).to_contain_text("Twin")
    press(page, "Close")


def export(page, choice, name):
    """It is fetched from another view, after a reload."""
    go_to(page, "Search")
    press(page, "Export")
    page.locator(".choice", has_text=choice).click()
    expect(page.locator("#exporting")).to_be_visible()
    go_to(page, "People")
    page.reload()
    with page.expect_download() as download:
        page.get_by_role("link", name=name).click()
    return zipfile.ZipFile(download.value.path())


@pytest.mark.parametrize("screen", SCREENS)
def test_places_are_drawn_named_and_hidden(browser, screen, l1face_sface, album, tmp_path):
    with (
        Server(l1face_sface, "--index", shutil.copy(album.parent / "index.l1x", tmp_path)) as server,
        watched_page(browser, server, screen) as page,
    ):
        page.goto(server.address)
        accept_tags(page)
        draw_a_face(page, screen)
        edit_the_blurred_copy(page, screen)
        split_a_track(page)
        originals = export(page, "Originals", "originals.zip")
        assert {it: originals.read(it) for it in originals.namelist()} == {
            it: (album / it).read_bytes() for it in ("a.mp4", "two.png")
        }
        copy = export(page, "Blurred copies", "blurred.zip").read("two.jpg")
        grey = cv2.imdecode(np.frombuffer(copy, np.uint8), cv2.IMREAD_GRAYSCALE).astype(int)
        detail = [np.median(np.abs(np.diff(grey[y : y + h, x : x + w]))) > 0 for x, y, w, h in (SIMM, SALLEY, SIGN)]
        assert detail == [True, True, False]
