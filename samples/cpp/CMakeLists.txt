cmake_minimum_required(VERSION 3.22)
project(camera_loop CXX)

find_package(l1face REQUIRED COMPONENTS l1face)
add_executable(camera_loop camera_loop.cpp)
target_link_libraries(camera_loop PRIVATE l1face::l1face)

# Debian's libopencv-highgui-dev is enough for this. With the whole suite, find_package(OpenCV) does the same.
find_path(OPENCV_INCLUDE_DIR opencv2/highgui.hpp PATH_SUFFIXES opencv4 REQUIRED)
target_include_directories(camera_loop SYSTEM PRIVATE ${OPENCV_INCLUDE_DIR})
foreach(module core imgproc videoio highgui)
  find_library(OPENCV_${module} opencv_${module} REQUIRED)
  target_link_libraries(camera_loop PRIVATE ${OPENCV_${module}})
endforeach()
