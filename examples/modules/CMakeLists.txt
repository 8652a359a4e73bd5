# Also a project of its own. With -Dstats_ROOT=<prefix>, it takes an installed copy of stats/.
cmake_minimum_required(VERSION 3.25...4.0)
project(row_statistics LANGUAGES CXX CUDA)
if(PROJECT_IS_TOP_LEVEL)
  find_package(echelon REQUIRED)
endif()
if(stats_ROOT)
  find_package(stats REQUIRED)
else()
  add_subdirectory(stats)
endif()

add_library(row_kernels STATIC kernels/center.cu kernels/cumulate.cu kernels/harmonic.cu
  kernels/rank.cu kernels/sort.cu)
target_link_libraries(row_kernels PUBLIC stats::stats)
if(CMAKE_CUDA_COMPILER_ID STREQUAL "Clang" AND (PROJECT_IS_TOP_LEVEL OR ECHELON_CUDA_IMPORTS))
  echelon_import_modules(row_kernels)
  target_compile_definitions(row_kernels PRIVATE ECHELON_IMPORT)
endif()

add_executable(row_statistics main.cpp)
target_link_libraries(row_statistics PRIVATE row_kernels)
