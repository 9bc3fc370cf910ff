l1face_test(io SOURCES photo_test.cpp video_test.cpp LIBRARIES l1face::io PkgConfig::FFmpeg)
