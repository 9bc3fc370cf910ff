cmake_minimum_required(VERSION 3.22)
project(raw_frames CXX)

find_package(l1face REQUIRED COMPONENTS frames)
add_executable(raw_frames raw_frames.cpp)
target_link_libraries(raw_frames PRIVATE l1face::frames)
