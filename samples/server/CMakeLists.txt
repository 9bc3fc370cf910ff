l1face_library(server
  SOURCES
    access.cpp connections.cpp form.cpp http.cpp listener.cpp media_routes.cpp page_routes.cpp reply.cpp router.cpp
    socket.cpp token.cpp turns.cpp
    people_routes.cpp folders.cpp scan_job.cpp scan_routes.cpp search_routes.cpp status_route.cpp views.cpp
    server.cpp
    camera_routes.cpp cameras.cpp drawn_zones.cpp visit_routes.cpp
    export_job.cpp export_routes.cpp hiding_job.cpp place_routes.cpp
    compreface/matching_routes.cpp compreface/protocol.cpp compreface/subject_routes.cpp
  PUBLIC l1face::api
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json OpenSSL::Crypto PkgConfig::Microhttpd PkgConfig::Zip)
target_compile_definitions(l1face_server PRIVATE L1FACE_VERSION="${PROJECT_VERSION}")
target_compile_options(l1face_server PRIVATE -O1)  # The libraries do the work, and JSON is slow to optimise.

set(shared ${PROJECT_SOURCE_DIR}/engine/reports/report/shared)
file(GLOB assets CONFIGURE_DEPENDS LIST_DIRECTORIES false page/* ${shared}/*.js ${shared}/*.css openapi.yaml)
add_custom_command(OUTPUT assets.cc
  COMMAND ${CMAKE_COMMAND} "-Dfiles=${assets}" -Doutput=assets.cc -P ${CMAKE_CURRENT_SOURCE_DIR}/Embed.cmake
  DEPENDS ${assets} Embed.cmake VERBATIM)
target_sources(l1face_server PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/assets.cc)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/assets.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
