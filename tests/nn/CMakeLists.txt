l1face_test(nn SOURCES session_test.cpp LIBRARIES l1face::nn l1face::simd l1face::test_allocations)

add_executable(run_network run_network.cpp)
l1face_configure(run_network)
target_link_libraries(run_network PRIVATE l1face::nn l1face::simd)
