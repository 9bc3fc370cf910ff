# Puts each file of this folder in place of its {{name}} in page.html, and the result in report_page.h.
# The modules become one script, so their top-level names must differ, and none may be renamed on import.
function(l1face_embed_report)
  file(READ ${CMAKE_CURRENT_LIST_DIR}/page.html page)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/page.html)
  foreach(part shared/base.css page.css
      shared/format.js shared/elements.js shared/lanes.js data.js faces.js boxes.js viewer.js timeline.js page.js)
    file(READ ${CMAKE_CURRENT_LIST_DIR}/${part} text)
    string(REGEX REPLACE "\nimport [^;]*;" "" text "${text}")
    string(REPLACE "\nexport " "\n" text "${text}")
    string(REPLACE "{{${part}}}" "${text}" page "${page}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/${part})
  endforeach()
  file(CONFIGURE OUTPUT generated/report_page.h @ONLY CONTENT [[
#pragma once
#include <string_view>
namespace l1face {
inline constexpr std::string_view kReportPage = R"page(@page@)page";
}
]])
endfunction()
l1face_embed_report()
target_include_directories(l1face_reports PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
