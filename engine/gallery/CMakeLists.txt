l1face_library(gallery
  SOURCES gallery_file.cpp name_list.cpp person_name.cpp sqlite.cpp watched_gallery.cpp
  PUBLIC l1face::core l1face::match
  PRIVATE SQLite::SQLite3 PkgConfig::Utf8proc fmt::fmt)
