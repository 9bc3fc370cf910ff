l1face_test(gallery SOURCES gallery_test.cpp LIBRARIES l1face::gallery SQLite3::SQLite3 Threads::Threads)
