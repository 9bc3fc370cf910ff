l1face_test(live SOURCES live_test.cpp lookout_test.cpp LIBRARIES l1face::api opencv::imgproc opencv::core)

if(TARGET l1face)
  set(program webhook.cpp console.cpp hints.cpp interrupt.cpp)
  list(TRANSFORM program PREPEND ${PROJECT_SOURCE_DIR}/samples/cli/)
  l1face_test(webhook SOURCES webhook_test.cpp ${program}
    LIBRARIES l1face::server CURL::libcurl fmt::fmt nlohmann_json::nlohmann_json)
endif()
