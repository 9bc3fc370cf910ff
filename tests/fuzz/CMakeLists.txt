# The scan index's readers are taken by themselves, which saves building the rest with sanitizers.
set(engine ${PROJECT_SOURCE_DIR}/engine)
if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
  file(GLOB store ${engine}/archive/store/*.cpp)
  file(GLOB identity ${engine}/identity/*.cpp)
  list(FILTER identity EXCLUDE REGEX named_stream)
  add_executable(fuzz fuzz.cpp media.cpp nonsense_model.cpp ${store} ${identity}
    ${engine}/archive/questions/matched_tracks.cpp ${engine}/people/store_header.cpp
    ${PROJECT_SOURCE_DIR}/samples/server/form.cpp)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzz OBJECT EXCLUDE_FROM_ALL fuzz.cpp media.cpp nonsense_model.cpp)  # For clang-tidy.
endif()
l1face_configure(fuzz)
target_include_directories(fuzz SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
target_link_libraries(fuzz PRIVATE l1face::nn l1face::models l1face::gallery l1face::storage l1face::tags fmt::fmt)
