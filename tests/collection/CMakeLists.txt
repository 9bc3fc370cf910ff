l1face_test(collection SOURCES collection_test.cpp LIBRARIES l1face::api)
