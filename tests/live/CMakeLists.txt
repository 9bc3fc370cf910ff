l1face_test(live SOURCES live_test.cpp lookout_test.cpp LIBRARIES l1face::api opencv::imgproc opencv::core)
