l1face_library(models
  SOURCES builtin_packs.cpp http.cpp hub.cpp locate.cpp pack_file.cpp user_settings.cpp
  PUBLIC l1face::core l1face::system
  PRIVATE CURL::libcurl nlohmann_json::nlohmann_json fmt::fmt)

# Each file in calibrations/ becomes a function of its name, which returns its text.
file(GLOB calibrations CONFIGURE_DEPENDS calibrations/*.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${calibrations})
foreach(file ${calibrations})
  cmake_path(GET file STEM name)
  file(READ ${file} text)
  string(APPEND functions "inline const char* ${name}() { return R\"(${text})\"; }\n")
endforeach()
file(CONFIGURE OUTPUT builtin_calibrations.h CONTENT "#pragma once\nnamespace l1face::calibrations {\n${functions}}\n")
target_include_directories(l1face_models SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
