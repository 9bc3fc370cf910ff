"""What a C or C++ developer gets, and the Debian package."""

import re
import shutil
from pathlib import Path

import pytest
from support.shell import ROOT, copy_source, hide_system_libraries
from support.symbols import libraries_of
from support.virtual_display import virtual_display

pytestmark = [pytest.mark.integration, pytest.mark.xdist_group("installed")]


def test_the_program_scans(developer):
    developer("l1face enroll people")
    assert "Ada Lovelace" in developer("l1face scan party.mp4")


def test_the_c_sample_builds_both_ways(developer):
    shutil.copytree(ROOT / "samples/c", developer.folder / "sample")
    developer("cc -std=c99 -pedantic -Wall -Werror sample/*.c $(pkg-config --cflags --libs l1face-match) -o by_hand")
    developer("cmake -S sample -B build && cmake --build build")
    for program in ("./by_hand", "build/match_vectors"):
        assert developer(program).startswith("person 4242: cosine 0.7")


def test_the_cpp_sample_greets_whom_it_sees(developer):
    shutil.copytree(ROOT / "samples/cpp", developer.folder / "sample")
    developer("l1face enroll people && cmake -S sample -B build && cmake --build build")
    with virtual_display(800, 600) as display:
        developer.env |= display.env
        assert re.findall("Hello, .*", developer("build/camera_loop party.mp4")) == ["Hello, Ada Lovelace"]


RAW_FRAMES = "ffmpeg -v error -i party.mp4 -pix_fmt bgra -f rawvideo - | build/raw_frames 640 360 2"


def test_the_sample_for_frames_names_people_with_at_most_a_dozen_libraries(developer):
    shutil.copytree(ROOT / "samples/frames", developer.folder / "sample")
    developer("l1face enroll people && cmake -S sample -B build && cmake --build build")
    assert re.fullmatch(r"Ada Lovelace at [\d.]+ s\n", developer(RAW_FRAMES))
    libraries = libraries_of(developer.folder / "build/raw_frames")
    assert "libsqlite3.so.0" in libraries and len(libraries) <= 12


def test_each_header_compiles_alone_and_names_no_other_library(developer, prefix):
    headers = sorted((prefix / "include").rglob("*.h"))
    assert {"l1face.h", "index.h", "recognizer.h"} < {header.name for header in headers}
    for header in headers:
        compiler = "c++ -std=c++20 -x c++" if header.parent.name == "l1face" else "cc -std=c99 -x c"
        opencv = "-isystem /usr/include/opencv4" if header.name == "opencv.h" else ""
        flags = f"-fsyntax-only -Wall -Wextra -pedantic -Werror -I{prefix}/include {opencv}"
        developer(f"echo '#include \"{header}\"' | {compiler} {flags} -")
        text = header.read_text()
        assert "Threads:" in text.partition("\n#")[0], header
        assert opencv or not re.search(r"cv::|\bAV(?!IF\b)[A-Z]|sqlite|\bGL[a-zA-Z]|cuda", text), header


def test_the_matching_library_is_small_and_needs_only_the_runtimes(developer, prefix):
    library = next(prefix.rglob("libl1face-match.so"))
    archives = [next(prefix.rglob(f"libl1face_{name}.a")) for name in ("match", "simd", "core")]
    assert library.stat().st_size < 1e6
    for archive in archives:
        developer(f"strip --strip-unneeded {archive} -o {archive.name}")
    assert sum((developer.folder / archive.name).stat().st_size for archive in archives) < 1e6
    needed = set(re.findall(r"NEEDED +([\w+]+)", developer(f"objdump -p {library}")))
    assert "libc" in needed
    assert needed <= {"libc", "libm", "libstdc++", "libgcc_s", "ld"}


@pytest.mark.systems
def test_fetch_content_gives_the_whole_library(user):
    copy_source(user.folder)
    (user.folder / "main.cpp").write_text(re.search(r"```cpp\n(.*?)```", (ROOT / "docs/cpp.md").read_text(), re.S)[1])
    (user.folder / "CMakeLists.txt").write_text(
        """cmake_minimum_required(VERSION 3.22)
        project(names CXX)
        include(FetchContent)
        FetchContent_Declare(l1face SOURCE_DIR ${CMAKE_SOURCE_DIR}/l1face)
        FetchContent_MakeAvailable(l1face)
        add_executable(names main.cpp)
        target_link_libraries(names PRIVATE l1face::l1face)"""
    )
    user("cmake -B build -G Ninja -DCMAKE_BUILD_TYPE=None && cmake --build build")
    assert "Ada at x" in user("build/names")


@pytest.mark.systems
def test_the_library_for_frames_builds_within_a_project_that_lacks_the_rest(user, binary):
    copy_source(sample := Path(shutil.copytree(ROOT / "samples/frames", user.folder / "sample")))
    user("sed -i 's/^find_package.*/add_subdirectory(l1face)/' sample/CMakeLists.txt")
    said = user(f"cmake -S {sample} -B build -G Ninja -DCMAKE_DISABLE_FIND_PACKAGE_CURL=ON")
    assert "l1face::frames is there" in said
    assert "Ada Lovelace at" in user(f"cmake --build build && {binary} enroll people && {RAW_FRAMES}")


def test_missing_packages_are_named_in_one_line(user):
    hide_system_libraries(user)
    (line,) = re.findall("sudo apt-get install (.*)", user(f"cmake -S {ROOT} -B build", status=1))
    assert {"libavcodec-dev", "libopencv-dnn-dev", "libsqlite3-dev"} < set(line.split())
    assert set(line.split()) < set((ROOT / "cmake/debian-packages.txt").read_text().split())


def test_the_debian_package_is_whole(user, prefix):
    (package,) = prefix.parent.glob("l1face_*.deb")
    depends = user(f"dpkg-deb --field {package} Depends")
    assert all(name in depends for name in ("libavcodec", "libsqlite3-0", "libopencv-dnn", "fonts-dejavu-core"))
    assert "-dev" not in depends
    assert "Inst l1face" in user(f"apt-get install --simulate --reinstall {package}")
    user(f"dpkg-deb --extract {package} root && root/usr/bin/l1face scan party.jpg")
    files = {file.name for file in (user.folder / "root").rglob("*")}
    assert {"libl1face.so.0", "l1face.h", "l1face.pc", "l1faceConfig.cmake", "l1face.1", "l1face.fish"} < files


def test_the_debian_package_brings_a_service(user, prefix):
    (package,) = prefix.parent.glob("l1face_*.deb")
    user(f"dpkg-deb --raw-extract {package} root && sh -n root/DEBIAN/postinst && sh -n root/DEBIAN/prerm")
    unit = user.folder / "root/usr/lib/systemd/system/l1face.service"
    unit.write_text(unit.read_text().replace("ExecStart=", f"ExecStart={user.folder}/root/usr/bin/"))
    assert user(f"systemd-analyze verify --man=no {unit} 2>&1") == ""
    # The example, with all its settings switched on, fails only for want of a gallery.
    user(r"sed -E 's/^# (\S+ = |\[)/\1/' root/usr/share/l1face/l1face.toml > all.toml && echo junk > junk.db")
    assert "junk.db" in user("! root/usr/bin/l1face serve --config all.toml --gallery junk.db 2>&1")


def test_the_manual_page_has_every_verb(user, prefix):
    page = user(f"groff -ww -man -Tascii -P-cbou {prefix}/share/man/man1/l1face.1")
    assert "warning" not in page.replace("warnings", "")
    assert all(words in page for words in ("l1face people forget", "--false-alarm X", "--gallery FILE"))


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("l1face c", "calibrate compare"),
        ("l1face people re", "reject remove-template rename"),
        ("l1face scan a.mp4 --f", "--false-alarm --fps --from"),
        ("l1face scan --preset f", "fast full"),
    ],
)
def test_shells_complete(developer, prefix, line, offered):
    words = line.split()
    bash = f"""source {prefix}/share/bash-completion/completions/l1face
        COMP_WORDS=({line}) COMP_CWORD={len(words) - 1}
        _l1face l1face {words[-1]} {words[-2]}; echo "${{COMPREPLY[@]}}" """
    assert sorted(developer(bash).split()) == offered.split()
    script = Path(prefix, "share/fish/vendor_completions.d/l1face.fish")
    fish = developer(f"""fish --no-config -c 'source {script}; complete -C "{line}"' | cut -f1""")
    assert sorted(fish.split()) == offered.split()
