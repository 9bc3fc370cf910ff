cmake_minimum_required(VERSION 3.22)
project(match_vectors C)

find_package(l1face REQUIRED COMPONENTS c_match)
add_executable(match_vectors match_vectors.c)
target_link_libraries(match_vectors PRIVATE l1face::c_match)
