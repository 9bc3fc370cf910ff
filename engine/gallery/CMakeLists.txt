l1face_library(gallery
  SOURCES gallery.cpp person_name.cpp sqlite.cpp
  PUBLIC l1face::core $<TARGET_NAME_IF_EXISTS:l1face::match>
  PRIVATE SQLite::SQLite3 PkgConfig::Utf8proc fmt::fmt)
target_include_directories(l1face_gallery PUBLIC ../match/include)
