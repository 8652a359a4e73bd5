# How echelon builds its own targets. None of this reaches a user's.

if(PROJECT_IS_TOP_LEVEL)
  option(ECHELON_USE_IMPORT "The examples and tests import echelon where the compiler can" ON)
  option(ECHELON_TEST_MATRIX "Also the slow tests: packages, flags, old GPUs and each header alone" ON)
  set(ECHELON_SANITIZE "" CACHE STRING "Sanitizers for host code, as in address,undefined")
  set(ECHELON_TEST_PREFIX "" CACHE STRING "Put before each test's name")
endif()

if(ECHELON_SANITIZE)
  set(sanitize -fsanitize=${ECHELON_SANITIZE} -fno-sanitize-recover=all)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${sanitize};-O1;-g1;-UNDEBUG>")
  add_link_options(${sanitize})
  if(ECHELON_SANITIZE MATCHES address)
    add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,Clang>:-fsanitize=fuzzer-no-link>)
  endif()
endif()

if(ECHELON_USE_IMPORT AND CMAKE_CUDA_COMPILER_ID STREQUAL "Clang")
  set(ECHELON_CUDA_IMPORTS TRUE)
endif()
if(ECHELON_USE_IMPORT AND CMAKE_VERSION VERSION_GREATER_EQUAL 3.28
    AND CMAKE_GENERATOR STREQUAL "Ninja"
    AND "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}" MATCHES "^(GNU 14|Clang 2[0-9])")
  set(ECHELON_CXX_IMPORTS TRUE)
endif()

set(warnings -Wall -Wextra -Wshadow -Wconversion -Wsign-conversion)
set(ECHELON_WARNINGS
  "$<$<COMPILE_LANGUAGE:CXX>:${warnings};-Wpedantic>"
  "$<$<COMPILE_LANG_AND_ID:CUDA,Clang>:${warnings}>"
  "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=-Wall,-Wextra>")
# GCC forgets that a template came from a system header once it is imported, and CUDA 12's extents
# narrow an index.
if(CUDAToolkit_VERSION VERSION_LESS 13)
  list(APPEND ECHELON_WARNINGS $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-conversion>)
endif()

function(echelon_warnings target)
  target_compile_options(${target} PRIVATE "${ECHELON_WARNINGS}")
endfunction()

function(echelon_own_library target)
  echelon_warnings(${target})
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/src")
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  # A unique symbol would keep a user's plugin from being unloaded.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
  # Most of a file's compile time is its includes, so joining the files saves two thirds of it.
  if(NOT DEFINED CMAKE_UNITY_BUILD)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12)
  endif()
endfunction()

# If all of the target's files can import, lets them, and defines ECHELON_IMPORT to tell them.
function(echelon_import_where_possible target)
  get_target_property(sources ${target} SOURCES)
  if(ECHELON_CUDA_IMPORTS OR NOT sources MATCHES "\\.cu(;|$)")
    if(ECHELON_CXX_IMPORTS OR NOT sources MATCHES "\\.cpp(;|$)")
      echelon_import_modules(${target})
      target_compile_definitions(${target} PRIVATE ECHELON_IMPORT)
    endif()
  endif()
endfunction()

# A test or a benchmark.
function(echelon_own_program target)
  echelon_warnings(${target})
  echelon_import_where_possible(${target})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
endfunction()

# Clang cannot compile Thrust or CUB's device-wide calls from CUDA 13.2, so what uses them is left out.
set(ECHELON_HAS_THRUST ON)
if(CMAKE_CUDA_COMPILER_ID STREQUAL "Clang" AND CUDAToolkit_VERSION VERSION_GREATER_EQUAL 13.2)
  set(ECHELON_HAS_THRUST OFF)
endif()
