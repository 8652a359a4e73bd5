# Steps for the tests that write the project in sketches/.

include("${CMAKE_CURRENT_LIST_DIR}/steps.cmake")

set(cuda_module "module;\n#include <echelon/module.hpp>\n")

function(write file text)
  file(WRITE "${WORK}/sketches/${file}" "${text}\n")
endfunction()

# Gives the text of a command that must fail, on one line.
function(fail out)
  execute_process(COMMAND "${CMAKE_COMMAND}" ${ARGN} RESULT_VARIABLE failed
    OUTPUT_VARIABLE text ERROR_VARIABLE text)
  if(NOT failed)
    message(FATAL_ERROR "This should fail: ${ARGN}\n${text}")
  endif()
  string(REGEX REPLACE "[ \n]+" " " text "${text}")
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

function(expect_in text pattern)
  if(NOT text MATCHES "${pattern}")
    message(FATAL_ERROR "This should say \"${pattern}\": ${text}")
  endif()
endfunction()
