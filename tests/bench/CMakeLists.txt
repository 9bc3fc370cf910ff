add_executable(search_once search_once.cpp)
l1face_configure(search_once)
target_link_libraries(search_once PRIVATE l1face::match)

add_executable(soak soak.cpp)
l1face_configure(soak)
target_link_libraries(soak PRIVATE l1face::api fmt::fmt opencv::imgproc opencv::core SQLite3::SQLite3)
