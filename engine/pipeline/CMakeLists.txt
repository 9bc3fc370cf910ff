l1face_library(pipeline SOURCES pipeline.cpp PUBLIC l1face::vision l1face::gallery PRIVATE l1face::tracking)
