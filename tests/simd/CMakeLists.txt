add_library(kernel_cases OBJECT match_cases.cpp network_cases.cpp picture_cases.cpp)
l1face_configure(kernel_cases)
target_link_libraries(kernel_cases PUBLIC l1face::core l1face::simd)
l1face_test(simd SOURCES kernels_test.cpp LIBRARIES kernel_cases l1face::simd)

if(NOT CMAKE_CROSSCOMPILING)
  find_package(benchmark REQUIRED)
  add_executable(simd_bench kernels_bench.cpp)
  l1face_configure(simd_bench)
  target_link_libraries(simd_bench PRIVATE kernel_cases benchmark::benchmark)
endif()

add_test(NAME Isolation.IsaObjectsShareNoCodeAndRunNoneAtLoad
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_isolation.sh ${CMAKE_NM} $<TARGET_OBJECTS:l1face_simd>
  COMMAND_EXPAND_LISTS)
