l1face_library(overlay
  SOURCES annotator.cpp hiding.cpp typesetter.cpp utf8.cpp
  PUBLIC l1face::core
  PRIVATE Freetype::Freetype Fontconfig::Fontconfig PkgConfig::Raqm)
