l1face_library(reference SOURCES opencv_network.cpp PUBLIC l1face::vision PRIVATE opencv::dnn opencv::core)
