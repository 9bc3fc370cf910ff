l1face_library(api
  HEADERS l1face/about.h l1face/archive.h l1face/collection.h l1face/history.h l1face/scan.h l1face/watch.h
  SOURCES
    about.cpp archive.cpp collection.cpp collection_places.cpp collection_visits.cpp gallery.cpp history.cpp models.cpp
    scan.cpp upkeep.cpp watch.cpp
  PUBLIC l1face::recognition l1face::reports
  PRIVATE l1face::http l1face::reference l1face::simd fmt::fmt)

l1face_cpp_library(l1face FILE l1face++ FROM api reports live archive people media)
