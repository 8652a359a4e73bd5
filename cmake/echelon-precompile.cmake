# cmake -DSETTINGS=<file> -DPASS=<host|sm_NN> -DSOURCE=<file> -DOUTPUT=<file> -P <this script>
#
# Precompiles a module or the CUDA wrapper for one pass, with the flags that CMake gives the target.

cmake_minimum_required(VERSION 3.25...4.0)
include("${SETTINGS}")

set(standard 20)
foreach(level IN LISTS CUDA_STANDARD COMPILE_FEATURES)
  if(level MATCHES "^(cuda_std_)?(2[0-9])$")
    if(CMAKE_MATCH_2 GREATER standard)
      set(standard ${CMAKE_MATCH_2})
    endif()
  endif()
endforeach()
if("${CUDA_EXTENSIONS}" STREQUAL "")
  set(CUDA_EXTENSIONS "${CMAKE_CUDA_EXTENSIONS_DEFAULT}")
endif()
set(dialect c++)
if(CUDA_EXTENSIONS)
  set(dialect gnu++)
endif()

separate_arguments(flags UNIX_COMMAND "${CMAKE_CUDA_COMPILER_ARG1} ${variable_flags}")
list(APPEND flags -std=${dialect}${standard} ${derived})

list(REMOVE_ITEM COMPILE_DEFINITIONS "")
list(TRANSFORM COMPILE_DEFINITIONS PREPEND -D)
list(PREPEND flags ${COMPILE_DEFINITIONS})

list(REMOVE_DUPLICATES COMPILE_OPTIONS)
list(FILTER COMPILE_OPTIONS EXCLUDE REGEX "^SHELL:-nocudainc ")
foreach(option IN LISTS COMPILE_OPTIONS)
  if(option MATCHES "^SHELL:(.*)")
    separate_arguments(option UNIX_COMMAND "${CMAKE_MATCH_1}")
  endif()
  list(APPEND flags ${option})
endforeach()

list(REMOVE_ITEM INCLUDE_DIRECTORIES "" ${CMAKE_CUDA_IMPLICIT_INCLUDE_DIRECTORIES})
foreach(directory IN LISTS INCLUDE_DIRECTORIES wrappers)
  list(APPEND flags -isystem "${directory}")
endforeach()

# An importer's every pass is told all of its architectures, which a lone pass would not be.
list(FILTER passes INCLUDE REGEX "^sm_")
list(TRANSFORM passes REPLACE "sm_([0-9]+)[af]?" "\\10")
list(REMOVE_DUPLICATES passes)
list(SORT passes COMPARE NATURAL)
list(JOIN passes "," passes)
list(APPEND flags -U__CUDA_ARCH_LIST__ -D__CUDA_ARCH_LIST__=${passes})

if(PASS STREQUAL "host")
  list(APPEND flags --cuda-host-only -c)
else()
  list(APPEND flags --cuda-device-only -S --cuda-gpu-arch=${PASS})
endif()

if(OUTPUT MATCHES "\\.pch$")
  list(APPEND flags -Xclang -emit-pch -fpch-instantiate-templates)
else()
  # The full interface would make each use of threadIdx in an importing file warn.
  cmake_path(GET OUTPUT PARENT_PATH directory)
  list(APPEND flags -Xclang -emit-reduced-module-interface "-fprebuilt-module-path=${directory}")
endif()

execute_process(
  COMMAND "${CMAKE_CUDA_COMPILER}" ${flags} -nocudainc -Wno-unused-command-line-argument
    -MD -MF "${OUTPUT}.d" -MQ "${OUTPUT}" -x cuda "${SOURCE}" -o "${OUTPUT}"
  COMMAND_ERROR_IS_FATAL ANY)
