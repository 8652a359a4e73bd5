# cmake -P <this script> -- <fatbinary> <argument>...
#
# For separable compilation with clang, CMake gives fatbinary an option that CUDA 13 no longer has.
# This runs it with the option that took its place.

cmake_minimum_required(VERSION 3.25...4.0)

set(command)
math(EXPR last "${CMAKE_ARGC} - 1")
foreach(index RANGE 4 ${last})
  list(APPEND command "${CMAKE_ARGV${index}}")
endforeach()
list(TRANSFORM command REPLACE "^-im=profile=sm_" "--image3=kind=elf,sm=")
execute_process(COMMAND ${command} COMMAND_ERROR_IS_FATAL ANY)
