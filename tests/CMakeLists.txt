find_package(Catch2 3 QUIET)
if(NOT Catch2_FOUND)
  message(WARNING "The tests need Catch2 3, so only the examples are tested. Install it, or set "
    "CMAKE_PREFIX_PATH to where it is.")
  return()
endif()
include(Catch)
find_package(Threads REQUIRED)
find_program(ECHELON_NVCC nvcc REQUIRED PATHS "${CUDAToolkit_BIN_DIR}")

add_library(test_support STATIC support/files.cpp support/model_driver.cpp
  support/model_graphs.cpp)
target_compile_definitions(test_support PUBLIC "SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\""
  "PROJECT_VERSION=\"${PROJECT_VERSION}\"")
target_include_directories(test_support PUBLIC . "${PROJECT_SOURCE_DIR}/examples" ../src ../benchmarks)
target_link_libraries(test_support PUBLIC echelon::echelon Catch2::Catch2WithMain Threads::Threads
  PRIVATE util)
echelon_warnings(test_support)
# This halves the C++ files' compile time. The CUDA files and the examples use the headers optimised.
target_compile_options(test_support PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-O0>)

# Whatever imports here links test_support, and so has the same flags and shares the interfaces.

add_custom_target(sanitized_tests)

# add_test_program(<name> [SANITIZED] [SERIAL] SOURCES <file>... [LIBRARIES <target>...])
function(add_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "SANITIZED;SERIAL" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE test_support ${arg_LIBRARIES})
  echelon_own_program(${name})
  set(label plain)
  if(arg_SANITIZED)
    add_dependencies(sanitized_tests ${name})
    set(label sanitized)
    # These have many files. GCC cannot import in a file that has a precompiled header.
    if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
      target_precompile_headers(${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests/support/precompiled.hpp")
    endif()
  endif()
  if(NOT ECHELON_TEST_MATRIX)
    set(choice TEST_SPEC "~[matrix]")
  endif()
  catch_discover_tests(${name} ${choice} TEST_PREFIX "${ECHELON_TEST_PREFIX}"
    PROPERTIES LABELS ${label} RUN_SERIAL ${arg_SERIAL})
endfunction()

# A test that is a CMake script. ARGN are its -D arguments.
function(add_script_test name script)
  add_test(NAME ${ECHELON_TEST_PREFIX}${name}
    COMMAND "${CMAKE_COMMAND}" ${ARGN} -P "${CMAKE_CURRENT_SOURCE_DIR}/${script}")
endfunction()

add_test_program(host_tests SANITIZED SOURCES
  graph/conditions.cpp
  graph/difference.cpp
  graph/kernel_node.cpp
  graph/recording.cpp
  graph/refusals.cpp
  graph/runs.cpp
  graph/transfers.cpp
  grid_value/host.cpp
  hierarchy/arithmetic.cpp
  hierarchy/stride.cpp
  hierarchy/sub_groups.cpp
  hierarchy/types.cpp
  launch/arguments.cpp
  launch/diagnosis.cpp
  launch/dispatch.cpp
  launch/occupancy.cpp
  launch/resident.cpp
  launch/submit.cpp
  local_accessor/layout.cpp
  module/importing.cpp
  module/including.cpp
  status/check.cpp
  tiles/access.cpp
  tiles/layout.cpp
  tiles/values.cpp)
# It asserts that check.hpp brings in no standard header.
set_source_files_properties(status/check.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

add_test_program(allocation_tests
  SOURCES graph/allocation.cpp grid_value/allocation.cpp launch/allocation.cpp support/allocations.cpp)

add_library(old_ptx OBJECT launch/old_ptx.cu)
add_library(old_machine_code OBJECT launch/old_machine_code.cu)
add_library(per_thread_stream OBJECT launch/per_thread_stream.cpp)
set_target_properties(old_ptx PROPERTIES CUDA_ARCHITECTURES 75)
set_target_properties(old_machine_code PROPERTIES CUDA_ARCHITECTURES 75-real)
target_compile_options(old_ptx PRIVATE $<$<CUDA_COMPILER_ID:Clang>:--cuda-include-ptx=all>)
foreach(library old_ptx old_machine_code per_thread_stream)
  target_link_libraries(${library} PRIVATE test_support)
endforeach()

add_test_program(gpu_tests
  SOURCES hierarchy/in_kernel.cu hierarchy/queries.cu launch/callables.cu launch/checked.cu
    launch/kernels.cu launch/limits.cu launch/residency.cu launch/shared_storage.cu
    local_accessor/accessor.cu
  LIBRARIES old_ptx old_machine_code per_thread_stream)

add_library(argument_types OBJECT launch/argument_types.cu)
target_link_libraries(argument_types PRIVATE echelon::echelon)
echelon_warnings(argument_types)
if(ECHELON_TEST_MATRIX AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_test(NAME ${ECHELON_TEST_PREFIX}host_compiler_of_nvcc
    COMMAND "${ECHELON_NVCC}" -ccbin "${CMAKE_CXX_COMPILER}" -std=c++20 -arch=sm_90
      -allow-unsupported-compiler -Werror=all-warnings -I "${PROJECT_SOURCE_DIR}/include"
      -c "${CMAKE_CURRENT_SOURCE_DIR}/launch/argument_types.cu" -o host_compiler_of_nvcc.o)
endif()

add_executable(debug_checks launch/debug_checks.cu)
target_include_directories(debug_checks PRIVATE ../examples)
target_link_libraries(debug_checks PRIVATE echelon::echelon)
echelon_warnings(debug_checks)
set_target_properties(debug_checks PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
foreach(check shape narrowing index negative_index earlier_fault)
  add_test(NAME ${ECHELON_TEST_PREFIX}debug.${check} COMMAND debug_checks ${check})
  set_tests_properties(${ECHELON_TEST_PREFIX}debug.${check} PROPERTIES SKIP_RETURN_CODE 4)
endforeach()

add_executable(stops hierarchy/stops.cu)
target_link_libraries(stops PRIVATE test_support)
echelon_own_program(stops)
foreach(case grid full_grid number)
  add_test(NAME ${ECHELON_TEST_PREFIX}stops.${case} COMMAND stops ${case})
  set(message "needs a cooperative launch")
  if(case STREQUAL "number")
    set(message "does not fit its integer parameter")
  endif()
  # Between two processes' turns on the GPU, a block that had no room may start, and the barrier open.
  set_tests_properties(${ECHELON_TEST_PREFIX}stops.${case} PROPERTIES SKIP_RETURN_CODE 4 TIMEOUT 60 RUN_SERIAL ON
    PASS_REGULAR_EXPRESSION "${message}.*correct")
endforeach()

add_script_test(layers layers.cmake "-DROOT=${PROJECT_SOURCE_DIR}")

add_subdirectory(binaries)
add_subdirectory(codegen)
add_subdirectory(collectives)
add_subdirectory(graph)
add_subdirectory(grid_value)
add_subdirectory(module)
add_subdirectory(rules)
add_subdirectory(tiles)
if(ECHELON_TEST_MATRIX AND CMAKE_CUDA_COMPILER_ID STREQUAL "Clang" AND NOT CMAKE_CONFIGURATION_TYPES)
  add_subdirectory(own_modules)
endif()
if(TARGET echelon::jit)
  add_subdirectory(jit)
  add_subdirectory(docs)
  if(ECHELON_TEST_MATRIX AND ECHELON_INSTALL AND ECHELON_CXX_IMPORTS)
    add_subdirectory(package)
  endif()
endif()
