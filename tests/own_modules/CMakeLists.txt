# Programs over the modules of library/. As a project of its own, it takes an installed copy of those.
cmake_minimum_required(VERSION 3.25...4.0)
project(own_modules LANGUAGES CXX CUDA)
if(PROJECT_IS_TOP_LEVEL)
  find_package(echelon REQUIRED)
  find_package(shapes REQUIRED)
endif()

add_executable(modules_whole whole.cu only_launches.cu)
# The shared library has a copy of geometry too, whose kernels `<<<>>>` could not reach from here.
target_link_libraries(modules_whole PRIVATE geometry outlines)

add_executable(modules_separable separable.cu)
target_link_libraries(modules_separable PRIVATE counters)
set_target_properties(modules_separable PROPERTIES CUDA_SEPARABLE_COMPILATION ON)

set(programs modules_whole modules_separable)
if(ECHELON_HAS_THRUST)
  add_executable(modules_device_wide device_wide.cu)
  target_link_libraries(modules_device_wide PRIVATE echelon::echelon)
  echelon_add_modules(modules_device_wide INTERFACE cub_reduce.cu)
  list(APPEND programs modules_device_wide)
endif()

foreach(program IN LISTS programs)
  target_include_directories(${program} PRIVATE ../../examples)
  echelon_import_modules(${program})
  if(NOT PROJECT_IS_TOP_LEVEL)
    set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/bin")
    echelon_warnings(${program})
    add_test(NAME ${ECHELON_TEST_PREFIX}${program} COMMAND ${program})
    set_tests_properties(${ECHELON_TEST_PREFIX}${program} PROPERTIES SKIP_RETURN_CODE 4)
  endif()
endforeach()

if(NOT PROJECT_IS_TOP_LEVEL)
  add_subdirectory(library) # After its users, as in a project whose folders go by the alphabet.
endif()
if(ECHELON_CUOBJDUMP)
  foreach(target IN LISTS programs ITEMS geometry)
    add_script_test(modules.complete.${target} complete.cmake "-DNM=${CMAKE_NM}"
      "-DCUOBJDUMP=${ECHELON_CUOBJDUMP}" "-DOBJECTS=$<JOIN:$<TARGET_OBJECTS:${target}>,$<COMMA>>")
  endforeach()
endif()
