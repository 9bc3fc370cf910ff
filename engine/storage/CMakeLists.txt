l1face_library(storage
  SOURCES npy.cpp npy_reader.cpp spool.cpp sqlite.cpp
  PUBLIC l1face::core
  PRIVATE SQLite3::SQLite3 fmt::fmt)
