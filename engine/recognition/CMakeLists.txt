l1face_library(recognition
  HEADERS l1face/gallery.h l1face/gallery_file.h l1face/models.h l1face/opencv.h l1face/recognizer.h
  SOURCES gallery.cpp gallery_file.cpp models.cpp recognizer.cpp time_check.cpp
  PUBLIC l1face::enrolment
  PRIVATE fmt::fmt)

# Either this or engine/api completes it.
l1face_library(standalone SOURCES standalone.cpp PUBLIC l1face::recognition)

l1face_cpp_library(frames FILE l1face-frames++ FROM standalone)
