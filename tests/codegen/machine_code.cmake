# Reads the kernels of OBJECT with CUOBJDUMP.

# Sets <kernel>_registers, <kernel>_local_bytes and <kernel>_code, from a pattern of its symbol.
function(read_kernel kernel pattern)
  execute_process(COMMAND "${CUOBJDUMP}" -res-usage "${OBJECT}"
    OUTPUT_VARIABLE resources COMMAND_ERROR_IS_FATAL ANY)
  if(NOT resources MATCHES
      "Function ((_[^:\n]*)?${pattern}[^:\n]*):\n *REG:([0-9]+) STACK:([0-9]+) [^\n]*LOCAL:([0-9]+)")
    message(FATAL_ERROR "${OBJECT} has no kernel ${pattern}")
  endif()
  set(${kernel}_registers ${CMAKE_MATCH_3})
  math(EXPR ${kernel}_local_bytes "${CMAKE_MATCH_4} + ${CMAKE_MATCH_5}")
  execute_process(COMMAND "${CUOBJDUMP}" -sass -fun ${CMAKE_MATCH_1} "${OBJECT}"
    OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "/\\*[0-9a-f]+\\*/ +[^;]+" ${kernel}_code "${listing}")
  list(FILTER ${kernel}_code EXCLUDE REGEX " NOP *$") # padding
  return(PROPAGATE ${kernel}_registers ${kernel}_local_bytes ${kernel}_code)
endfunction()

function(count_instructions result kernel pattern)
  set(found ${${kernel}_code})
  list(FILTER found INCLUDE REGEX "${pattern}")
  list(LENGTH found ${result})
  return(PROPAGATE ${result})
endfunction()
