# use_cache, built with the echelon in RELEASE.
cmake_minimum_required(VERSION 3.25...4.0)
project(released CXX CUDA)

add_subdirectory("${RELEASE}" echelon)
add_executable(use_cache use_cache.cpp "${RELEASE}/tests/support/model_driver.cpp")
target_include_directories(use_cache PRIVATE "${RELEASE}/tests" "${RELEASE}/src")
target_link_libraries(use_cache PRIVATE echelon::jit)
