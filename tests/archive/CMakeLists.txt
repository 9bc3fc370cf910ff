l1face_test(archive SOURCES segments_test.cpp LIBRARIES l1face::archive)
