l1face_test(appearances SOURCES appearances_test.cpp LIBRARIES l1face::jobs)
l1face_test(live SOURCES live_test.cpp LIBRARIES l1face::jobs)
