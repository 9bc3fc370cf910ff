l1face_library(reports
  SOURCES annotated_video.cpp csv.cpp json_lines.cpp report.cpp report_pictures.cpp reports.cpp valid_utf8.cpp webvtt.cpp
  PUBLIC l1face::archive l1face::live l1face::overlay
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json OpenSSL::Crypto PkgConfig::Utf8proc)
include(report/Embed.cmake)
