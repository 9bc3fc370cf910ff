"""The program is linked statically, so it cannot show what the shared libraries lack."""

import ctypes
import re
import subprocess
from pathlib import Path

import pytest
from support.symbols import exported, functions_in, libraries_of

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


@pytest.mark.parametrize("library", ["libl1face-frames++.so", "libl1face-frames.so"])
def test_a_library_for_frames_is_whole_and_loads_at_most_a_dozen(binary, library):
    file = binary.parents[1] / "lib" / library
    assert len([file, *libraries_of(file)]) <= 12
    assert "undefined" not in subprocess.run(["ldd", "-r", file], capture_output=True, text=True, check=True).stdout


def test_the_c_library_for_frames_lacks_only_what_reads_media(binary):
    whole, small = (exported(binary.parents[1] / f"lib/lib{it}.so") for it in ("l1face", "l1face-frames"))
    assert small == {it for it in whole if not re.match("l1face_(photo|archive|watch|gallery_enroll_file)", it)}


def test_it_downloads_nothing_and_leaves_a_store_to_catch_up_on_forgetting(
    binary, l1face_sface, sample_media, test_models, tmp_path, monkeypatch
):
    library = ctypes.CDLL(binary.parents[1] / "lib/libl1face-frames.so")
    library.l1face_last_error.restype = ctypes.c_char_p
    models, gallery, may_download = ctypes.c_void_p(), ctypes.c_void_p(), 1
    for variable in ("XDG_CACHE_HOME", "HF_HUB_CACHE"):
        monkeypatch.setenv(variable, str(tmp_path))
    assert library.l1face_models_load(None, None, may_download, ctypes.byref(models))
    assert re.search(rb"(?s)the l1face program fetches.*https://.*L1FACE_MODELS", library.l1face_last_error())

    file, photo = tmp_path / "people.db", sample_media / "photos/simm.jpg"
    scan = ("scan", photo, "--index", tmp_path / "scans.l1x", "--csv", "-", "--gallery", file)
    l1face_sface("enroll", "--name", "Simm", sample_media / "people/John Simm/1.jpg", "--gallery", file)
    assert ",Simm," in l1face_sface(*scan).stdout
    assert library.l1face_models_load(None, bytes(test_models), 0, ctypes.byref(models)) == 0
    assert library.l1face_gallery_open(bytes(file), models, ctypes.byref(gallery)) == 0
    assert library.l1face_gallery_forget(gallery, b"Simm") == 0
    library.l1face_gallery_destroy(gallery)
    library.l1face_models_destroy(models)
    assert "simm.jpg" not in l1face_sface(*scan).stdout, "a face that had stayed would have a stranger's row"
