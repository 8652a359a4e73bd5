if(TARGET echelon::jit)
  add_executable(importers bare_importer.cpp own_futures.cpp)
  target_link_libraries(importers PRIVATE test_support echelon::jit)
  echelon_warnings(importers)
  echelon_import_where_possible(importers)
  add_test(NAME ${ECHELON_TEST_PREFIX}module.own_futures COMMAND importers)
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND TARGET echelon::jit)
  set(includes "$<TARGET_PROPERTY:echelon::toolkit,INTERFACE_INCLUDE_DIRECTORIES>")
  set(headers "-DROOT=${PROJECT_SOURCE_DIR}" "-DTOOLKIT=${CUDAToolkit_TARGET_DIR}" "-DINCLUDES=${includes}"
    "-DCUDA_FLAGS=$<$<STREQUAL:${CMAKE_CUDA_COMPILER_ID},Clang>:${CMAKE_CUDA_FLAGS}>")
  add_script_test(module.exports exports.cmake "-DCLANG=${CMAKE_CXX_COMPILER}" ${headers})
  find_program(ECHELON_CLANG_QUERY clang-query)
  if(ECHELON_CLANG_QUERY)
    add_script_test(module.lambdas lambdas.cmake "-DQUERY=${ECHELON_CLANG_QUERY}" ${headers})
  endif()
endif()

if(NOT ECHELON_TEST_MATRIX)
  return()
endif()

# Each header is a file's only include, under a plain C++ compiler.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/include"
  "${PROJECT_SOURCE_DIR}/include/*.hpp")
list(FILTER headers EXCLUDE REGEX "^echelon/(collectives|grid_value/(block_totals|look_back|packing|run_prefixes))") # They are device code.
if(NOT TARGET echelon::jit)
  list(FILTER headers EXCLUDE REGEX "^echelon/jit")
endif()
add_library(headers_alone OBJECT EXCLUDE_FROM_ALL)
foreach(header IN LISTS headers)
  file(CONFIGURE OUTPUT ${header}.cpp CONTENT "#include <${header}>\n")
  target_sources(headers_alone PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${header}.cpp")
endforeach()
target_link_libraries(headers_alone PRIVATE echelon::echelon)
echelon_warnings(headers_alone)

add_test(NAME ${ECHELON_TEST_PREFIX}headers.alone
  COMMAND "${CMAKE_COMMAND}" --build "${CMAKE_BINARY_DIR}" --target headers_alone --parallel 1)
set_tests_properties(${ECHELON_TEST_PREFIX}headers.alone PROPERTIES
  RESOURCE_LOCK "${CMAKE_BINARY_DIR}" COST 100)
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  set_tests_properties(${ECHELON_TEST_PREFIX}headers.alone PROPERTIES LABELS rare)
endif()
