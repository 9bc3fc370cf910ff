"""The job of a door camera's owner in Chromium: from a live picture to a named visitor and their history."""

import contextlib

import pytest
from browsing import HOSTILE, SCREENS, assert_fits, go_to, press, watched_page
from playwright.sync_api import expect
from server import Server
from stream_servers import RtspCamera

CAMERA = "<b>Door & porch"
RATE = 10


@pytest.fixture(scope="module")
def frames(sample_media):
    """Obama, in the right half of the picture."""
    picture = "crop=626:626:0:120,scale=240:240,pad=480:240:240:0"
    photo = sample_media / "photos/obama-speaking.jpg"
    return RtspCamera.encode("-loop", 1, "-r", RATE, "-i", photo, "-t", 1, "-vf", picture)


@pytest.mark.parametrize("screen", SCREENS)
def test_a_visitor_is_seen_named_and_found_in_the_history(browser, screen, l1face_sface, frames, tmp_path):
    flags = ("--camera-name", CAMERA, "--ignore", "0,0,0.25,0.5", "--history", tmp_path / "visits", "--history-days", 9)
    with RtspCamera(frames, RATE) as camera:
        address = camera.address()
    with (
        Server(l1face_sface, address, *flags) as server,
        watched_page(browser, server, screen) as page,
        contextlib.ExitStack() as stack,
    ):
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(server.address)
        page.get_by_role("link", name="Watch the cameras").click()
        stack.enter_context(camera)  # Off until now, because the welcome goes with the first visitor.
        expect(page.locator(".camera h3")).to_have_text(CAMERA)
        expect(page.locator(".state")).to_have_text("Live")
        expect(page.locator(".box")).to_contain_text("unknown")
        picture, zone, box = (page.locator(it).bounding_box() for it in ("canvas", ".zone", ".box"))
        assert zone["width"] == pytest.approx(picture["width"] / 4, abs=1)
        assert (box["x"] + box["width"] / 2 - picture["x"]) / picture["width"] == pytest.approx(0.75, abs=0.08)
        assert (
            page.evaluate("document.querySelector('canvas').getContext('2d').getImageData(360, 100, 1, 1).data[0]") > 50
        )

        press(page.locator("#recent"), "Name unknown 1")
        page.get_by_role("combobox").fill(HOSTILE)
        assert_fits(page)
        page.keyboard.press("Enter")
        expect(page.locator(".box")).to_have_text(HOSTILE)
        expect(page.locator(".camera .chip bdi")).to_have_text([HOSTILE])
        assert [person["name"] for person in server.get("/v1/subjects")["items"]] == [HOSTILE]

        go_to(page, "History")
        expect(page.locator(".heading")).to_contain_text("kept for 9 days")
        expect(page.locator(".days h2").first).to_have_text("Today")
        asked.clear()
        page.get_by_label("Strangers").check()
        expect(page.locator(".visit", has_text=HOSTILE)).to_have_count(0)
        page.get_by_label("All", exact=True).check()
        page.get_by_role("combobox", name="Person").fill("zoe")
        page.keyboard.press("Enter")
        expect(page.get_by_role("combobox", name="Person")).to_have_value(HOSTILE)
        with page.expect_response("**/v1/status"):
            pass
        assert not [url for url in asked if "/frame" in url]

        camera.kill()
        go_to(page, "Cameras")
        expect(page.locator(".state")).not_to_have_text("Live")
        page.go_back()
        page.reload()
        expect(page.locator(".visit").first).to_contain_text(CAMERA)
        expect(page.locator(".here")).to_have_count(0)
        visits = server.get("/v1/visits", name=HOSTILE)["total"]
        expect(page.locator(".visit")).to_have_count(visits)
        press(page.locator(".visit").first, f"Actions for {HOSTILE}")
        press(page, "Erase this visit")
        press(page, "Erase")
        expect(page.locator(".visit")).to_have_count(visits - 1)
        assert server.get("/v1/visits", name=HOSTILE)["total"] == visits - 1
        assert_fits(page)
