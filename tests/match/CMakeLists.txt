l1face_test(match SOURCES index_test.cpp LIBRARIES l1face::match l1face::test_allocations Threads::Threads)
