# The readers among the jobs are taken by themselves, which saves building the rest with sanitizers.
set(engine ${PROJECT_SOURCE_DIR}/engine)
if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
  add_executable(fuzz fuzz.cpp nonsense_model.cpp
    ${engine}/jobs/people/npy_reader.cpp ${engine}/jobs/scan/scan_index.cpp ${engine}/jobs/scan/scan_record.cpp
    ${engine}/jobs/scan/spool.cpp ${engine}/pipeline/thresholds.cpp)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzz OBJECT EXCLUDE_FROM_ALL fuzz.cpp nonsense_model.cpp)  # For clang-tidy.
endif()
l1face_configure(fuzz)
target_include_directories(fuzz PRIVATE ${engine}/pipeline/include)
target_include_directories(fuzz SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
target_link_libraries(fuzz PRIVATE l1face::nn l1face::models l1face::gallery fmt::fmt)
