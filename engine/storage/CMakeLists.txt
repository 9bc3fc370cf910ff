l1face_library(storage
  HEADERS l1face/npy.h l1face/waiting.h
  SOURCES is_database.cpp leftovers.cpp npy.cpp npy_reader.cpp spool.cpp sqlite.cpp
  PUBLIC l1face::core
  PRIVATE l1face::system SQLite3::SQLite3 fmt::fmt)
