# Cross-compiles the matcher and the tracker for Windows, with Debian's g++-mingw-w64-x86-64-posix:
#   cmake -B build-windows --toolchain cmake/mingw.cmake -DL1FACE_MATCH_ONLY=ON
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
# GCC keeps Windows' stack aligned to only 16 bytes, and yet spills wider vectors as if it were more.
set(CMAKE_CXX_FLAGS_INIT -Wa,-muse-unaligned-vector-move)
# xsimd is only headers, but Linux's own lie beside them.
file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/xsimd-only)
file(CREATE_LINK /usr/include/xsimd ${CMAKE_BINARY_DIR}/xsimd-only/xsimd SYMBOLIC)
set(XSIMD_INCLUDE_DIR ${CMAKE_BINARY_DIR}/xsimd-only CACHE PATH "The folder that holds xsimd/")
