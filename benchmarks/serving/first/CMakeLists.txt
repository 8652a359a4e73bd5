# first.cpp, built with the echelon in RELEASE.
cmake_minimum_required(VERSION 3.25...4.0)
project(first CXX CUDA)

add_subdirectory("${RELEASE}" echelon)
add_executable(first first.cpp)
target_link_libraries(first PRIVATE echelon::jit)
