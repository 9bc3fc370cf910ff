l1face_test(live SOURCES live_test.cpp LIBRARIES l1face::jobs)
l1face_test(results SOURCES results_test.cpp LIBRARIES l1face::jobs)
