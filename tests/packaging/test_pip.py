"""Installing the Python package into a fresh environment."""

import os
import shutil
import sys

import pytest
from support.shell import ROOT, WERROR, Shell, copy_source, hide_system_libraries

pytestmark = pytest.mark.integration


@pytest.fixture
def builder(tmp_path):
    """A shell beside a copy of the source, where $PIP installs into ../env. It builds as ./run does, for ccache."""
    if not shutil.which("ccache"):
        pytest.skip("needs ccache, without which each installation takes minutes: ./run test installs it")
    (folder := tmp_path / "work").mkdir()
    copy_source(folder)
    env = {
        "PIP": f"{sys.executable} -m pip --python {tmp_path}/env/bin/python",
        "TMPDIR": str(folder),
        "CCACHE_BASEDIR": str(folder),
        "CXX": "c++",
        "CMAKE_ARGS": f"{WERROR} -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DL1FACE_CUDA=OFF",
        "SKBUILD_BUILD_DIR": "build",
    }
    env |= {f"GIT_{who}_{part}": "test" for who in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
    shell = Shell(folder, os.environ | env)
    shell(f"{sys.executable} -m venv --without-pip ../env")
    return shell


def test_it_gives_the_module_and_the_command(builder, user):
    """Pip makes a folder of a repository and a wheel of a folder, so this one build takes all three ways."""
    builder("cd l1face && git init -q && git add . && git commit -qm Copy")
    builder("$PIP wheel --no-deps git+file://$PWD/l1face && rm -r l1face/* && $PIP install l1face-*.whl")
    shutil.rmtree(builder.folder)
    shutil.copy(ROOT / "samples/python/scan_video.py", user.folder)
    assert "ada: from 4." in user("../env/bin/python scan_video.py party.mp4 ada.jpg")
    assert "Ada Lovelace" in user("../env/bin/l1face enroll people >/dev/null && ../env/bin/l1face scan party.mp4")
    installed = {file.name for file in user.folder.parent.glob("env/lib/*/site-packages/l1face/*")}
    assert {"py.typed", "_core.pyi"} < installed
    without_ray = "../env/bin/python -c 'import l1face; l1face.distributed.scan(\"party.mp4\")'"
    assert "pip install 'l1face[ray]'" in user(without_ray, status=1)


def test_a_missing_system_package_is_named(builder):
    hide_system_libraries(builder)
    assert "sudo apt-get install libfmt-dev" in builder("cd l1face && $PIP install .", status=1)
