l1face_test(live SOURCES live_test.cpp LIBRARIES l1face::live)
