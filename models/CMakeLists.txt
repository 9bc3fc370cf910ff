l1face_library(models
  SOURCES builtin_packs.cpp http.cpp hub.cpp locate.cpp pack_file.cpp sha256.cpp user_settings.cpp
  PUBLIC l1face::core
  PRIVATE CURL::libcurl OpenSSL::Crypto nlohmann_json::nlohmann_json fmt::fmt)
