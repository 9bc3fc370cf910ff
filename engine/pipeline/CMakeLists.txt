l1face_library(pipeline
  SOURCES backdrop.cpp cut_detector.cpp face_finder.cpp face_track.cpp hindsight.cpp pipeline.cpp stream.cpp
    surroundings.cpp
  PUBLIC l1face::vision l1face::tracking)
