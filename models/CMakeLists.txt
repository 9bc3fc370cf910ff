l1face_library(models
  SOURCES builtin_packs.cpp hub.cpp locate.cpp pack_file.cpp user_settings.cpp
  PUBLIC l1face::core l1face::system
  PRIVATE nlohmann_json::nlohmann_json fmt::fmt)

if(L1FACE_WITH_ENGINE)
  l1face_library(http SOURCES http.cpp PUBLIC l1face::core PRIVATE CURL::libcurl)
endif()

include(Calibrations.cmake)
l1face_embed_calibrations(l1face_models)
