# cmake -DPROGRAM=<deployed> -DWORK=<folder> -P <this script>
#
# Passes if a program that has only the libraries that it is linked with starts, hits a shipped cache,
# and names each back end that it lacks.

cmake_minimum_required(VERSION 3.25...4.0)
file(REMOVE_RECURSE "${WORK}")
file(MAKE_DIRECTORY "${WORK}/app/lib")

function(expect)
  foreach(pattern IN LISTS ARGN)
    if(NOT output MATCHES "${pattern}")
      message(FATAL_ERROR "The output lacks \"${pattern}\":\n${output}")
    endif()
  endforeach()
endfunction()

set(ENV{ECHELON_CACHE_DIR} "${WORK}/filled")
execute_process(COMMAND "${PROGRAM}" OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
expect("compile: built" "chosen: built" "default: hit" "ir: [^\n]*nvvmir.version")
file(RENAME "${WORK}/filled" "${WORK}/app/cache")

file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${PROGRAM}" RESOLVED_DEPENDENCIES_VAR libraries)
if(libraries MATCHES "lib(nvJitLink|nvvm)")
  message(FATAL_ERROR "The program needs ${CMAKE_MATCH_0} to start")
endif()
list(FILTER libraries INCLUDE REGEX "lib(nvrtc|stdc|gcc_s)")
foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  file(REAL_PATH "${library}" file)
  file(CREATE_LINK "${file}" "${WORK}/app/lib/${name}" COPY_ON_ERROR)
endforeach()
file(COPY_FILE "${PROGRAM}" "${WORK}/app/program")
file(RPATH_REMOVE FILE "${WORK}/app/program")

execute_process(
  COMMAND env -i "LD_LIBRARY_PATH=${WORK}/app/lib" "ECHELON_CACHE_DIR=${WORK}/own"
    "ECHELON_CACHE_PATH=:${WORK}/app/cache:" "${WORK}/app/program"
  OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
expect("compile: hit")
# Unless the machine has a toolkit of its own.
if(NOT output MATCHES "chosen: (hit|built)" AND NOT output MATCHES "nvvmir.version")
  expect("chosen: nvJitLink is not installed" "ir: libNVVM is not installed"
    "default: nvJitLink is not installed, and the driver's linker cannot take LTO-IR")
endif()
file(REMOVE_RECURSE "${WORK}")
