l1face_test(core SOURCES core_test.cpp)
