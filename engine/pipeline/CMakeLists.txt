l1face_library(pipeline
  SOURCES cut_detector.cpp face_finder.cpp face_track.cpp hindsight.cpp namer.cpp pipeline.cpp stream.cpp thresholds.cpp
  PUBLIC l1face::vision l1face::gallery
  PRIVATE l1face::tracking)
