l1face_test(pipeline SOURCES masks_test.cpp pipeline_test.cpp
  LIBRARIES l1face::identity l1face::media opencv::imgproc opencv::core)
