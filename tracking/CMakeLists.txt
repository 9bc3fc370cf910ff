l1face_library(tracking
  HEADERS l1face/tracker.h
  SOURCES assignment.cpp association.cpp evidence.cpp motion.cpp tracker.cpp
  PUBLIC l1face::core)
