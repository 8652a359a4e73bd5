# cmake -DCUOBJDUMP=<program> -DOBJECT=<file> -P <this script>
#
# Passes if the symbol of each callable's kernel has the short name of its hierarchy.

execute_process(COMMAND "${CUOBJDUMP}" -symbols "${OBJECT}" OUTPUT_VARIABLE symbols
  COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "STO_ENTRY +_ZN7echelon[^\n]+" kernels "${symbols}")
set(long ${kernels})
list(FILTER long EXCLUDE REGEX "grid_(cluster_)?blockIJLi")
if(NOT kernels OR long)
  message(FATAL_ERROR "These kernels have long names, or there are none: ${long}")
endif()
