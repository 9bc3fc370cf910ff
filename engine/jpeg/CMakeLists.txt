l1face_library(jpeg SOURCES encoder.cpp PUBLIC l1face::core PRIVATE JPEG::JPEG)
