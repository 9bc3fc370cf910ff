l1face_test(tracking SOURCES tracker_test.cpp LIBRARIES l1face::tracking)
