"""Holds what programs are written against. A line may be added to these lists, but never changed or removed."""

import re
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent


def command_lines(l1face, *words):
    """A line for the verb, for each of its options with their choices, and so on for the verbs below it."""
    text = l1face(*words, "--help").stdout
    own, _, shared = text.partition("Options of every verb:")
    command = " ".join(["l1face", *words])
    yield command
    for prefix, part in ((command, own), ("l1face VERB", shared)):
        for option, choices in re.findall(r"^  (?:-h,)?(--[\w-]+)(?: ([a-z]\w*\|\S+))?", part, re.M):
            yield f"{prefix} {option} {choices}".strip()
    for verb in re.findall(r"^  ([a-z][a-z-]*) ", text.partition("\nVerbs:\n")[2].partition("\n\n")[0], re.M):
        yield from command_lines(l1face, *words, verb)


def test_the_programs_verbs_and_flags(l1face):
    assert sorted(set(command_lines(l1face))) == (HERE / "commands.txt").read_text().splitlines()


@pytest.mark.parametrize(("library", "pattern"), [("l1face", ""), ("l1face-match", "l1face_(index|last|status|vers)")])
def test_the_c_libraries_export_their_functions_and_nothing_else(binary, library, pattern):
    file = binary.parents[1] / f"lib/lib{library}.so.0"
    symbols = subprocess.check_output(["nm", "--dynamic", "--defined-only", "--just-symbols", file], text=True).split()
    released = [line for line in (HERE / "c-symbols.txt").read_text().split() if re.match(pattern, line)]
    assert sorted(set(symbols) - {"L1FACE_0"}) == released
