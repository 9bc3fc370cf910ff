l1face_test(render SOURCES render_test.cpp LIBRARIES l1face::render l1face::text PkgConfig::Window)
