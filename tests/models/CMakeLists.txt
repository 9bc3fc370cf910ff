l1face_test(models SOURCES locate_test.cpp pack_file_test.cpp LIBRARIES l1face::http l1face::models Threads::Threads)
