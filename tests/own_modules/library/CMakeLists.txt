# Libraries of modules, each listed with its importers ahead of what they import.
cmake_minimum_required(VERSION 3.25...4.0)
project(shapes LANGUAGES CXX CUDA)
if(PROJECT_IS_TOP_LEVEL)
  find_package(echelon REQUIRED)
endif()

add_library(outlines SHARED)
target_link_libraries(outlines PUBLIC geometry)
echelon_add_modules(outlines outlines.cu)

add_library(geometry STATIC)
target_link_libraries(geometry PUBLIC echelon::echelon)
target_compile_definitions(geometry PRIVATE SIDES=4 "CORNERS=\"a\;b\"")
set_target_properties(geometry PROPERTIES POSITION_INDEPENDENT_CODE ON)
echelon_add_modules(geometry geometry_host.cu geometry.cu geometry_kernels.cu geometry_square.cu)

add_library(counters STATIC)
target_link_libraries(counters PRIVATE echelon::echelon)
set_target_properties(counters PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
echelon_add_modules(counters counters.cu)

if(PROJECT_IS_TOP_LEVEL)
  install(TARGETS outlines geometry counters EXPORT shapes)
  foreach(library outlines geometry counters)
    echelon_install_modules(${library})
  endforeach()
  install(EXPORT shapes FILE shapes-config.cmake DESTINATION lib/cmake/shapes)
endif()
