"""A small archive, and a server for it."""

import shutil
import subprocess

import pytest
from browsing import chromium
from conftest import Program
from server import Server


@pytest.fixture(scope="session")
def model_options(test_models):
    return "--models", test_models


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def pictures(sample_media, tmp_path_factory):
    """Three photos each of Salley and Shimkus, and two seconds of Obama with sound, which no browser plays."""
    folder = tmp_path_factory.mktemp("pictures")
    for person in ("Salley", "Shimkus"):
        shutil.copytree(sample_media / f"people/John {person}", folder / person)
    inputs = ["-loop", "1", "-r", "10", "-i", sample_media / "photos/obama-speaking.jpg", "-f", "lavfi", "-i", "sine"]
    encoding = ["-t", "2", "-vf", "crop=626:626:0:120,scale=192:192", "-c:v", "mpeg4", "-q:v", "2"]
    date = ["-metadata", "creation_time=2009-01-20T12:00:00Z"]
    subprocess.run(["ffmpeg", "-v", "error", *inputs, *encoding, *date, folder / "speech.mkv"], check=True)
    return folder


@pytest.fixture(scope="session")
def pictures_index(binary, model_options, pictures, tmp_path_factory):
    home = tmp_path_factory.mktemp("indexed")
    Program(binary, home, model_options)("scan", pictures, "--index", home / "index.l1x")
    return home / "index.l1x"


@pytest.fixture
def index(pictures_index, tmp_path):
    return shutil.copy(pictures_index, tmp_path)


@pytest.fixture
def served(l1face_sface, index):
    with Server(l1face_sface, "--index", index) as server:
        server.settle()
        yield server
