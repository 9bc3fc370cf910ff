l1face_test(vision SOURCES faces_test.cpp pictures_test.cpp self_check_test.cpp
  LIBRARIES l1face::reference l1face::nn l1face::media opencv::objdetect opencv::imgproc opencv::core)
