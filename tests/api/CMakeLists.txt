# Both link what users link.
l1face_test(api SOURCES api_test.cpp locks_test.cpp
  LIBRARIES l1face::l1face opencv::imgproc opencv::core SQLite3::SQLite3 Threads::Threads)
l1face_test(capi SOURCES capi_test.cpp LIBRARIES l1face::c Threads::Threads)
