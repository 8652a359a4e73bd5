# cmake -DCUOBJDUMP=<program> -DOBJECT=<file> -DKERNEL=<name> -P <this script>
#
# Passes if KERNEL_echelon has no more instructions or registers than KERNEL_twin, and uses no
# local memory.

cmake_minimum_required(VERSION 3.25...4.0)

foreach(form echelon twin)
  execute_process(COMMAND "${CUOBJDUMP}" -res-usage -sass -fun ${KERNEL}_${form} "${OBJECT}"
    OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
  if(NOT listing MATCHES "${KERNEL}_${form}:\n *REG:([0-9]+) STACK:([0-9]+) [^\n]*LOCAL:([0-9]+)")
    message(FATAL_ERROR "${OBJECT} has no kernel ${KERNEL}_${form}")
  endif()
  set(${form}_registers ${CMAKE_MATCH_1})
  math(EXPR ${form}_local "${CMAKE_MATCH_2} + ${CMAKE_MATCH_3}")

  string(REGEX MATCHALL "/\\*[0-9a-f]+\\*/ +[^;]+" instructions "${listing}")
  list(FILTER instructions EXCLUDE REGEX " NOP *$") # padding
  list(LENGTH instructions ${form}_instructions)
  list(JOIN instructions "\n" ${form}_listing)
  message("${form}: ${${form}_instructions} instructions, ${${form}_registers} registers, "
    "${${form}_local} bytes of local memory")
endforeach()

if(echelon_instructions EQUAL 0 OR echelon_instructions GREATER twin_instructions
    OR echelon_registers GREATER twin_registers OR echelon_local GREATER 0)
  message("${echelon_listing}\n\n${twin_listing}")
  message(FATAL_ERROR "${KERNEL} costs more with echelon than by hand")
endif()
