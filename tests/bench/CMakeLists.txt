add_executable(search_once search_once.cpp)
l1face_configure(search_once)
target_link_libraries(search_once PRIVATE l1face::match)

add_executable(synthetic_report synthetic_report.cpp)
l1face_configure(synthetic_report)
target_link_libraries(synthetic_report PRIVATE l1face::jobs)
