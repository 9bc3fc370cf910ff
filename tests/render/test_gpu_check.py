"""The folder of `./run gpu-check`, with Mesa in the place of NVIDIA's driver."""

import os
import re
import subprocess
from pathlib import Path

import pytest

MESA = Path("/usr/share/glvnd/egl_vendor.d/50_mesa.json")


def test_it_brings_its_libraries_and_does_not_pass_without_cuda(binary, tmp_path):
    tests = binary.with_name("render_test")
    if not tests.exists() or not MESA.exists():
        pytest.skip(f"needs {tests} and {MESA}: ./run test provides them")
    subprocess.run([Path(__file__).with_name("pack_gpu_check.sh"), tests, tmp_path], check=True)
    linked = subprocess.check_output(["ldd", tmp_path / "render_test"], env={"LD_LIBRARY_PATH": tmp_path / "lib"})
    from_outside = {
        name for name, path in re.findall(r"(\w+)\S* => (\S+)", linked.decode()) if str(tmp_path) not in path
    }
    assert from_outside <= {"libc", "libm", "libdl", "libpthread", "librt", "libstdc", "libgcc_s"}

    mesa = os.environ | {"__EGL_VENDOR_LIBRARY_FILENAMES": str(MESA), "LD_DEBUG": "libs"}
    result = subprocess.run([tmp_path / "run"], env=mesa, capture_output=True, text=True)
    assert f"calling init: {tmp_path}/lib/libEGL.so.1" in result.stderr
    assert "[       OK ] OnGpu.TheShaderGivesTrueColours" in result.stdout
    assert "CUDA cannot draw here" in result.stdout and result.returncode == 1
