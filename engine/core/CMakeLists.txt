l1face_library(core SOURCES files.cpp geometry.cpp image.cpp)
