if(CMAKE_CROSSCOMPILING AND NOT TARGET GTest::gmock)
  set(L1FACE_GOOGLETEST_SOURCE /usr/src/googletest CACHE PATH "GoogleTest's sources, for a cross build")
  function(add_googletest)
    set(CMAKE_CXX_FLAGS_RELEASE -O0)  # Builds in a third of the time.
    add_subdirectory(${L1FACE_GOOGLETEST_SOURCE} googletest EXCLUDE_FROM_ALL)
  endfunction()
  add_googletest()
elseif(NOT TARGET GTest::gmock)
  find_package(GTest REQUIRED)
endif()

l1face_library(test_support SOURCES support/support.cpp PUBLIC l1face::core GTest::gmock GTest::gtest)
target_compile_definitions(l1face_test_support PRIVATE
  L1FACE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

l1face_library(test_allocations SOURCES support/allocations.cpp)

# l1face_test(name SOURCES ... LIBRARIES ...) builds bin/name_test and registers its cases with CTest.
include(GoogleTest)
function(l1face_test name)
  cmake_parse_arguments(arg "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name}_test ${arg_SOURCES})
  l1face_configure(${name}_test)
  target_compile_options(${name}_test PRIVATE -O1)  # Assertions are slow to optimise and gain nothing from it.
  target_link_libraries(${name}_test PRIVATE ${arg_LIBRARIES} l1face::test_support GTest::gtest_main)
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
endfunction()

set(folders core simd match emulation)
if(L1FACE_WITH_ENGINE)
  l1face_need_opencv(imgproc objdetect)
  l1face_report_missing(FATAL_ERROR "The tests need more system packages.")
  list(APPEND folders nn models gallery vision tracking pipeline identity media archive collection live reports api formats fuzz bench)
endif()
if(L1FACE_WITH_WINDOW)
  list(APPEND folders render)
endif()
foreach(folder ${folders})
  add_subdirectory(${folder})
endforeach()

# The Python tests compile these themselves, to preload them. They are here for clang-tidy.
if(L1FACE_WITH_ENGINE)
  add_library(preloaded OBJECT EXCLUDE_FROM_ALL cli/fake_camera.cpp trust/faults.cpp)
endif()
