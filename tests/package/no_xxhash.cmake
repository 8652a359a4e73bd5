# Passes if configuring with no xxhash.h says what to install, unless the JIT is turned off.
include("${CMAKE_CURRENT_LIST_DIR}/steps.cmake")

set(without -DECHELON_XXHASH_INCLUDE_DIR=OFF -DECHELON_BUILD_TESTS=OFF -DECHELON_BUILD_EXAMPLES=OFF
  -DECHELON_BUILD_BENCHMARKS=OFF)
configure_in_place("${SOURCE}" ${without} -DECHELON_BUILD_JIT=OFF)
execute_process(COMMAND "${CMAKE_COMMAND}" "${folder}" -DECHELON_BUILD_JIT=ON
  RESULT_VARIABLE failed ERROR_VARIABLE message)
if(NOT failed OR NOT message MATCHES "libxxhash-dev")
  message(FATAL_ERROR "It does not say what to install:\n${message}")
endif()
file(REMOVE_RECURSE "${WORK}")
