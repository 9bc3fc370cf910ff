l1face_library(collection
  HEADERS l1face/browsing.h
  SOURCES
    file_list.cpp follower.cpp mirror.cpp overview.cpp
    browse.cpp likeness.cpp review.cpp
    editor.cpp face_moves.cpp journal.cpp
  PUBLIC l1face::archive
  PRIVATE fmt::fmt)
