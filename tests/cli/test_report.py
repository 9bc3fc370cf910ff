"""What scan's report and subtitles do in a real browser."""

import csv
import os
import shutil

import pytest
from conftest import Program
from support.footage import ffmpeg

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

NAME = "</script><img src=x onerror=alert(1)> --> Zoë &amp;"
CLIP = os.fsdecode(b"<i>caf\xe9 #1 50%?.mp4")
CLIP_SHOWN = "<i>caf\ufffd #1 50%?.mp4"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or pytest.skip("needs chromium: ./run test installs it")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def results(browser, binary, test_models, sample_media, tmp_path_factory):
    """The results for one person, on screen from 1.5 s to 3 s of two videos, a stranger's photo and a broken file."""
    home = tmp_path_factory.mktemp("report")
    archive, out = home / "my archive", home / "out"
    archive.mkdir()
    out.mkdir()
    picture = "crop=626:626:0:120,scale=192:192,drawbox=t=fill:enable='lt(t,1.45)',format=yuv420p"
    photo = sample_media / "photos/obama-speaking.jpg"
    ffmpeg("-loop", 1, "-r", 10, "-i", photo, "-t", 3, "-vf", picture, out / "clip.mp4")
    ffmpeg("-i", out / "clip.mp4", "-c:v", "mpeg4", "-q:v", 2, archive / "old.avi")
    shutil.copy(out / "clip.mp4", archive / CLIP)
    shutil.copy(sample_media / "photos/stranger.jpg", archive / "visitor.jpg")
    (archive / "<b>broken.mp4").write_text("not a video")

    l1face = Program(binary, home, ("--models", test_models))
    l1face("enroll", "--name", NAME, sample_media / "people/Barack Obama/1.jpg")
    l1face("scan", archive.name, "--report", "out/report.html", "--csv", "out/all.csv", cwd=home, status=1)
    l1face("scan", "clip.mp4", "--vtt", "clip.vtt", cwd=out)
    return out


@pytest.fixture
def page(browser, results):
    """The open report. A script error, a dialog or any use of the network fails the test."""
    with browser.new_page() as page:
        page.set_default_timeout(10_000)
        surprises = []
        page.on("pageerror", lambda error: surprises.append(error))
        page.on("dialog", lambda dialog: (surprises.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or surprises.append(request.url))
        page.goto((results / "report.html").as_uri())
        yield page
        assert not surprises


def test_names_and_paths_stay_text(page):
    expect(page.locator("#people bdi")).to_have_text([NAME])
    expect(page.locator(".video h3")).to_have_text([f"my archive/{CLIP_SHOWN}", "my archive/old.avi"])
    expect(page.locator(".problem")).to_contain_text(["my archive/<b>broken.mp4: "])
    expect(page.locator("#people img")).to_have_js_property("naturalWidth", 192)


def test_the_viewer_draws_boxes_and_a_photo_counts_as_one(page):
    expect(page.locator("#people .caption small")).to_have_text("3 s in 2 videos")
    expect(page.locator("#strangers .caption small")).to_have_text("1 photo")
    page.locator(".video .mark").first.click()
    expect(page.locator(".box")).to_have_text(NAME)
    page.locator("video").evaluate("it => { it.pause(); return new Promise(done => setTimeout(done, 100)); }")
    box, layer = (page.locator(it).bounding_box() for it in (".box", ".boxes"))
    assert layer["width"] == pytest.approx(layer["height"], abs=1)
    assert (box["x"] + box["width"] / 2 - layer["x"]) / layer["width"] == pytest.approx(0.53, abs=0.06)
    page.locator("video").evaluate("it => it.currentTime = 1")
    expect(page.locator(".box")).to_have_count(0)
    page.keyboard.press("Escape")
    page.locator(".photo").click()
    expect(page.locator(".box")).to_have_text("unknown 1")


def test_strangers_come_first_while_nobody_is_enrolled(page, l1face_sface, results, tmp_path):
    expect(page.locator("section:visible h2")).to_have_text(["People", "Videos", "Photos", "Strangers", "Problems"])
    l1face_sface("scan", results / "clip.mp4", "--report", tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("section:visible h2")).to_have_text(["Strangers", "Videos"])


def test_a_stranger_comes_with_the_command_that_names_them(page):
    expect(page.locator("#strangers bdi")).to_have_text(["unknown 1"])
    expect(page.locator(".command")).to_have_text("l1face enroll --name NAME --from-index FILE --unknown 1")


def test_the_filter_finds_people_and_files(page):
    for text, videos, photos in [("ZOE", 2, 0), ("old.", 1, 0), ("unknown", 0, 1), ("nobody", 0, 0), ("", 2, 1)]:
        page.fill("#filter", text)
        expect(page.locator(".video")).to_have_count(videos)
        expect(page.locator(".photo")).to_have_count(photos)


def test_a_click_on_a_face_keeps_only_that_person(page):
    page.click("#strangers .subject")
    expect(page.locator("#videos")).to_be_hidden()
    expect(page.locator("#matches")).to_have_text("1 appearance")
    page.click("#chosen")
    expect(page.locator(".video")).to_have_count(2)


def test_a_click_plays_from_that_moment(page):
    page.locator(".video", has_text=CLIP_SHOWN).locator(".mark").click()
    page.wait_for_function("() => document.querySelector('video').played.length")
    assert page.evaluate("document.querySelector('video').played.start(0)") == pytest.approx(1.5, abs=0.05)
    page.keyboard.press("Escape")
    expect(page.locator("video")).to_have_count(0)


def test_a_video_that_cannot_be_played_gives_a_still_and_a_time_code(page):
    page.locator(".video", has_text="old.avi").locator(".mark").click()
    expect(page.locator(".still time")).to_have_text("0:01.50")
    expect(page.locator(".still img")).to_have_js_property("naturalWidth", 192)


def test_a_click_shows_a_photo(page):
    page.click(".photo")
    page.wait_for_function("() => document.querySelector('#stage > img').naturalWidth")


def test_the_subtitles_load_as_cues(browser, results):
    with browser.new_page() as page:
        page.set_content("<video></video>")
        cues = page.evaluate(
            """(text) => new Promise((resolve, reject) => {
              const node = document.querySelector("video").appendChild(document.createElement("track"));
              node.onerror = reject;
              node.onload = () => resolve([...node.track.cues].map(
                (cue) => [cue.startTime, cue.endTime, cue.getCueAsHTML().textContent]));
              node.src = URL.createObjectURL(new Blob([text], {type: "text/vtt"}));
              node.track.mode = "showing";
            })""",
            (results / "clip.vtt").read_text(encoding="utf-8"),
        )
    assert cues == [[1.5, 3, NAME]]


def test_the_csv_lists_the_same_appearances(results):
    with (results / "all.csv").open(encoding="utf-8", newline="") as file:
        rows = [row[:4] for row in csv.reader(file)]
    assert rows == [
        ["file", "person", "start", "end"],
        [f"my archive/{CLIP_SHOWN}", NAME, "1.500", "3.000"],
        ["my archive/old.avi", NAME, "1.500", "3.000"],
        ["my archive/visitor.jpg", "unknown 1", "0.000", "0.000"],
    ]
