# The release at COMMIT and TODAY's use_cache take turns with one cache. Each prints what it had to build.

cmake_minimum_required(VERSION 3.25...4.0)

include("${SOURCE}/tests/support/release.cmake")

file(REMOVE_RECURSE "${WORK}")
file(MAKE_DIRECTORY "${WORK}")
unpack_release(${COMMIT})
if(NOT EXISTS "${WORK}/release")
  return()
endif()
execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND "${CMAKE_COMMAND}" -S "${CMAKE_CURRENT_LIST_DIR}"
  -B "${WORK}/build" "-DRELEASE=${WORK}/release" "-DCMAKE_CXX_COMPILER=${CXX}"
  "-DCMAKE_CUDA_COMPILER=${NVCC}" "-DCMAKE_CUDA_HOST_COMPILER=${CXX}" -DCMAKE_CUDA_ARCHITECTURES=90
  "-DECHELON_XXHASH_INCLUDE_DIR=${XXHASH}")
execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND "${CMAKE_COMMAND}" --build "${WORK}/build" -j 2)
set(OLD "${WORK}/build/use_cache")

function(expect program built)
  execute_process(COMMAND "${CMAKE_COMMAND}" -E env "ECHELON_CACHE_DIR=${WORK}/cache" "${${program}}"
    WORKING_DIRECTORY "${WORK}" OUTPUT_VARIABLE printed COMMAND_ERROR_IS_FATAL ANY)
  if(NOT printed STREQUAL built)
    message(FATAL_ERROR "${program} printed \"${printed}\", and not \"${built}\"")
  endif()
endfunction()

function(write_header value)
  file(WRITE "${WORK}/include/deep/value.h" "#define VALUE ${value}\n")
  execute_process(COMMAND "${CMAKE_COMMAND}" -E sleep 0.1)  # or the release would not trust it
endfunction()

file(WRITE "${WORK}/include/outer.h" "#include \"deep/value.h\"\n")
file(WRITE "${WORK}/include/fixed.h" "#include IN(vector_types.h)\n")
file(WRITE "${WORK}/kernel.cu" "#include <outer.h>\n__device__ int value = VALUE;\n")
set(from_files "headers file lineinfo ")
# Release 0.1 stores nothing for this source with the headers of CUDA 12.
if(NOT SHARES_KEYS AND CUDA_VERSION VERSION_LESS 13)
  set(unstored "macros ")
endif()

write_header(1)
expect(OLD "bare typed memory toolkit macros ${from_files}link lto tuning 1")
expect(TODAY "${unstored}1")
expect(OLD "${unstored}1")

file(GLOB entries "${WORK}/cache/jit/*.record")
write_header(2)
expect(TODAY "${from_files}2")
if(SHARES_KEYS)
  expect(OLD "2")
else()
  expect(OLD "${unstored}${from_files}2")
endif()
write_header(1)
expect(TODAY "1")
foreach(entry IN LISTS entries)
  if(NOT EXISTS "${entry}")
    message(FATAL_ERROR "${entry} was deleted")
  endif()
endforeach()
file(REMOVE_RECURSE "${WORK}")
