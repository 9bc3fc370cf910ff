#!/usr/bin/env bash
# pack_gpu_check.sh RENDER_TEST FOLDER: fills a folder that tests the renderers on a machine with only NVIDIA's driver.
set -euo pipefail
readonly tests=$1 folder=$2

mkdir -p "$folder/lib"
strip -o "$folder/render_test" "$tests"
cp "$(dirname "$0")/gpu_check.sh" "$folder/run"
echo '{"file_format_version": "1.0.0", "ICD": {"library_path": "libEGL_nvidia.so.0"}}' >"$folder/nvidia.json"

# These two are opened at run time, and lead to the driver. A container is given the driver without them.
loaders=("$(c++ -print-file-name=libEGL.so.1)" "$(c++ -print-file-name=libOpenGL.so.0)")
# The driver needs the machine's own C and C++ runtimes.
mapfile -t linked < <(ldd "$tests" "${loaders[@]}" |
  awk '$2 == "=>" && $1 !~ /^lib(c|m|dl|rt|pthread|stdc\+\+|gcc_s)\./ { print $3 }' | sort -u)
cp --dereference "${loaders[@]}" "${linked[@]}" "$folder/lib"
