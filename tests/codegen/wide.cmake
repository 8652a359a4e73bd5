# cmake -DCUOBJDUMP=<program> -DOBJECT=<file> -DROW=<regex>,<loads>,<stores>,<read-only> -P <this>
#
# Passes if a kernel with tiles has no local memory, and moves each run in one access of 16 bytes. It
# has each store twice, since a range that is not aligned is written that wide too.

cmake_minimum_required(VERSION 3.25...4.0)
include("${CMAKE_CURRENT_LIST_DIR}/machine_code.cmake")

string(REPLACE "," ";" ROW "${ROW}")
list(POP_FRONT ROW name loads stores read_only)
read_kernel(kernel "entry[A-Za-z0-9_]*${name}")
set(load " LDG\\.E\\.128")
if(read_only)
  string(APPEND load "\\.CONSTANT")
endif()
count_instructions(found_loads kernel "${load}")
count_instructions(found_stores kernel " STG\\.E\\.128")
math(EXPR stores "2 * ${stores}")
if(NOT "${found_loads} ${found_stores} ${kernel_local_bytes}" STREQUAL "${loads} ${stores} 0")
  message(FATAL_ERROR "${name} has ${found_loads} of ${loads} wide loads, ${found_stores} of "
    "${stores} wide stores, and ${kernel_local_bytes} bytes of local memory")
endif()
