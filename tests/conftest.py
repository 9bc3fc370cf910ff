"""Fixtures that every Python test may use."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]

# A shell ignores Ctrl-C in its background jobs, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
# Nor must they inherit the user's own choice of models.
for variable in ("L1FACE_MODELS", "L1FACE_PACK"):
    os.environ.pop(variable, None)


def existing(path, remedy):
    if not path.exists():
        pytest.skip(f"needs {path}: {remedy}")
    return path


class Program:
    """Runs l1face in a home of its own, with the hub switched off. `options` follow every command."""

    def __init__(self, binary, home, options=()):
        self.binary, self.home, self.options = binary, home, options
        self.env = {key: value for key, value in os.environ.items() if not key.startswith(("XDG_", "HF_"))}
        self.env |= {"HOME": str(home), "HF_HUB_OFFLINE": "1"}

    def command(self, *arguments):
        return [str(word) for word in (self.binary, *arguments, *self.options)]

    def __call__(self, *arguments, status=0, env=None, **keywords):
        """Returns the finished process, having checked its exit status. A value of None in `env` unsets."""
        environment = {key: value for key, value in (self.env | (env or {})).items() if value is not None}
        result = subprocess.run(
            self.command(*arguments),
            env=environment,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            timeout=600,
            **keywords,
        )
        assert result.returncode == status, result.stderr
        return result

    def error(self, *arguments, status=1, **keywords):
        """Expects a failure that is reported in one line, and returns the line."""
        lines = self(*arguments, status=status, **keywords).stderr.splitlines()
        assert len(lines) == 1, lines
        return lines[0]


@pytest.fixture(scope="session")
def binary():
    return existing(Path(os.environ.get("L1FACE_BIN", ROOT / "build/bin/l1face")).resolve(), "./run build")


@pytest.fixture(scope="session")
def test_models():
    folder = ROOT / "build/test-models"
    existing(folder / "sface_floats.json", "./run test fetches it")
    return folder


@pytest.fixture(scope="session")
def sample_media():
    return existing(ROOT / "build/sample-media", "./run test fetches it")


@pytest.fixture(scope="session")
def shared_data():
    return existing(ROOT.parent / "shared/data", "an optional data set")


@pytest.fixture(scope="session")
def fetched(binary, test_models):
    """Has the program download a built-in pack, and returns its folder. Skips the test if the hub does not serve it."""
    cache = test_models.parent / "hub-cache"

    def fetch(pack):
        environment = os.environ | {"XDG_CACHE_HOME": str(cache)}
        result = subprocess.run(
            [binary, "models", "--fetch", "--pack", pack], env=environment, capture_output=True, text=True
        )
        # Bytes that arrive and are not the expected ones are our mistake, and no reason to skip.
        cause = result.stderr.partition("cannot be downloaded (")[2].partition(")")[0]
        if cause and not any(words in result.stderr for words in ("wrong SHA", "more bytes")):
            pytest.skip(f"needs a pack from the hub: {pack}, {cause}")
        assert result.returncode == 0, result.stderr
        return cache / "l1face/models"

    return fetch


@pytest.fixture(scope="session")
def faults(tmp_path_factory):
    """A library to preload, as faults.cpp describes it."""
    library = tmp_path_factory.mktemp("faults") / "faults.so"
    source = ROOT / "tests/trust/faults.cpp"
    subprocess.run(["c++", "-std=c++20", "-shared", "-fPIC", "-o", library, source], check=True)
    return str(library)


@pytest.fixture
def l1face(binary, tmp_path_factory):
    """The program, with no options."""
    return Program(binary, tmp_path_factory.mktemp("home"))


@pytest.fixture
def l1face_sface(binary, tmp_path_factory, test_models):
    """The program, on the default pack's real weights."""
    return Program(binary, tmp_path_factory.mktemp("home"), ("--models", test_models))


@pytest.fixture
def l1face_dlib(binary, tmp_path_factory, test_models):
    return Program(binary, tmp_path_factory.mktemp("home"), ("--pack", "dlib", "--models", test_models))
