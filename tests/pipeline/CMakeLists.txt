l1face_test(pipeline SOURCES pipeline_test.cpp LIBRARIES l1face::pipeline l1face::io opencv::imgproc opencv::core)
l1face_test(thresholds SOURCES thresholds_test.cpp LIBRARIES l1face::jobs)
