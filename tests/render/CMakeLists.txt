l1face_test(render SOURCES gl_context.cpp render_test.cpp LIBRARIES l1face::window l1face::overlay l1face_gui)
