# A project whose files and targets a test writes.
cmake_minimum_required(VERSION 3.28)
project(sketches LANGUAGES CXX CUDA)
find_package(echelon REQUIRED)

function(add_modules name)
  add_library(${name} STATIC)
  target_link_libraries(${name} PUBLIC echelon::echelon)
  echelon_add_modules(${name} ${ARGN})
endfunction()

function(add_importer name)
  add_executable(${name} ${name}.cu)
  target_link_libraries(${name} PRIVATE ${ARGN})
  echelon_import_modules(${name})
endfunction()

include(targets.cmake)
