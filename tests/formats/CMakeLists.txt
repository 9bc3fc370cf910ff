l1face_test(formats SOURCES formats_test.cpp LIBRARIES l1face::archive l1face::live)
target_compile_definitions(formats_test PRIVATE L1FACE_FORMATS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
