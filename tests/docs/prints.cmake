# cmake -DEXPECTED=<file> -P <this script> <program>
#
# Passes if the program succeeds and prints the file's text.

execute_process(COMMAND "${CMAKE_ARGV4}" RESULT_VARIABLE status OUTPUT_VARIABLE printed)
file(READ "${EXPECTED}" expected)
if(status EQUAL 1 AND printed MATCHES "cudaError(NoDevice|InsufficientDriver|StubLibrary)"
    AND NOT "$ENV{ECHELON_REQUIRE_GPU}" STREQUAL "1")
  message("There is no GPU here, so nothing was launched.")
elseif(NOT status EQUAL 0 OR NOT printed STREQUAL expected)
  message(FATAL_ERROR "It ends with ${status} and prints:\n${printed}It should print:\n${expected}")
endif()
