l1face_library(identity
  SOURCES grouping.cpp linkage.cpp named_stream.cpp namer.cpp nearest.cpp thresholds.cpp track_linker.cpp
  PUBLIC l1face::pipeline l1face::gallery)
