l1face_library(simd
  SOURCES cpu.cpp denormals.cpp dispatch.cpp scalar/match.cpp scalar/network.cpp scalar/picture.cpp scalar/table.cpp
  PRIVATE l1face::core)

# isa/NAME.cpp alone is built with these flags. It is optimised in every build type, because a template that is not
# inlined could be merged with another instruction set's copy.
function(l1face_isa name)
  target_sources(l1face_simd PRIVATE isa/${name}.cpp)
  set_source_files_properties(isa/${name}.cpp PROPERTIES
    COMPILE_OPTIONS "${ARGN};-O3;-DNDEBUG;-Wno-maybe-uninitialized;-Wno-uninitialized;-Wno-unknown-warning-option")
endfunction()
target_include_directories(l1face_simd SYSTEM PRIVATE ${XSIMD_INCLUDE_DIR})

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  l1face_isa(sse41 -msse4.1)
  l1face_isa(avx2 -mavx2 -mfma)
  l1face_isa(avxvnni -mavx2 -mfma -mavxvnni)
  l1face_isa(avx512bw -mfma -mavx512f -mavx512cd -mavx512dq -mavx512bw -mavx512vl)
  l1face_isa(avx512 -mfma -mavx512f -mavx512cd -mavx512dq -mavx512bw -mavx512vl -mavx512vnni)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  l1face_isa(armv8 -march=armv8-a)
  l1face_isa(neon -march=armv8.2-a+dotprod)
endif()
