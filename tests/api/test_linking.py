"""The program is linked statically, so it cannot show what the shared libraries lack."""

import re
import subprocess
from pathlib import Path

import pytest
from support.symbols import exported, functions_in

ROOT = Path(__file__).resolve().parents[2]
INCLUDE = ROOT / "engine/include"
LINKED_TOO = {"libl1face_core.a", "libl1face_match.a", "libl1face_tracking.a"}


def declared_in_public(functions):
    """Those whose name and parameters the compiler knows from the public headers alone."""
    headers = [it.relative_to(INCLUDE) for it in INCLUDE.glob("l1face/*.h") if it.stem != "opencv"]
    lines = [*(f"#include <{header}>" for header in headers), '#line 1 "probes"']
    for number, function in enumerate(functions):
        name = function.partition("(")[0]
        scope = name.rpartition("::")[0]
        probe = f"using {name};" if scope == "l1face" else f"static_assert(sizeof({scope}));"
        types = "".join(f" using {it};" for it in re.findall(r"l1face::\w+", function[len(name) :]))
        lines.append(f"namespace probe{number} {{ {probe}{types} }}")
    command = ["c++", "-std=c++20", "-fsyntax-only", f"-I{INCLUDE}", "-x", "c++", "-"]
    errors = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True).stderr
    unknown = {int(line) for line in re.findall(r"^probes:(\d+):\d+: error", errors, re.M)}
    return {function for line, function in enumerate(functions, 1) if line not in unknown}


def test_every_public_function_is_in_the_cpp_library(binary):
    build = binary.parents[1]
    archives = [it for it in build.glob("engine/*/libl1face_*.a") if it.name not in LINKED_TOO]
    public = declared_in_public(sorted(functions_in(*archives)))
    assert any("::scan_task(" in it for it in public) and not any("::read_photo(" in it for it in public)
    assert public - exported(build / "lib/libl1face++.so") == set()


@pytest.mark.parametrize(("library", "headers"), [("l1face", "*.h"), ("l1face-match", "l1face_match.h")])
def test_a_c_library_exports_its_headers_functions_and_nothing_else(binary, library, headers):
    text = "".join(header.read_text() for header in INCLUDE.glob(headers))
    declared = set(re.findall(r"^(?!typedef)\w.* (l1face_\w+)\(", text, re.M))
    assert exported(binary.parents[1] / f"lib/lib{library}.so") == {"L1FACE_0", *(f"{it}@@L1FACE_0" for it in declared)}
