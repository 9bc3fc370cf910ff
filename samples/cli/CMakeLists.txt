add_executable(l1face
  command.cpp console.cpp context.cpp interrupt.cpp main.cpp recognition_options.cpp
  compare.cpp detect.cpp embed.cpp find.cpp findings_table.cpp reject.cpp scan.cpp)
l1face_configure(l1face)
target_compile_definitions(l1face PRIVATE L1FACE_VERSION="${PROJECT_VERSION}")
target_link_libraries(l1face PRIVATE l1face::jobs l1face::reference CLI11::CLI11 fmt::fmt)
set_source_files_properties(command.cpp PROPERTIES COMPILE_OPTIONS -O1)  # CLI11 is slow to optimise.
target_sources(l1face PRIVATE calibrate.cpp enroll.cpp info.cpp models.cpp people.cpp)
target_link_libraries(l1face PRIVATE l1face::simd nlohmann_json::nlohmann_json)
target_sources(l1face PRIVATE bench.cpp bench_match.cpp bench_net.cpp bench_peaks.cpp bench_scan.cpp)
target_link_libraries(l1face PRIVATE l1face::nn)
target_sources(l1face PRIVATE live.cpp)
if(L1FACE_WITH_WINDOW)
  target_sources(l1face PRIVATE live_window.cpp screenshot.cpp)
  set_source_files_properties(live.cpp PROPERTIES COMPILE_DEFINITIONS L1FACE_WITH_WINDOW=1)
  target_link_libraries(l1face PRIVATE l1face::render PNG::PNG)
endif()
