l1face_library(reports
  HEADERS l1face/json_lines.h l1face/reports.h
  SOURCES
    annotated_video.cpp blurred_copies.cpp csv.cpp edl.cpp exports.cpp json_lines.cpp originals.cpp report.cpp
    report_boxes.cpp report_pictures.cpp reports.cpp valid_utf8.cpp webvtt.cpp
  PUBLIC l1face::archive l1face::live l1face::overlay
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json OpenSSL::Crypto PkgConfig::Utf8proc)
include(report/Embed.cmake)
