l1face_library(api
  SOURCES
    about.cpp archive.cpp collection.cpp gallery.cpp gallery_file.cpp history.cpp models.cpp recognizer.cpp scan.cpp
    watch.cpp
  PUBLIC l1face::collection l1face::reports
  PRIVATE l1face::reference l1face::simd fmt::fmt)

# What users link. It is shared, so that their builds need nothing of the libraries inside it.
set(parts api reports live collection archive people identity media vision gallery storage)
list(TRANSFORM parts PREPEND l1face:: OUTPUT_VARIABLE targets)
l1face_shared_library(l1face FILE l1face++ FROM ${targets} EXPORTS exports.map)
target_link_libraries(l1face_l1face PUBLIC l1face::match l1face::tracking)
foreach(part ${parts})
  target_include_directories(l1face_l1face INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/engine/${part}/include>)
endforeach()
# Its options are plain structs, so a program is built again for each minor version. The C library's are not.
set_target_properties(l1face_l1face PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
