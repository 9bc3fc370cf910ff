"""Holds the code to the table of libraries in docs/architecture.md."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ROW = re.compile(r"^\| `([\w/]+)` \|[^|]*\|([^|]*)\|", re.M)


def test_each_library_includes_only_what_it_is_drawn_on():
    table = dict(ROW.findall((ROOT / "docs/architecture.md").read_text()))
    assert set(table) >= {f"engine/{folder.name}" for folder in (ROOT / "engine").iterdir()}
    folder_of = {Path(folder).name: folder for folder in table}
    reach = {}
    for folder, uses in table.items():  # A row may name only those above it, so there is no cycle.
        reach[folder] = {folder}.union(*(reach[folder_of[name]] for name in re.findall(r"`(\w+)`", uses)))

    public = {str(h.relative_to(ROOT / it / "include")): it for it in table for h in (ROOT / it).glob("include/**/*.h")}
    for folder in table:
        for source in (file for file in (ROOT / folder).rglob("*") if file.suffix in (".h", ".cpp", ".cu")):
            for header in re.findall(r'#include [<"](.+)[>"]', source.read_text()):
                owner = public.get(header) or next((it for it in table if header.startswith(it + "/")), folder)
                assert owner in reach[folder], f"{source} includes {header}"
        links = re.findall(r"l1face::(\w+)", (ROOT / folder / "CMakeLists.txt").read_text())
        assert {folder_of[name] for name in links if name in folder_of} <= reach[folder], folder
