l1face_library(tags
  SOURCES day_taken.cpp face_regions.cpp face_tags.cpp sidecars.cpp write_sidecar.cpp
  PUBLIC l1face::media
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
if(L1FACE_WITH_XMP)
  target_sources(l1face_tags PRIVATE xmp_packet.cpp)
  target_link_libraries(l1face_tags PRIVATE PkgConfig::Exempi)
else()
  target_sources(l1face_tags PRIVATE xmp_packet_absent.cpp)
endif()
