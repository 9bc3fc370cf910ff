l1face_library(models
  SOURCES builtin_packs.cpp http.cpp hub.cpp locate.cpp pack_file.cpp user_settings.cpp
  PUBLIC l1face::core l1face::system
  PRIVATE CURL::libcurl nlohmann_json::nlohmann_json fmt::fmt)

include(Calibrations.cmake)
l1face_embed_calibrations(l1face_models)
