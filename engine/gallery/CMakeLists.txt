l1face_library(gallery
  HEADERS l1face/person.h
  SOURCES folded_text.cpp gallery_changes.cpp gallery_database.cpp gallery_schema.cpp name_list.cpp people_table.cpp
    person_name.cpp store_links.cpp watched_gallery.cpp
  PUBLIC l1face::system l1face::match l1face::storage
  PRIVATE l1face::models PkgConfig::Utf8proc fmt::fmt)
