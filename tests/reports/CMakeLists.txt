l1face_test(reports SOURCES reports_test.cpp LIBRARIES l1face::reports)
