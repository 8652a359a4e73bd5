# cmake -DBUILD=<folder> -DTARGET=<target> -DMESSAGE=<text> -P <this script>
#
# Passes if the target fails to compile and its first error holds the message.

execute_process(COMMAND "${CMAKE_COMMAND}" --build "${BUILD}" --target ${TARGET}
  RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
string(REGEX MATCH ": error:[^\n]*" first "${output}")
string(FIND "${first}" "${MESSAGE}" found)
if(status EQUAL 0 OR found EQUAL -1)
  message(FATAL_ERROR "The first error should say \"${MESSAGE}\":\n${output}")
endif()
