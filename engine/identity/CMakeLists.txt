l1face_library(identity
  HEADERS l1face/frame_result.h l1face/naming.h
  SOURCES
    enrolled.cpp face_set.cpp grouping.cpp likeness.cpp linkage.cpp named_stream.cpp namer.cpp rejections.cpp
    thresholds.cpp track_linker.cpp
  PUBLIC l1face::pipeline l1face::gallery)
