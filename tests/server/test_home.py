"""A home's whole job, from one configuration file: three cameras, a broker, a webhook, nginx and a phone."""

import base64
import contextlib
import json
import sqlite3

import pytest
from broker import Broker, eventually, free_port
from browsing import assert_fits, choose, go_to, press, watched_page
from home import Nginx, Receiver
from playwright.sync_api import expect
from server import Server
from stream_servers import MjpegCamera

RATE = 10


class Stage(MjpegCamera):
    """Shows one picture until it is given another."""

    def _due_frames(self, client):
        return ((index, self.frames[0]) for index, _ in super()._due_frames(client))


@pytest.fixture(scope="module")
def shots(sample_media):
    def shot(photo):
        return MjpegCamera.encode("-i", sample_media / photo, "-vf", "scale=250:250,pad=480:270:200:10:gray")

    return {
        "empty": MjpegCamera.encode("-f", "lavfi", "-i", "color=gray:480x270", "-frames:v", 1),
        "simm": shot("photos/simm.jpg"),
        "simm again": shot("people/John Simm/2.jpg"),
        "salley": shot("photos/salley.jpg"),
    }


def arrivals(receiver, source):
    return [post for post in receiver.posts if post["event"] == "arrive" and post["source"] == source]


def test_a_stranger_is_announced_misnamed_corrected_and_known_after_a_kill(
    browser, l1face_sface, sample_media, shots, tmp_path
):
    l1face_sface("enroll", "--name", "Salley", sample_media / "people/John Salley/1.jpg")
    port, config = free_port(), tmp_path / "l1face.toml"
    with contextlib.ExitStack() as stack:
        door, garden, hall = (stack.enter_context(Stage(shots["empty"], RATE)) for _ in range(3))
        broker, receiver = stack.enter_context(Broker(tmp_path)), stack.enter_context(Receiver())
        nginx = stack.enter_context(Nginx(tmp_path, Nginx.proxy("/faces/", f"http://127.0.0.1:{port}")))
        base = f"http://localhost:{nginx.port}/faces"
        config.write_text(f"""
            port = {port}
            allow-host = "localhost:{nginx.port}"
            base-path = "/faces"
            history = "visits.db"
            mqtt = "{broker.address}"
            webhook = "{receiver.address}"
            webhook-pictures = true
            [camera.Door]
            source = "{door.address()}"
            [camera.Garden]
            source = "{garden.address()}"
            ignore = [[0, 0, 0.2, 1]]
            [camera.Hall]
            source = "{hall.address()}"
        """)

        def state_of_door():
            return json.loads(broker.retained()["l1face/camera/door/state"])

        server = stack.enter_context(Server(l1face_sface, "--config", config))
        hall.frames, door.frames = shots["salley"], shots["simm"]
        (salley,), (stranger,) = (eventually(lambda it=it: arrivals(receiver, it)) for it in ("Hall", "Door"))
        assert (salley["name"], stranger["name"], stranger["unknown"]) == ("Salley", None, 1)
        assert not {"maybe", "unclear"} & set(stranger) and server.token not in json.dumps(stranger)
        eventually(lambda: state_of_door()["strangers"] == state_of_door()["unidentified"] == 1)
        (posted := tmp_path / "posted.jpg").write_bytes(base64.b64decode(stranger["picture"]))
        assert "same person" in l1face_sface("compare", posted, sample_media / "people/John Simm/1.jpg").stdout
        door.frames = shots["empty"]
        eventually(lambda: state_of_door()["strangers"] == 0)

        with watched_page(browser, server, "phone", base) as page:
            page.goto(stranger["link"])
            page.get_by_label("Token").fill(server.token)
            press(page, "Open")
            expect(page.locator("h1")).to_have_text("unknown 1")
            expect(page.locator(".scene")).to_have_js_property("naturalWidth", 480)
            expect(page.locator(".profile img")).to_have_js_property("naturalWidth", 192)
            press(page, "Name")
            page.get_by_role("option", name="Salley").click()
            expect(page.locator("h1")).to_have_text("Salley")
            press(page, "Correct the name")
            choose(page, "Simm")
            expect(page.locator("h1")).to_have_text("Simm")
            go_to(page, "People")
            page.get_by_role("link", name="Simm").click()
            expect(page.locator(".visit")).to_have_count(1)
            hall.kill()
            expect(page.locator("#banner")).to_contain_text("Hall is down")
            assert_fits(page)
        assert [it["name"] for it in server.get("/v1/status")["cameras_down"]] == ["Hall"]

        server.kill()
        garden.frames = shots["simm again"]
        server = stack.enter_context(Server(l1face_sface, "--config", config))
        (again,) = eventually(lambda: arrivals(receiver, "Garden"))
        assert (again["name"], again["visit"], again["link"]) == ("Simm", 3, f"{base}/#/visit/3")
        assert server.get("/v1/visits/3")["camera"] == "Garden" and (tmp_path / "visits.db").exists()
        assert len(server.get("/v1/subjects/p1")["templates"]) == 1
        eventually(lambda: json.loads(broker.retained().get("l1face/person/simm/state", b"{}")).get("present"))


def test_behind_a_proxy_a_refused_origin_is_explained(browser, l1face_sface, tmp_path):
    with (
        Server(l1face_sface, "--base-path", "faces/") as server,
        Nginx(tmp_path, Nginx.proxy("/faces/", f"{server.origin}/")) as nginx,
        watched_page(browser, server, "phone", base := f"http://localhost:{nginx.port}/faces") as page,
    ):
        page.goto(f"{base}/")
        page.get_by_label("Token").fill(server.token)
        press(page, "Open")
        advice = f"--allow-host http://localhost:{nginx.port}"
        expect(page.get_by_role("alert")).to_contain_text(advice)
        press(page, "Open")
        page.goto(f"{base}/?token={server.token}")
        expect(page.locator("h1")).to_have_text("People")
        assert server.errors().count(advice) == 1
        assert server.request("GET", "/faces").headers["Location"] == "/faces/"


def test_a_stranger_is_named_from_people_and_a_drawn_zone_lasts(browser, l1face_sface, shots):
    with Stage(shots["simm"], RATE) as camera:
        arguments = (camera.address(), "--camera-name", "Door")
        with Server(l1face_sface, *arguments) as server, watched_page(browser, server, "desktop") as page:
            page.goto(server.address)
            page.locator("#visitors").get_by_role("combobox", name="Name unknown 1").fill("Simm")
            page.keyboard.press("Enter")
            expect(page.locator("#visitors")).to_be_hidden()
            go_to(page, "Cameras")
            page.get_by_role("button", name="Correct Simm").click()
            press(page, "Not this person")
            expect(page.locator(".box")).to_have_text("unknown 1")

            for x in (0.02, 0.45):
                press(page, "Add a zone")
                area = page.locator(".drawing").bounding_box()
                page.mouse.move(area["x"] + x * area["width"], area["y"] + 5)
                page.mouse.down()
                page.mouse.move(area["x"] + (x + 0.4) * area["width"], area["y"] + area["height"] - 5)
                page.mouse.up()
            expect(page.locator(".zone")).to_have_count(2)
            expect(page.locator(".box")).to_have_count(0)
            page.get_by_role("button", name="Remove this zone").first.click()
            expect(page.locator(".zone")).to_have_count(1)
        with Server(l1face_sface, *arguments, "--ignore", "0,0,0.1,0.1") as server:
            (door,) = server.get("/v1/cameras")["items"]
            assert door["zones"][1:] == door["drawn_zones"] and door["zones"][1][0] == pytest.approx(0.45, abs=0.01)
        assert l1face_sface("live", *arguments, "--headless", "--frames", 10).stdout == ""
        (zones := l1face_sface.home / ".local/share/l1face/zones.json").write_text('{"Door": [[0, 0, 2]]}')
        assert str(zones) in l1face_sface.error("live", *arguments, "--headless")


@pytest.mark.concurrent
def test_a_receiver_that_is_away_or_slow_holds_nothing_up_and_gets_what_it_missed(l1face_sface, sample_media, shots):
    l1face_sface("enroll", "--name", "Salley", sample_media / "people/John Salley/1.jpg")
    receiver = Receiver()
    with Stage(shots["salley"], RATE) as camera:
        flags = ("--webhook", receiver.address, "--leave-after", 0.2)
        with Server(l1face_sface, camera.address(), *flags) as server:

            def show(shot, present):
                camera.frames = shots[shot]
                eventually(lambda: server.get("/v1/cameras")["items"][0]["present"] or not present)
                eventually(lambda: present or not server.get("/v1/cameras")["items"][0]["present"])

            show("salley", present=True)
            eventually(lambda: "retrying" in server.errors())
            show("empty", present=False)
            server.call("DELETE", "/v1/subjects/p1")
            receiver.status = 503
            receiver.awake.clear()
            with receiver:
                eventually(lambda: receiver.tries)
                show("simm", present=True)
                receiver.status = 200
                receiver.awake.set()
                eventually(lambda: len(receiver.posts) == 3)
                server.stop()
    first = receiver.posts[0]["visit"]
    assert [(it["event"], it["visit"] - first, it["name"], "unclear" in it) for it in receiver.posts] == [
        (event, visit, None, visit == 0) for visit in (0, 1) for event in ("arrive", "leave")
    ]
    assert first > 1, "without a history, a link from an earlier run would lead to this visit"
    assert not any("picture" in it for it in receiver.posts) and "hunter" not in server.errors()


def test_events_do_not_wait_for_a_locked_history_and_their_visits_follow(l1face_sface, shots, tmp_path):
    with Stage(shots["empty"], RATE) as camera, Receiver() as receiver:
        flags = ("--camera-name", "Door", "--webhook", receiver.address, "--history", tmp_path / "visits")
        with Server(l1face_sface, camera.address(), *flags) as server:
            with contextlib.closing(sqlite3.connect(tmp_path / "visits", timeout=60)) as other:
                other.execute("BEGIN IMMEDIATE")
                camera.frames = shots["simm"]
                (stranger,) = eventually(lambda: arrivals(receiver, "Door"))
            (visit,) = eventually(lambda: server.get("/v1/visits")["items"])
            assert visit["id"] == stranger["visit"]
