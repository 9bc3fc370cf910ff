if(L1FACE_WITH_MQTT)
  l1face_library(mqtt
    SOURCES connection.cpp publisher.cpp topics.cpp
    PUBLIC l1face::api
    PRIVATE fmt::fmt nlohmann_json::nlohmann_json CURL::libcurl OpenSSL::Crypto PkgConfig::Mosquitto)
  target_compile_definitions(l1face_mqtt PRIVATE L1FACE_VERSION="${PROJECT_VERSION}")
  target_compile_options(l1face_mqtt PRIVATE -O1)  # JSON is slow to optimise.
else()
  l1face_library(mqtt SOURCES publisher_absent.cpp PUBLIC l1face::api)
endif()
