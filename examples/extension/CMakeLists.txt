cmake_minimum_required(VERSION 3.25...4.0)
project(scaling CXX CUDA)

# [link]
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)
find_package(echelon REQUIRED)
nanobind_add_module(scaling scaling.cu)
target_link_libraries(scaling PRIVATE echelon::echelon)
# [end]
