add_executable(l1face
  command.cpp config_file.cpp console.cpp context.cpp findings_table.cpp hints.cpp interrupt.cpp main.cpp manual.cpp
  camera_options.cpp notices.cpp recognition_options.cpp webhook.cpp
  bench.cpp bench_match.cpp bench_net.cpp bench_peaks.cpp bench_scan.cpp calibrate.cpp compare.cpp detect.cpp embed.cpp
  backup.cpp enroll.cpp find.cpp index.cpp info.cpp live.cpp models.cpp scan.cpp serve.cpp
  people.cpp people_check.cpp people_exchange.cpp people_forget.cpp people_migrate.cpp people_reject.cpp
  people_templates.cpp)
l1face_configure(l1face)
target_compile_definitions(l1face PRIVATE L1FACE_VERSION="${PROJECT_VERSION}")
target_compile_options(l1face PRIVATE -O1)  # The libraries do the work, and CLI11 is slow to optimise.
target_link_libraries(l1face PRIVATE
  l1face::api l1face::mqtt l1face::nn l1face::server l1face::simd CLI11::CLI11 CURL::libcurl fmt::fmt
  nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)

if(L1FACE_WITH_WINDOW)
  target_sources(l1face PRIVATE live_window.cpp)
  target_compile_definitions(l1face PRIVATE L1FACE_WITH_WINDOW=1)
  target_link_libraries(l1face PRIVATE l1face::window)
endif()

if(NOT CMAKE_CROSSCOMPILING)
  set(share ${PROJECT_BINARY_DIR}/share)
  file(MAKE_DIRECTORY ${share})
  add_custom_command(TARGET l1face POST_BUILD
    COMMAND l1face manual man > ${share}/l1face.1
    COMMAND l1face manual bash > ${share}/l1face.bash
    COMMAND l1face manual fish > ${share}/l1face.fish
    BYPRODUCTS ${share}/l1face.1 ${share}/l1face.bash ${share}/l1face.fish)
endif()
