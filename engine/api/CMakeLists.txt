l1face_library(api
  HEADERS l1face/about.h l1face/archive.h l1face/collection.h l1face/gallery.h l1face/gallery_file.h l1face/history.h
    l1face/models.h l1face/opencv.h l1face/recognizer.h l1face/scan.h l1face/watch.h
  SOURCES
    about.cpp archive.cpp collection.cpp collection_places.cpp collection_visits.cpp gallery.cpp gallery_file.cpp history.cpp models.cpp
    recognizer.cpp scan.cpp time_check.cpp upkeep.cpp watch.cpp
  PUBLIC l1face::reports
  PRIVATE l1face::reference l1face::simd fmt::fmt)

# What users link. It is shared, so that their builds need nothing of the libraries inside it.
set(parts api reports live archive people identity media vision gallery storage system)
list(TRANSFORM parts PREPEND l1face::)
l1face_write_exports(${CMAKE_CURRENT_BINARY_DIR}/exports.map ${parts})
l1face_shared_library(l1face FILE l1face++ FROM ${parts} EXPORTS ${CMAKE_CURRENT_BINARY_DIR}/exports.map)
target_link_libraries(l1face_l1face PUBLIC l1face::match l1face::tracking)
# Its options are plain structs, so a program is built again for each minor version. The C library's are not.
set_target_properties(l1face_l1face PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
