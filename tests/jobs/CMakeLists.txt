l1face_test(jobs SOURCES catalogue_test.cpp live_test.cpp results_test.cpp LIBRARIES l1face::jobs)
