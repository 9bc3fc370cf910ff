l1face_test(identity SOURCES grouping_test.cpp naming_test.cpp thresholds_test.cpp LIBRARIES l1face::people)
