# cmake -DCUOBJDUMP=<program> -DOBJECT=<file> -DECHELON=<regex> -DTWIN=<regex>
#   [-DSPARE_INSTRUCTIONS=<n>] [-DSPARE_REGISTERS=<n>] -P <this>
#
# Compares two kernels, each found by a pattern of its symbol. echelon's passes if it has no more
# stack, calls or loads through generic addresses, if its loads from shared memory are as wide, and
# if its loads from global memory are read-only where all of the twin's are.
# Its instructions and registers may exceed the twin's by the spares, and are free without them.

cmake_minimum_required(VERSION 3.25...4.0)
include("${CMAKE_CURRENT_LIST_DIR}/machine_code.cmake")

# The opcodes that count towards each measure.
set(instructions ".")
set(calls " CALL")
set(generic_accesses " (LD|ST)[. ]")
set(shared_loads_of_32_bits " LDS(\\.[US][0-9]+)? ")
set(shared_loads_below_128_bits " LDS(\\.[US][0-9]+|\\.64)? ")
set(global_loads " LDG")
set(read_only_loads " LDG[^ ]*CONSTANT")
set(counted instructions calls generic_accesses shared_loads_of_32_bits shared_loads_below_128_bits)

foreach(form ECHELON TWIN)
  read_kernel(${form} "${${form}}")
  list(JOIN ${form}_code "\n" ${form}_listing)
  foreach(measure IN LISTS counted ITEMS global_loads read_only_loads)
    count_instructions(${form}_${measure} ${form} "${${measure}}")
  endforeach()
endforeach()

foreach(measure IN LISTS counted ITEMS local_bytes)
  set(allowed_${measure} 0)
endforeach()
set(allowed_instructions "${SPARE_INSTRUCTIONS}")
set(allowed_registers "${SPARE_REGISTERS}")

set(worse "")
foreach(measure IN LISTS counted ITEMS registers local_bytes)
  message("${measure}: ${ECHELON_${measure}} against ${TWIN_${measure}}")
  math(EXPR excess "${ECHELON_${measure}} - ${TWIN_${measure}}")
  if(NOT allowed_${measure} STREQUAL "" AND excess GREATER allowed_${measure})
    list(APPEND worse ${measure})
  endif()
endforeach()

if(TWIN_read_only_loads EQUAL TWIN_global_loads AND ECHELON_read_only_loads LESS ECHELON_global_loads)
  list(APPEND worse writable_loads)
endif()

if(worse OR ECHELON_instructions EQUAL 0)
  message("${ECHELON_listing}\n\n${TWIN_listing}")
  message(FATAL_ERROR "${ECHELON} has more than its twin of: ${worse}")
endif()
