"""Makes docs/images/serve.jpg: the real page of `l1face serve`, on a desktop and on a phone.

It shows only the two public-domain portraits of screenshot.py. Options, such as --pack and --models, go to l1face.
"""

import base64
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from demo import BINARY, ROOT
from playwright.sync_api import Browser, expect, sync_playwright
from screenshot import fetch_portraits

LEFT = "[0]scale=900:900:flags=lanczos,loop=-1:1,crop=640:720:90+50*sin(t/2):0"
RIGHT = "[1]scale=700:820:flags=lanczos,loop=-1:1,crop=640:720:30+25*sin(t/3):0"
# Each is blacked out now and then, which gives the timeline its gaps.
INTERVIEW = (
    f"{LEFT},drawbox=t=fill:enable='between(t,4,7)+between(t,19,23)+gt(t,27)'[left];"
    f"{RIGHT},drawbox=t=fill:enable='lt(t,2.5)+between(t,15,17)'[right];[left][right]hstack,format=yuv420p"
)
DOOR = "[1]scale=700:820:flags=lanczos,loop=-1:1,crop=640:480:30+25*sin(t/3):40,format=yuv420p"
LAYOUT = """
<body style="margin: 0; display: flex; gap: 28px; padding: 28px; background: #dfe3eb">
<style>img {{ height: 720px; border-radius: 14px; box-shadow: 0 6px 20px #0004 }}</style>
<img src="data:image/png;base64,{}"><img src="data:image/png;base64,{}">
"""


def film(portraits: list[str], graph: str, video: Path) -> None:
    inputs = [word for portrait in portraits for word in ("-i", portrait)]
    encoding = ["-t", "30", "-r", "10", "-preset", "ultrafast", "-crf", "16"]
    subprocess.run(["ffmpeg", "-v", "error", *inputs, "-filter_complex", graph, *encoding, video], check=True)


def desktop_picture(browser: Browser, address: str) -> bytes:
    page = browser.new_page(viewport={"width": 1080, "height": 720}, device_scale_factor=1.5)
    page.goto(address)
    page.locator("#tabs a", has_text="Search").click()
    page.locator(".mark").nth(1).click()
    page.get_by_role("button", name="Pause").click()
    page.get_by_role("slider").fill("11")
    expect(page.locator(".frame:not(.waiting) .box")).to_have_count(2)
    date_and_folder = page.locator("dialog").get_by_text(" · /")
    date_and_folder.evaluate("it => it.textContent = it.textContent.split(' · ')[0]")  # It is a temporary one.
    return page.screenshot()


def phone_picture(browser: Browser, address: str) -> bytes:
    page = browser.new_page(
        viewport={"width": 360, "height": 720}, device_scale_factor=1.5, is_mobile=True, color_scheme="dark"
    )
    page.goto(address)
    page.locator("#tabs a", has_text="Cameras").click()
    expect(page.locator(".box.named")).to_be_visible()
    expect(page.locator(".visit img").first).to_have_js_property("complete", True)
    return page.screenshot()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        portraits = fetch_portraits(folder)
        interview, door = Path(folder, "Interview.mp4"), Path(folder, "door.mp4")
        film(portraits, INTERVIEW, interview)
        film(portraits, DOOR, door)
        options = ["--gallery", f"{folder}/gallery.db", *sys.argv[1:]]
        for name, portrait in zip(("Eileen Collins", "Grace Hopper"), portraits, strict=True):
            subprocess.run([BINARY, "enroll", "--name", name, portrait, *options], check=True)
        options += ["--index", f"{folder}/index.l1x"]
        subprocess.run([BINARY, "scan", interview, *options], check=True)

        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        options += ["--port", "0", "--token-file", f"{folder}/token", "--camera-name", "Front door"]
        with subprocess.Popen([str(BINARY), "serve", str(door), *options], stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                address = server.stdout.readline().strip()
                phone = phone_picture(browser, address)
                pictures = [desktop_picture(browser, address), phone]
            finally:
                server.terminate()
        page = browser.new_page(viewport={"width": 1524, "height": 776})
        page.set_content(LAYOUT.format(*(base64.b64encode(picture).decode() for picture in pictures)))
        page.screenshot(path=ROOT / "docs/images/serve.jpg", quality=85)


if __name__ == "__main__":
    main()
