"""check_skips.py REPORT.xml...: fails if a test in these JUnit reports was skipped for an unexpected reason."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"


def skips_in(report: Path) -> Iterator[tuple[str, str]]:
    """Each skipped test's name and all that it said. CTest has the reason only in the test's output."""
    for test in ElementTree.parse(report).iter("testcase"):
        if (skip := test.find("skipped")) is not None:
            yield test.attrib["name"], " ".join([skip.get("message", ""), *test.itertext()]).strip()


def is_expected(reason: str, has_shared: bool) -> bool:
    lines = (ROOT / "tests/expected-skips.txt").read_text().splitlines()
    lacks_shared = not has_shared and re.search(r"needs \S*/shared/", reason) is not None
    return lacks_shared or any(line in reason for line in lines if not line.startswith("#"))


def main() -> None:
    skips = [skip for report in sys.argv[1:] for skip in skips_in(Path(report))]
    if unexpected := [f"{name}: {reason}" for name, reason in skips if not is_expected(reason, SHARED.exists())]:
        sys.exit("Skipped for a reason that is not in tests/expected-skips.txt:\n" + "\n".join(unexpected))


if __name__ == "__main__":
    main()
