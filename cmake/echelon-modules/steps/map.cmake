# Writes the flags that tell each pass of an importer where the modules of its PROVIDERS are.

cmake_minimum_required(VERSION 3.25...4.0)
include("${CMAKE_CURRENT_LIST_DIR}/graph.cmake")
include("${ROOT}/settings.cmake")

string(REPLACE "," ";" providers "${PROVIDERS}")
foreach(provider IN LISTS providers)
  include("${ROOT}/${provider}/graph.cmake")
endforeach()

set(text "")
foreach(module IN LISTS modules)
  foreach(pass IN LISTS passes)
    string(APPEND text "-Xarch_${pass} \"-fmodule-file=${module}=${unit_of_${module}}/${pass}.pcm\"\n")
  endforeach()
endforeach()
file(WRITE "${OUTPUT}" "${text}")
