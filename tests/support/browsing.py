"""Opens the page of `l1face serve` in Debian's Chromium, and watches for what it must never do."""

import contextlib
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
from playwright.sync_api import Browser, ConsoleMessage, Locator, Page, expect, sync_playwright
from server import Server

PATIENCE = 60_000  # Milliseconds, which a busy machine may need.
SCREENS: dict[str, dict[str, Any]] = {
    "desktop": {"viewport": {"width": 1280, "height": 800}},
    "phone": {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True},
}
HOSTILE = '<img src=x onerror=alert(1)> Zoë & "O\'Neil" #1?'


@contextlib.contextmanager
def chromium() -> Iterator[Browser]:
    program = shutil.which("chromium") or pytest.skip("needs chromium: ./run test installs it")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@contextlib.contextmanager
def watched_page(browser: Browser, server: Server, screen: str, base: str = "") -> Iterator[Page]:
    """A script error, a breach of the content security policy, an alert or a request elsewhere fails the test."""
    surprises: list[object] = []
    ours = (f"{base or server.origin}/", f"blob:{server.origin}/", "data:")

    def hear(message: ConsoleMessage) -> None:
        # Chromium also logs the refusals that the page expects, such as the 409 for a name that is taken.
        if message.type == "error" and "responded with a status of 4" not in message.text:
            surprises.append((message.text, message.location["url"]))

    with browser.new_context(**SCREENS[screen], reduced_motion="reduce") as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE)
        page.on("console", hear)
        page.on("pageerror", lambda error: surprises.append(error.stack))
        page.on("dialog", lambda dialog: surprises.append(dialog.message))
        page.on("request", lambda request: None if request.url.startswith(ours) else surprises.append(request.url))
        yield page
        assert not surprises, surprises


def assert_fits(page: Page) -> None:
    """Neither the page nor a dialog scrolls sideways."""
    assert page.viewport_size
    widths = page.evaluate("[...document.querySelectorAll('html, dialog')].map((it) => it.scrollWidth)")
    assert max(widths) <= page.viewport_size["width"], widths


def press(within: Page | Locator, name: str) -> None:
    within.get_by_role("button", name=name, exact=True).click()


def go_to(page: Page, tab: str) -> None:
    assert_fits(page)
    page.locator("#tabs a", has_text=tab).click()


def card(page: Page, label: str) -> Locator:
    return page.locator(".card", has=page.get_by_text(label, exact=True))


def choose(page: Page, text: str) -> None:
    """In the dialog that asks who is meant."""
    page.locator(".sheet").get_by_role("combobox").fill(text)
    expect(page.get_by_role("option").first).to_contain_text(text)
    assert_fits(page)
    page.keyboard.press("Enter")


def show_faces(page: Page) -> None:
    """On a person's page."""
    page.get_by_role("radio", name="Faces").check()


def drop(target: Locator, *files: Path) -> None:
    """As from a file manager."""
    target.evaluate(
        """(node, files) => {
          const dataTransfer = new DataTransfer();
          for (const [name, bytes] of files) dataTransfer.items.add(new File([Uint8Array.fromHex(bytes)], name));
          node.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
        }""",
        [[file.name, file.read_bytes().hex()] for file in files],
    )
