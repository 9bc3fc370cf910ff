#!/bin/sh
# Tests the shader and the CUDA kernel on this machine's NVIDIA GPU, without a display. It fails unless both pass.
cd "$(dirname "$0")" || exit
unset DISPLAY
export LD_LIBRARY_PATH="$PWD/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
export __EGL_VENDOR_LIBRARY_FILENAMES="${__EGL_VENDOR_LIBRARY_FILENAMES:-$PWD/nvidia.json}"
L1FACE_REQUIRE_CUDA=1 exec ./render_test --gtest_filter='OnGpu.*:KernelOnHost.*'
