"""Holds the code to the table of libraries in docs/architecture.md."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
INCLUDE = ROOT / "engine/include"
ROW = re.compile(r"^\| `([\w/]+)` \|[^|]*\|([^|]*)\|", re.M)


def includes_of(source):
    return re.findall(r'#include [<"](.+)[>"]', source.read_text())


def cmake_of(folder):
    return (ROOT / folder / "CMakeLists.txt").read_text()


def test_each_library_includes_only_what_it_is_drawn_on():
    table = dict(ROW.findall((ROOT / "docs/architecture.md").read_text().partition("## Rules")[0]))
    assert set(table) >= {
        f"{part}/{it.name}" for part in ("engine", "render") for it in (ROOT / part).iterdir() if it.is_dir()
    } - {"engine/include"}
    folder_of = {Path(folder).name: folder for folder in table}
    reach = {}
    for folder, uses in table.items():  # A row may name only those above it, so there is no cycle.
        reach[folder] = {folder}.union(*(reach[folder_of[name]] for name in re.findall(r"`(\w+)`", uses)))

    public = {name: it for it in table for name in re.findall(r"\bl1face\S*\.h\b", cmake_of(it))}
    assert set(public) == {str(header.relative_to(INCLUDE)) for header in INCLUDE.rglob("*.h")}
    for folder in table:
        own = [file for file in (ROOT / folder).rglob("*") if file.suffix in (".h", ".cpp", ".cu")]
        for source in own + [INCLUDE / name for name, owner in public.items() if owner == folder]:
            for header in includes_of(source):
                owner = public.get(header) or next((it for it in table if header.startswith(it + "/")), folder)
                assert owner in reach[folder], f"{source} includes {header}"
        links = re.findall(r"l1face::(\w+)", cmake_of(folder))
        assert {folder_of[name] for name in links if name in folder_of} <= reach[folder], folder


def test_the_program_reaches_the_engine_through_public_headers_alone():
    public = {str(header.relative_to(INCLUDE)): header for header in INCLUDE.glob("l1face/*.h")}
    program = [ROOT / "samples/cli", ROOT / "samples/mqtt", ROOT / "samples/server", ROOT / "samples/server/compreface"]
    waiting = [file for folder in program for file in folder.glob("*.cpp") if not file.name.startswith("bench")]
    reached = set(waiting)
    while waiting:
        source = waiting.pop()
        for header in includes_of(source):
            file = public.get(header) or next(
                (it for it in (ROOT / header, source.parent / header) if it.is_file()), None
            )
            if file and file not in reached:
                assert header in public or file.parent in program or header.startswith("render/window/"), (
                    f"{source} includes {header}"
                )
                reached.add(file)
                waiting.append(file)
    assert {public["l1face/archive.h"], public["l1face/watch.h"], public["l1face/gallery.h"]} <= reached


def test_the_librarys_messages_name_no_flag_and_the_programs_hints_fit_them():
    sources = [it for part in ("engine", "models") for it in (ROOT / part).rglob("*") if it.suffix in (".h", ".cpp")]
    code = re.sub(r'"\s*\n\s*"', "", "".join(it.read_text() for it in sources))
    texts = "\n".join(re.findall(r'"(?:[^"\\\n]|\\.)*"', code))
    assert re.findall(r".*(?:`l1face |\s--[a-z]).*", re.sub(r"`(?!l1face).*?`", "", texts)) == []
    hinted = re.findall(r'^    \{"(.*?)", ', (ROOT / "samples/cli/hints.cpp").read_text(), re.M)
    assert hinted and [words for words in hinted if words not in texts] == []
