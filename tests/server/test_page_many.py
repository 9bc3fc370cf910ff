"""The page in Chromium, with many faces at once: doubts, strangers, covers, a group photo and a running scan."""

import contextlib
import re
import shutil

import pytest
from browsing import HOSTILE, SCREENS, assert_fits, card, choose, go_to, press, show_faces, watched_page
from conftest import Program
from playwright.sync_api import expect
from server import Server
from support.footage import ffmpeg

pytestmark = pytest.mark.integration


@pytest.fixture(scope="module")
def album(binary, model_options, sample_media, tmp_path_factory):
    """An index of three photos each of Salley and Shimkus, a group photo, and a face that is too blurred to enrol."""
    home, photos = tmp_path_factory.mktemp("album"), sample_media / "photos"
    for person in ("Salley", "Shimkus"):
        shutil.copytree(sample_media / f"people/John {person}", home / "album" / person)
    shutil.copy(photos / "three-people.jpg", home / "album")
    ffmpeg("-i", photos / "simm.jpg", "-vf", "scale=200:-1,gblur=sigma=14", home / "album/blurred.jpg")
    Program(binary, home, model_options)("scan", home / "album", "--index", home / "index.l1x")
    return home / "index.l1x"


def undo(page):
    press(page.locator("#tools"), "Undo")


def select_strangers(page, server):
    once = page.locator("#seen_once .card")
    expect(page.locator("#seen_again .card")).to_have_count(2)
    expect(once.first).to_be_hidden()
    page.get_by_text("Seen once").click()
    expect(once).to_have_count(4)

    press(page.locator("#seen_once"), "Select all")
    once.last.get_by_role("checkbox").uncheck()
    expect(page.locator(".selection b:visible")).to_have_text("3 selected")
    assert_fits(page)
    press(page, "Hide")
    expect(once).to_have_count(1)
    undo(page)
    expect(once).to_have_count(4)

    for action, shelf, cards in (("Merge", "seen_again", 3), ("Name…", "people", 1)):
        once.nth(0).get_by_role("checkbox").check()
        once.nth(2).get_by_role("checkbox").click(modifiers=["Shift"])
        press(page, action)
        if action == "Name…":
            choose(page, HOSTILE)
        expect(once).to_have_count(1)
        expect(page.locator(f"#{shelf} .card")).to_have_count(cards)
        undo(page)
        expect(once).to_have_count(4)

    (unclear,) = (it for it in server.get("/v1/subjects", kind="seen_once")["items"] if not it["recognisable"])
    card(page, unclear["label"]).get_by_role("combobox").fill("Blur")
    page.keyboard.press("Enter")
    expect(page.locator("#people .card")).to_have_text(re.compile("Blur1 file"))


def settle_doubts(page, server, photos):
    """At this threshold, whoever is like a template is only doubtful."""
    for name in ("Salley", "Shimkus"):
        server.call("POST", f"/v1/templates?name={name}", body=(photos / f"{name.lower()}.jpg").read_bytes())
    tiles = page.locator("#doubts .tick")
    go_to(page, "Review")
    page.get_by_role("link", name="Settle 2 doubtful strangers at once").click()
    page.get_by_role("checkbox", name="is Salley").check()
    assert_fits(page)
    press(page, "Confirm, decline the rest")
    expect(page.get_by_text("No face is doubtful")).to_be_visible()
    assert {it["name"]: it["faces"] for it in server.get("/v1/subjects")["items"]} == {
        "Salley": 3,
        "Blur": 1,
        "Shimkus": 0,
    }
    undo(page)
    expect(tiles).to_have_count(2)

    page.get_by_role("link", name="Salley").click()
    expect(tiles).to_have_count(1)
    press(page.locator("#doubts"), "Select all")
    press(page, "Confirm")
    expect(page.locator("#photos .photo")).to_have_count(3)
    expect(page.locator("#doubts")).to_be_hidden()


def choose_a_cover(page):
    show_faces(page)
    cover = page.locator(".profile img")
    other = page.locator("#faces .tile", has_not=page.locator(f'img[src="{cover.get_attribute("src")}"]')).first
    chosen = other.locator("img").get_attribute("src")
    other.get_by_role("checkbox").check()
    assert_fits(page)
    press(page, "Use as cover")
    expect(cover).to_have_attribute("src", chosen)


def say_who_it_is(page):
    go_to(page, "Review")
    expect(page.locator(".review h1")).to_have_text("Is this Shimkus?")
    press(page, "Someone else…")
    choose(page, "Carol")
    go_to(page, "People")
    expect(card(page, "Carol")).to_contain_text("3 files")
    undo(page)
    page.locator("#seen_again").get_by_role("combobox").click()
    expect(page.get_by_role("option").first).to_contain_text("Shimkus")
    page.get_by_role("option").first.click()
    expect(card(page, "Shimkus")).to_contain_text("3 files")


def zoom(page, screen):
    go_to(page, "Search")
    page.locator(".photo", has_text="three-people").click()
    expect(page.locator("#viewer header p")).to_have_text(re.compile(" · album$"))
    expect(page.locator(".box:visible")).to_have_count(3)
    touches = page.context.new_cdp_session(page)

    def drag(*fingers):
        """Each goes from one point to another."""
        if screen == "desktop":
            ((start, end),) = fingers
            page.mouse.move(*start)
            page.mouse.down()
            page.mouse.move(*end)
            return page.mouse.up()
        for kind, step in (("touchStart", 0), ("touchMove", 1)):
            points = [{"id": i, "x": it[step][0], "y": it[step][1]} for i, it in enumerate(fingers)]
            touches.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        return touches.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def box():
        """Its middle and its width, and where it lies in the photo."""
        it, photo = (page.locator(name).nth(i).bounding_box() for name, i in ((".box", 1), (".frame img", 0)))
        share = [(it["x"] - photo["x"]) / photo["width"], (it["y"] - photo["y"]) / photo["height"]]
        return it["x"] + it["width"] / 2, it["y"] + it["height"] / 2, it["width"], pytest.approx(share, abs=0.002)

    x, y, width, place = box()
    if screen == "phone":
        drag(((x - 20, y), (x - 50, y)), ((x + 20, y), (x + 50, y)))
    else:
        page.mouse.move(x, y)
        page.mouse.wheel(0, -397)
    expect(page.locator(".zoomed")).to_be_visible()
    x, y, zoomed, same = box()
    assert (zoomed, same.expected) == (pytest.approx(2.5 * width, rel=0.02), place)
    drag(((x, y), (x - 40, y)))
    assert box()[0] == pytest.approx(x - 40, abs=1)
    expect(page.locator(".sheet")).to_have_count(0)  # The drag began on a box.

    stage = page.locator(".stage").bounding_box()
    corner = stage["x"] + 5, stage["y"] + stage["height"] - 5
    for factor in (1, 3):
        if screen == "phone":
            page.touchscreen.tap(*corner)
            page.touchscreen.tap(*corner)
        else:
            page.mouse.dblclick(*corner)
        assert box()[2] == pytest.approx(factor * width, rel=0.02)
    assert_fits(page)


@pytest.mark.parametrize("screen", SCREENS)
def test_many_are_settled_at_once(browser, screen, l1face_sface, album, sample_media, tmp_path):
    with (
        Server(l1face_sface, "--index", shutil.copy(album, tmp_path), "--threshold", 0.99) as server,
        watched_page(browser, server, screen) as page,
    ):
        page.goto(server.address)
        select_strangers(page, server)
        settle_doubts(page, server, sample_media / "photos")
        choose_a_cover(page)
        say_who_it_is(page)
        zoom(page, screen)


def test_faces_appear_during_a_scan_and_new_files_after_it(browser, l1face_sface, pictures, sample_media, tmp_path):
    (root := tmp_path / "root").mkdir()
    shutil.copytree(pictures / "Salley", root / "Salley")
    video = root / "long.mp4"
    ffmpeg("-stream_loop", 300, "-i", sample_media / "hello.mp4", "-an", "-c", "copy", video)
    with (
        Server(l1face_sface, root, "--index", tmp_path / "index", "--threads", 2) as server,
        contextlib.ExitStack() as stack,
    ):
        pages = [stack.enter_context(watched_page(browser, server, screen)) for screen in SCREENS]
        server.call("POST", "/v1/scan", {"place": "0"})
        for page in pages:
            page.goto(server.address)
            expect(page.locator("#new .tile")).to_have_count(3)
            assert_fits(page)
        assert server.get("/v1/status")["strangers"] == 0
        page.locator("#new .tick").first.check()
        press(page, "Name…")
        choose(page, "Ada")
        press(page, "Stop")
        expect(card(page, "Ada")).to_contain_text("3 files")
        server.wait_for(lambda: server.get("/v1/status")["scan"]["state"] == "stopped")
        assert server.get("/v1/followed")["items"] == []

        video.unlink()
        server.call("POST", "/v1/scan", {"place": "0"})
        server.wait_for(lambda: server.get("/v1/status")["scan"]["state"] == "done")
        shutil.copytree(pictures / "Shimkus", root / "Shimkus")
        for page in pages:
            expect(page.locator("#seen_again .card")).to_have_text(re.compile("3 files"))
