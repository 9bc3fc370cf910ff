l1face_library(gallery
  HEADERS l1face/person.h
  SOURCES folded_text.cpp gallery_database.cpp name_list.cpp person_name.cpp watched_gallery.cpp
  PUBLIC l1face::system l1face::match
  PRIVATE l1face::models l1face::storage PkgConfig::Utf8proc fmt::fmt)
