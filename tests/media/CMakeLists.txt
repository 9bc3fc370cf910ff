l1face_test(media SOURCES overlay_test.cpp photo_test.cpp preview_test.cpp stretches_test.cpp video_test.cpp
  LIBRARIES l1face::media l1face::overlay l1face::tags PkgConfig::FFmpeg)
