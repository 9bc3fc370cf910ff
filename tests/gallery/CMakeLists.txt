l1face_test(gallery SOURCES gallery_test.cpp LIBRARIES l1face::gallery SQLite::SQLite3 Threads::Threads)
