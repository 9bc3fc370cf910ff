l1face_test(match SOURCES axis_codes_test.cpp index_test.cpp LIBRARIES l1face::match l1face::test_allocations Threads::Threads)
