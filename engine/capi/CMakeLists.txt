l1face_library(capi_match HEADERS l1face_match.h SOURCES errors.cpp index.cpp PRIVATE l1face::match)
target_compile_definitions(l1face_capi_match PRIVATE L1FACE_VERSION="${PROJECT_VERSION}")
l1face_shared_library(c_match FILE l1face-match FROM l1face::capi_match EXPORTS exports.map)

if(L1FACE_WITH_FRAMES)
  l1face_library(capi_frames HEADERS l1face.h SOURCES gallery.cpp models.cpp recognizer.cpp PRIVATE l1face::recognition)
  l1face_shared_library(c_frames FILE l1face-frames FROM l1face::capi_frames l1face::capi_match l1face::standalone
    EXPORTS exports.map)
endif()

if(L1FACE_WITH_ENGINE)
  l1face_library(capi SOURCES archive.cpp files.cpp watch.cpp PRIVATE l1face::api)
  l1face_shared_library(c FILE l1face FROM l1face::capi l1face::capi_frames l1face::capi_match EXPORTS exports.map)
endif()
