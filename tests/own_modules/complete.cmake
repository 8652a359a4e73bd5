# cmake -DOBJECTS=<files> -DNM=<nm> -DCUOBJDUMP=<cuobjdump> -P <this script>
#
# Passes if each object holds the device code of every kernel that its host code registers. Without
# that, a launch fails only on a GPU.

cmake_minimum_required(VERSION 3.25...4.0)

string(REPLACE "," ";" OBJECTS "${OBJECTS}")
set(checked 0)
foreach(object IN LISTS OBJECTS)
  execute_process(COMMAND "${NM}" --defined-only "${object}" OUTPUT_VARIABLE host
    COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND "${CUOBJDUMP}" -symbols "${object}" OUTPUT_VARIABLE device ERROR_QUIET)
  string(REGEX MATCHALL "__device_stub__[^\n]+" stubs "${host}")
  foreach(stub IN LISTS stubs)
    string(REPLACE "__device_stub__" "" kernel "${stub}")
    if(NOT device MATCHES "STO_ENTRY +[^\n]*${kernel}")
      message(FATAL_ERROR "${object} registers ${kernel}, but has only:\n${device}")
    endif()
    math(EXPR checked "${checked} + 1")
  endforeach()
endforeach()
if(checked EQUAL 0)
  message(FATAL_ERROR "No object registers a kernel")
endif()
