"""Builds with the newest compiler and libraries that conda-forge has, and with the oldest CMake that we accept."""

import os
import re
import shutil
import sys

import pytest
from support.shell import ROOT, Shell

pytestmark = pytest.mark.systems

PACKAGES = (
    "benchmark cmake cli11 epoxy exempi ffmpeg fmt fontconfig freetype glfw gmock gtest gxx imgui libcurl libheif "
    "libjpeg-turbo libmicrohttpd libopencv libpng libraqm libsqlite libtiff libutf8proc libwebp-base libzip ninja "
    "lcms2 nlohmann_json openssl pkg-config tomlplusplus xsimd "
    "expat glib libgl-devel libvulkan-headers sdl2 zlib"  # These are named by the others' build files.
)


def test_conda_forge(test_models, sample_media, tmp_path):
    if not shutil.which("micromamba"):
        pytest.skip("needs micromamba: see https://mamba.readthedocs.io")
    shell = Shell(tmp_path, dict(os.environ))
    shell(f"micromamba create --yes --prefix $PWD/env --override-channels --channel conda-forge {PACKAGES}")
    shell("mkdir borrowed && ln -s /usr/include/protozero borrowed")  # Only headers, which conda-forge lacks.
    inside = "micromamba run --prefix $PWD/env"
    options = "-DCMAKE_PREFIX_PATH=$PWD/env -DPROTOZERO_INCLUDE_DIR=$PWD/borrowed -DL1FACE_BUILD_TESTS=ON"
    shell(f"{inside} cmake -S {ROOT} -B build -G Ninja {options} && {inside} cmake --build build --parallel $JOBS")
    shell(f"{inside} ctest --test-dir build --parallel $JOBS --output-on-failure")
    assert (tmp_path / "build/bin/render_test").exists(), "the window was left out"
    # conda-forge has no libmosquitto.
    shell(f"L1FACE_BIN=build/bin/l1face {sys.executable} -m pytest --numprocesses $JOBS {ROOT}/tests/cli -k 'not mqtt'")


def test_the_oldest_cmake_builds_the_program(tmp_path):
    oldest = re.match(r"cmake_minimum_required\(VERSION ([\d.]+)", (ROOT / "CMakeLists.txt").read_text())[1]
    shell = Shell(tmp_path, dict(os.environ))
    shell(f"{sys.executable} -m venv env && env/bin/pip install 'cmake=={oldest}.*'")
    assert f"version {oldest}" in shell("env/bin/cmake --version")
    shell(f"env/bin/cmake -S {ROOT} -B build -G Ninja -DL1FACE_BUILD_TESTS=ON -DL1FACE_CUDA=OFF")
    shell("env/bin/cmake --build build --parallel $JOBS --target l1face && build/bin/l1face --version")
