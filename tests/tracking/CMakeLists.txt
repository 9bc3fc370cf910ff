l1face_test(tracking SOURCES evidence_test.cpp tracker_test.cpp LIBRARIES l1face::tracking)
