l1face_library(api SOURCES gallery.cpp models.cpp recognizer.cpp scan.cpp PUBLIC l1face::jobs PRIVATE l1face::reference fmt::fmt)

# What users link. It is shared, so that their builds need nothing of the libraries inside it.
l1face_shared_library(l1face FILE l1face++ FROM l1face::api EXPORTS exports.map)
target_link_libraries(l1face_l1face PUBLIC l1face::match l1face::tracking)
foreach(folder gallery pipeline)
  target_include_directories(l1face_l1face INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/engine/${folder}/include>)
endforeach()
# Its options are plain structs, so a program is built again for each minor version. The C library's are not.
set_target_properties(l1face_l1face PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
