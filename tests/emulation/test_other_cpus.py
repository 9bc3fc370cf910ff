"""Runs the kernels' and the matcher's tests, and the pipeline, under QEMU, on CPUs that this machine is not."""

import os
import platform
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ["simd_test", "match_test"]

pytestmark = [
    pytest.mark.integration,
    pytest.mark.skipif(platform.machine() != "x86_64", reason="emulation is set up for x86-64 hosts"),
    pytest.mark.xdist_group("emulation"),  # They share a build folder.
]


def need(*tools):
    for tool in tools:
        if not (shutil.which(tool) or Path(tool).is_dir()):
            pytest.skip(f"needs {tool}: ./run installs it")


def run(*command):
    environment = {key: value for key, value in os.environ.items() if key != "L1FACE_ISA"}
    result = subprocess.run(command, env=environment, capture_output=True, text=True, errors="replace", timeout=900)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def check(emulator, folder, program, has, lacks):
    """Runs a test program, and checks that the emulated CPU was offered the kernels that it should be."""
    # Large galleries would take most of the time, and simd_test covers their kernels.
    output = run(*emulator, folder / program, "--gtest_filter=-AxisCodes.*:*FastMode*")
    if program == "simd_test":
        for outcome, kernels in (("[       OK ]", has), ("[  SKIPPED ]", lacks)):
            for name in kernels:
                assert f"{outcome} Isa/Kernels.AgreeWithTheScalarOnes/{name} " in output


@pytest.fixture(scope="module")
def arm_programs(binary):
    need("qemu-aarch64", "aarch64-linux-gnu-g++", "/usr/src/googletest")
    build = binary.parents[1] / "aarch64"
    options = ["-DL1FACE_MATCH_ONLY=ON", "-DL1FACE_BUILD_TESTS=ON"]
    options += [f"-DL1FACE_WERROR={os.environ.get('L1FACE_WERROR', 'OFF')}"]
    run("cmake", "-S", ROOT, "-B", build, "-G", "Ninja", "--toolchain", ROOT / "cmake/aarch64.cmake", *options)
    run("cmake", "--build", build, "--parallel", os.environ.get("JOBS", "2"), "--target", *PROGRAMS, "scan_raw")
    return build / "bin"


@pytest.mark.parametrize("program", PROGRAMS)
@pytest.mark.parametrize(("cpu", "has", "lacks"), [("cortex-a76", ["neon"], []), ("cortex-a53", ["armv8"], ["neon"])])
def test_arm(arm_programs, program, cpu, has, lacks):
    check(["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "-cpu", cpu], arm_programs, program, has, lacks)


@pytest.mark.systems
def test_the_matcher_and_the_tracker_build_for_windows(binary):
    need("x86_64-w64-mingw32-g++-posix")
    build = binary.parents[1] / "windows"
    options = ["--toolchain", ROOT / "cmake/mingw.cmake", "-DL1FACE_MATCH_ONLY=ON", "-DCMAKE_BUILD_TYPE=Debug"]
    run("cmake", "-S", ROOT, "-B", build, "-G", "Ninja", *options)
    run("cmake", "--build", build, "--parallel", os.environ.get("JOBS", "2"))
    assert any(build.rglob("*.dll"))


def test_the_pipeline_gives_the_same_bits_on_arm(arm_programs, binary, test_models, sample_media, tmp_path):
    def raw(file, *options):
        fit = "scale=384:216:force_original_aspect_ratio=decrease,pad=384:216,format=yuv420p"
        run("ffmpeg", "-nostdin", "-y", "-i", file, *options, "-vf", fit, "-f", "rawvideo", tmp_path / "part")
        return (tmp_path / "part").read_bytes()

    names = ["Barack Obama", "John Salley"]
    frames = [raw(sample_media / "people" / name / "1.jpg") for name in names]
    (tmp_path / "frames").write_bytes(b"".join([*frames, raw(sample_media / "meeting.mp4", "-frames:v", "4")]))
    arguments = [test_models, tmp_path / "frames", "384", "216", *names]
    if " fma " not in Path("/proc/cpuinfo").read_text():
        pytest.skip("this CPU lacks FMA, and so rounds otherwise")
    native = run(binary.parent / "scan_raw", *arguments)
    assert [sorted(re.findall("([^;]+)=", line)) for line in native.splitlines()] == [["?", *names]] * 4
    emulator = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "-cpu", "cortex-a76"]
    assert run(*emulator, arm_programs / "scan_raw", *arguments) == native


def test_neon_code_stays_in_its_own_object(arm_programs):
    objects = (arm_programs.parent / "simd").rglob("*.o")
    run(ROOT / "tests/simd/check_isolation.sh", "aarch64-linux-gnu-nm", *objects)


@pytest.mark.parametrize("program", PROGRAMS)
@pytest.mark.parametrize(
    ("cpu", "has", "lacks"),
    [("Nehalem", ["sse41"], ["avx2", "avxvnni", "avx512"]), ("Haswell", ["sse41", "avx2"], ["avxvnni", "avx512"])],
)
def test_older_x86(binary, program, cpu, has, lacks):
    need("qemu-x86_64")
    if not (binary.parent / program).exists():
        pytest.skip(f"needs {binary.parent / program}: ./run test builds it")
    check(["qemu-x86_64", "-cpu", cpu], binary.parent, program, has, lacks)
