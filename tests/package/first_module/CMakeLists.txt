# [project]
cmake_minimum_required(VERSION 3.28)
project(first_module LANGUAGES CXX CUDA)
find_package(echelon REQUIRED)

add_library(kernels STATIC)
target_link_libraries(kernels PUBLIC echelon::echelon)
echelon_add_modules(kernels sums.cu)

add_executable(app app.cu)
target_link_libraries(app PRIVATE kernels)
echelon_import_modules(app)
# [end]
