"""The archivist's job in Chromium: from an unnamed archive to one that is named, corrected and played."""

import re
import shutil

import pytest
from browsing import HOSTILE, SCREENS, assert_fits, card, choose, drop, go_to, press, show_faces, watched_page
from conftest import Program
from playwright.sync_api import expect
from server import Server
from support.footage import ffmpeg

FOLDER = "<i>Café & co #1"
CLIP = "<b>50%?.mp4"
APPEARS = 2.5  # Seconds into each video, which lasts for 7.


@pytest.fixture(scope="module")
def library(sample_media, tmp_path_factory):
    """Obama in two videos, where he moves to the right, three photos each of two others, and a broken file."""
    library = tmp_path_factory.mktemp("library")
    (folder := library / FOLDER).mkdir()
    (library / "other").mkdir()
    picture = "crop=626:626:0:120,scale=192:192,pad=448:192:128:0,crop=320:192:128-18*t:0"
    picture += f",drawbox=t=fill:enable='lt(t,{APPEARS - 0.05})',format=yuv420p"
    photo = sample_media / "photos/obama-speaking.jpg"
    ffmpeg("-loop", 1, "-r", 10, "-i", photo, "-t", 7, "-vf", picture, library / "clip.mp4")
    ffmpeg("-i", library / "clip.mp4", "-c:v", "mpeg4", "-q:v", 2, folder / "old.avi")
    (library / "clip.mp4").rename(folder / CLIP)
    for person in ("Salley", "Shimkus"):
        for photo in (sample_media / f"people/John {person}").iterdir():
            shutil.copy(photo, folder / f"{person}-{photo.name}")
    (folder / "<u>broken.mp4").write_text("not a video")
    return library


@pytest.fixture(scope="module")
def scanned(binary, model_options, library, tmp_path_factory):
    home = tmp_path_factory.mktemp("scanned")
    Program(binary, home, model_options)("scan", library, "--index", home / "index.l1x", status=1)
    return home / "index.l1x"


def act_on(page, label, action):
    press(page, f"Actions for {label}")
    assert_fits(page)
    press(page.locator(".menu"), action)


def expect_people(page, *names):
    expect(page.locator("#people .caption bdi")).to_have_count(len(names))
    for name in names:
        expect(card(page, name)).to_be_visible()


def add_the_folder(page):
    page.locator(".empty").get_by_role("link", name="Add a folder").click()
    press(page, FOLDER)
    expect(page.locator(".crumbs button").last).to_have_text(FOLDER)
    press(page, "Add this folder")
    expect(page.locator(".outcome")).to_contain_text(f"from {FOLDER}, with 1 problem")
    expect(page.locator(".problem")).to_contain_text("<u>broken.mp4")
    expect(page.locator("#followed")).to_have_text(f"Keeping up with {FOLDER} (full).")


def name_everyone(page):
    """From the keyboard alone, without waiting for the server."""
    go_to(page, "People")
    expect(page.locator(".stranger")).to_have_count(3)
    page.locator(".stranger .field").first.focus()
    for name in (HOSTILE, "Ada", "Bob"):
        page.keyboard.type(f"{name}\n")
    expect_people(page, HOSTILE, "Ada", "Bob")
    expect(page.locator(".stranger")).to_have_count(0)


def correct_and_undo(page):
    card(page, "Ada").get_by_role("link").click()
    expect(page.locator("#photos .photo")).to_have_count(3)
    page.locator("#photos .photo").first.scroll_into_view_if_needed()
    page.wait_for_function("() => document.querySelector('#photos .photo img')?.naturalWidth > 0", timeout=10_000)
    show_faces(page)
    faces = page.locator("#faces").get_by_role("img", name=re.compile(r"^Ada in .*\.jpg$"))
    expect(faces).to_have_count(3)
    boxes = page.get_by_role("checkbox")
    boxes.first.check()
    boxes.nth(1).click(modifiers=["Shift"])
    expect(page.locator(".selection b:visible")).to_have_text("2 selected")
    assert_fits(page)
    press(page, "Not a face")
    expect(faces).to_have_count(1)
    press(page.locator(".toast"), "Undo")
    expect(faces).to_have_count(3)

    boxes.first.check()
    press(page, "Not Ada")
    expect(faces).to_have_count(2)
    page.reload()
    show_faces(page)
    expect(faces).to_have_count(2)
    page.keyboard.press("Control+z")
    expect(faces).to_have_count(3)

    boxes.first.check()
    press(page, "Move to…")
    choose(page, "Bob")
    expect(faces).to_have_count(2)
    page.go_back()
    expect(card(page, "Bob")).to_contain_text("4 files")
    press(page.locator("#tools"), "Undo")
    expect(card(page, "Bob")).to_contain_text("3 files")


def box_position(page, time):
    """The middle of the face's box in the video's pixels, once the video stands at `time`."""
    page.get_by_role("slider").fill(str(time))
    page.wait_for_function(
        """async (time) => {
          const video = document.querySelector("video");
          await new Promise(requestAnimationFrame);
          return !video.seeking && video.readyState > 1 && Math.abs(video.currentTime - time) < 0.01;
        }""",
        arg=time,
    )
    expect(page.locator(".box")).to_be_visible()
    box, frame = (page.locator(it).bounding_box() for it in (".box", ".frame"))
    return 320 * (box["x"] + box["width"] / 2 - frame["x"]) / frame["width"]


def play(page):
    go_to(page, "Search")
    page.get_by_role("combobox", name="Add a person").fill("zoe")
    page.keyboard.press("Enter")
    expect(page.locator(".chip bdi")).to_have_text([HOSTILE])
    expect(page.locator("#photos")).to_be_hidden()
    for name, source in ((CLIP, r"/content$"), ("old.avi", r"^blob:")):
        result = page.locator(".video", has=page.get_by_role("heading", name=name, exact=True))
        expect(result.locator("header .hint")).to_have_text(re.compile(f"^{re.escape(FOLDER)} · "))
        result.locator(".mark").first.click()
        video = page.locator("video")
        page.wait_for_function("() => document.querySelector('video')?.played.length")
        press(page, "Pause")
        assert video.evaluate("(it) => it.played.start(0)") == pytest.approx(APPEARS, abs=0.15)
        expect(video).to_have_attribute("src", re.compile(source))
        assert box_position(page, 6.5) - box_position(page, 3) == pytest.approx(18 * 3.5, abs=8)
        expect(page.locator(".box")).to_have_text(HOSTILE)
        page.get_by_role("slider").fill("1")
        expect(page.locator(".box")).to_have_count(0)
        assert_fits(page)
        page.go_back()
        expect(video).to_have_count(0)


def export_a_reel(page):
    press(page, "Export")
    page.locator(".choice", has_text="Reel").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="reel.mp4").click()
    assert download.value.path().read_bytes()[4:8] == b"ftyp"
    assert_fits(page)
    press(page, "Dismiss the export")
    expect(page.locator("#exporting")).to_be_hidden()


def correct_a_photo(page):
    press(page, f"Remove {HOSTILE}")
    page.locator(".photo", has_text="Ada").first.click()
    expect(page.locator(".frame img")).not_to_have_js_property("naturalWidth", 0)
    page.reload()  # The address holds the viewer too.
    press(page, "Correct Ada")
    choose(page, "Carol")
    expect(page.locator(".box")).to_have_text("Carol")
    press(page.locator(".toast"), "Undo")
    expect(page.locator(".box")).to_have_text("Ada")
    press(page, "Close")


@pytest.mark.parametrize("screen", SCREENS)
def test_an_archive_is_added_named_corrected_and_played(browser, screen, l1face_sface, library, tmp_path):
    with (
        Server(l1face_sface, library, "--index", tmp_path / "index.l1x") as server,
        watched_page(browser, server, screen) as page,
    ):
        page.goto(server.address)
        for step in (add_the_folder, name_everyone, correct_and_undo, play, export_a_reel, correct_a_photo):
            step(page)
        people = server.get("/v1/subjects")["items"]
        assert {person["name"]: person["files"] for person in people} == {HOSTILE: 2, "Ada": 3, "Bob": 3}


@pytest.fixture(params=SCREENS)
def opened(request, browser, l1face_sface, scanned, tmp_path):
    """The server with a copy of the scanned archive, and a page that has yet to be signed in."""
    with (
        Server(l1face_sface, "--index", shutil.copy(scanned, tmp_path)) as server,
        watched_page(browser, server, request.param) as page,
    ):
        yield server, page


def sign_in(server, page):
    page.goto(server.origin)
    page.get_by_label("Token").fill("wrong")
    press(page, "Open")
    expect(page.get_by_role("alert")).to_have_text("That is not the token.")
    page.get_by_label("Token").fill(server.token)
    page.keyboard.press("Enter")


def test_people_are_enrolled_found_merged_hidden_and_forgotten(opened, sample_media):
    server, page = opened
    photos = sample_media / "photos"
    sign_in(server, page)
    expect(page.locator(".stranger")).to_have_count(3)

    # What the user is typing outlasts a change from elsewhere.
    field = page.locator(".stranger .field").first
    field.fill("Half a na")
    server.call("POST", "/v1/templates?name=Simm", body=(photos / "simm.jpg").read_bytes())
    expect_people(page, "Simm")
    expect(field).to_be_focused()
    expect(field).to_have_value("Half a na")
    field.fill("")

    drop(page.locator(".people"), photos / "salley.jpg", photos / "no-face.png")
    choose(page, "Salley")
    expect(page.get_by_role("alert")).to_contain_text("no-face.png: ")
    press(page.get_by_role("alert"), "Dismiss")
    expect(card(page, "Salley")).to_contain_text("3 files")

    act_on(page, "Simm", "Rename")
    expect(page.locator(".sheet input")).to_be_focused()
    page.keyboard.type("Salley\n")
    press(page.locator(".sheet", has_text="Salley is enrolled already"), "Merge")
    expect_people(page, "Salley")
    press(page.locator(".toast"), "Dismiss")
    card(page, "Salley").get_by_role("link").click()
    show_faces(page)
    page.get_by_text("Templates", exact=True).click()
    press(page, "Remove template 2")
    expect(page.locator("#templates .tile")).to_have_count(1)
    page.go_back()

    act_on(page, "Salley", "Hide")
    expect_people(page)
    page.get_by_role("link", name="Hidden").click()
    act_on(page, "Salley", "Show again")
    expect(page.get_by_text("Nobody is hidden")).to_be_visible()

    go_to(page, "Search")
    with page.expect_file_chooser() as chooser:
        press(page, "By photo")
    chooser.value.set_files(photos / "shimkus.jpg")
    expect(page.locator(".photo small")).to_have_text([re.compile("^Shimkus")] * 3)
    press(page, "Remove shimkus.jpg")
    expect(page.locator(".photo")).to_have_count(6)
    page.get_by_label("To", exact=True).fill("1999-01-01")
    expect(page.get_by_text("Nothing matches")).to_be_visible()

    go_to(page, "People")
    act_on(page, "Salley", "Forget")
    expect(page.locator(".sheet")).to_contain_text("cannot be undone")
    press(page.locator(".sheet"), "Forget")
    expect_people(page)
    expect(page.get_by_role("button", name="Undo")).to_have_count(0)
    assert server.get("/v1/status")["people"] == 0
