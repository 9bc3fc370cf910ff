"""What the last release's manual shows still exists, unless the changelog gives the step that replaces it.

released.txt lists those names. It changes only at a release, and whatever it does not list may change freely.
"""

import functools
import re
from pathlib import Path

import pytest
from support.symbols import exported, functions_in

HERE = Path(__file__).parent


def command_lines(l1face, *words):
    """A line for the verb, for each of its options and each of their choices, and so on for the verbs below it."""
    text = l1face(*words, "--help").stdout
    own, _, shared = text.partition("Options of every verb:")
    command = " ".join(["l1face", *words])
    yield command
    for prefix, part in ((command, own), ("l1face VERB", shared)):
        for option, choices in re.findall(r"^  (?:-h,)?(--[\w-]+)(?: ([a-z]\w*\|\S+))?", part, re.M):
            yield from (f"{prefix} {option} {choice}".strip() for choice in choices.split("|"))
    for verb in re.findall(r"^  ([a-z][a-z-]*) ", text.partition("\nVerbs:\n")[2].partition("\n\n")[0], re.M):
        yield from command_lines(l1face, *words, verb)


def broken_without_notice(interface, exists):
    lines = [line.split(": ") for line in (HERE / "released.txt").read_text().splitlines()]
    released = [name for kind, name in lines if kind == interface]
    assert released
    upgrade_steps = "".join(
        re.findall(r"### Upgrading\n(.*?)(?=\n#|\Z)", (HERE / "../../CHANGELOG.md").read_text(), re.S)
    )
    return [name for name in released if not exists(name) and f"`{name}`" not in upgrade_steps]


def test_the_programs_verbs_and_flags(l1face):
    assert broken_without_notice("program", set(command_lines(l1face)).__contains__) == []


def test_the_c_functions(binary):
    symbols = exported(binary.parents[1] / "lib/libl1face.so.0")
    assert broken_without_notice("c", lambda name: f"{name}@@L1FACE_0" in symbols) == []


def test_the_cpp_functions(binary):
    build = binary.parents[1]
    static = functions_in(build / "engine/match/libl1face_match.a", build / "tracking/libl1face_tracking.a")
    names = {symbol.partition("(")[0] for symbol in exported(build / "lib/libl1face++.so") | static}
    assert broken_without_notice("c++", names.__contains__) == []


def test_the_python_names():
    package = pytest.importorskip("l1face", reason="./run test builds it")
    pytest.importorskip("l1face.distributed")

    def exists(name):
        return (
            functools.reduce(lambda owner, part: getattr(owner, part, None), name.split(".")[1:], package) is not None
        )

    assert broken_without_notice("python", exists) == []
