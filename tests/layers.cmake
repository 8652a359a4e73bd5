# cmake -DROOT=<checkout> -P <this script>
#
# Passes if each file includes only the layers above its own, and only `jit/tools` calls a tool.

cmake_minimum_required(VERSION 3.25...4.0)

set(layers linkage version module support error check status hierarchy local_accessor tiles collectives
  driver launch graph grid_value echelon
  jit/support jit/options jit/source jit/tools jit/store jit/plan jit/run jit/load jit/search
  jit/tune jit)

# `path` starts below include/echelon or src.
function(layer_of path result)
  string(REGEX MATCH "^jit/[^/]+/|^[a-z_]+" layer "${path}")
  string(REGEX REPLACE "/$" "" layer "${layer}")
  list(FIND layers "${layer}" index)
  if(index EQUAL -1)
    message(SEND_ERROR "${path} is in no layer")
  endif()
  set(${result} ${index} PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE files RELATIVE "${ROOT}" "${ROOT}/include/*.hpp" "${ROOT}/src/*.?pp")
list(FILTER files EXCLUDE REGEX "/jit/std/")
if(NOT files)
  message(FATAL_ERROR "There are no sources in ${ROOT}")
endif()
foreach(path IN LISTS files)
  string(REGEX REPLACE "^(include/echelon|src)/" "" file ${path})
  layer_of(${file} own)
  file(READ "${ROOT}/${path}" text)
  string(REGEX MATCHALL "\n#include (\"|<echelon/)[^\">]+" includes "${text}")
  list(FILTER includes EXCLUDE REGEX "\\.embedded\\.hpp$")
  # Every folder of src/jit may use that layer's public headers.
  if(file MATCHES "^jit/")
    list(FILTER includes EXCLUDE REGEX "<echelon/jit")
  endif()
  list(TRANSFORM includes REPLACE ".*(\"|<echelon/)" "")
  foreach(header IN LISTS includes)
    layer_of(${header} used)
    if(used GREATER own)
      message(SEND_ERROR "${path} includes ${header}, which is below it")
    elseif(header MATCHES "^collectives" AND NOT file MATCHES "^(collectives|grid_value)")
      message(SEND_ERROR "${path} includes ${header}, and so makes its users compile the collectives")
    elseif(file MATCHES "^jit/store/" AND header MATCHES "^(driver|launch|jit/tools)/")
      message(SEND_ERROR "${path} includes ${header}, but the store knows nothing of CUDA")
    endif()
  endforeach()
  if(NOT file MATCHES "^jit/tools/" AND text MATCHES "[ (](nvrtc|nvJitLink|nvvm)[A-Z][A-Za-z]*\\(")
    message(SEND_ERROR "${path} calls${CMAKE_MATCH_0}), which only jit/tools may")
  endif()
endforeach()
