"""Measures the report of a made-up archive: its size, and the time to write, open and filter it. Needs ./run test."""

import argparse
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import cv2
from playwright.sync_api import Browser, sync_playwright

ROOT = Path(__file__).resolve().parents[2]
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def make_pictures(folder: Path) -> list[Path]:
    """The sample people, at the size of the faces that a scan keeps."""
    for number, photo in enumerate(sorted(ROOT.glob("build/sample-media/people/*/*"))):
        pixels = cv2.imread(str(photo))
        assert pixels is not None, photo
        small = cv2.resize(pixels, (192, 192), interpolation=cv2.INTER_AREA)
        cv2.imwrite(str(folder / f"{number}.jpg"), small, [cv2.IMWRITE_JPEG_QUALITY, 85])
    return sorted(folder.glob("*.jpg"))


def open_and_filter(browser: Browser, report: Path) -> tuple[float, float]:
    """Seconds until the page is painted, and from typing a name until its appearances are."""
    with browser.new_page() as page:
        start = time.perf_counter()
        page.goto(report.as_uri())
        page.evaluate(PAINTED)
        opened = time.perf_counter()
        page.fill("#filter", "person 17")
        page.wait_for_function("() => document.getElementById('matches').textContent")
        page.evaluate(PAINTED)
        return opened - start, time.perf_counter() - opened


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    writer = parser.parse_args().build / "bin/synthetic_report"
    print("| Appearances | Size | Write | Open | Filter |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        pictures, report = make_pictures(Path(folder)), Path(folder) / "report.html"
        for count in (100_000, 1_000_000):
            runs = [
                (
                    float(subprocess.check_output([writer, str(count), report, *pictures])),
                    *open_and_filter(browser, report),
                )
                for _ in range(3)
            ]
            times = " | ".join(f"{statistics.median(column):.2f} s" for column in zip(*runs, strict=True))
            print(f"| {count:,} | {report.stat().st_size / 1e6:.0f} MB | {times} |")


if __name__ == "__main__":
    main()
