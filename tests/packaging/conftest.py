"""Installations that are made from a copy of the source, which is then deleted with its build tree."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.shell import ROOT, WERROR, Shell, copy_source


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """What `cmake --install` gives, moved afterwards. What `cpack` gives lies beside it."""
    if not shutil.which("ccache"):
        pytest.skip("needs ccache, without which each installation takes minutes: ./run test installs it")
    folder = tmp_path_factory.mktemp("installation")
    source = copy_source(folder)
    shell = Shell(source, os.environ | {"CCACHE_BASEDIR": str(source), "CMAKE_CXX_COMPILER_LAUNCHER": "ccache"})
    shell(f"cmake -B build -G Ninja {WERROR} && cmake --build build && cmake --install build --strip --prefix ../first")
    shell("cd build && cpack && mv *.deb ../..")
    shutil.rmtree(source)
    return (folder / "first").rename(folder / "prefix")


@pytest.fixture(scope="session")
def media(sample_media, tmp_path_factory):
    """The files that the samples and the docs speak of. John Simm stands in for Ada."""
    folder = tmp_path_factory.mktemp("media")
    small = ["ffmpeg", "-v", "error", "-i", sample_media / "meeting.mp4", "-s", "640x360"]
    subprocess.run([*small, "-r", "2", folder / "party.mp4"], check=True)
    subprocess.run([*small, "-ss", "4", "-frames:v", "1", "-q:v", "2", folder / "party.jpg"], check=True)
    ada = sample_media / "people/John Simm/1.jpg"
    copies = {
        ada: ["ada.jpg", "people/Ada Lovelace/portrait.jpg", "photos/1.jpg", "Pictures/1.jpg"],
        sample_media / "photos/salley.jpg": ["grandma.jpg"],
        folder / "party.mp4": ["talk.mp4", "Videos/party.mp4", "archive/talk.mp4"],
    }
    for original, names in copies.items():
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(original, folder / name)
    return folder


@pytest.fixture
def user(media, test_models, tmp_path):
    """A shell in a home of its own, which holds the media. The test models are its default, and the hub is off."""
    home = Path(shutil.copytree(media, tmp_path / "home"))
    ours = ("XDG_", "HF_", "L1FACE_", "PYTHON", "CCACHE_", "CMAKE_", "RAY_")
    env = {key: value for key, value in os.environ.items() if not key.startswith(ours)}
    env |= {"HOME": str(home), "HF_HUB_OFFLINE": "1", "L1FACE_MODELS": str(test_models)}
    return Shell(home, env)


@pytest.fixture
def developer(user, prefix):
    """The same, with l1face installed."""
    libraries = next(prefix.rglob("libl1face.so")).parent
    user.env |= {
        "PATH": os.pathsep.join([str(prefix / "bin"), str(Path(sys.executable).parent), user.env["PATH"]]),
        "CMAKE_PREFIX_PATH": str(prefix),
        "CMAKE_GENERATOR": "Ninja",
        "PKG_CONFIG_PATH": str(libraries / "pkgconfig"),
        "LD_LIBRARY_PATH": str(libraries),
        "PYTHONPATH": str(ROOT / "build/python"),
    }
    return user
