find_library(ECHELON_NVVM_LIBRARY nvvm REQUIRED HINTS "${CUDAToolkit_BIN_DIR}/../nvvm/lib64"
  PATH_SUFFIXES nvvm/lib64)
find_path(ECHELON_NVVM_INCLUDE_DIR nvvm.h REQUIRED HINTS "${ECHELON_NVVM_LIBRARY}/../../include")

# Inputs for link that only nvcc makes.
set(library "${CMAKE_CURRENT_BINARY_DIR}/library")
set(nvcc "${ECHELON_NVCC}" -arch=sm_90 -rdc=true "${CMAKE_CURRENT_SOURCE_DIR}/code/library.cu")
add_custom_command(OUTPUT library.fatbin library.o
  COMMAND ${nvcc} -fatbin -o library.fatbin
  COMMAND ${nvcc} -c -o library.o
  DEPENDS code/library.cu VERBATIM)
add_custom_target(link_inputs DEPENDS library.fatbin library.o)

add_executable(compile_once cache/compile_once.cpp)
target_link_libraries(compile_once PRIVATE echelon::jit)
echelon_warnings(compile_once)

add_test_program(jit_tests SANITIZED LIBRARIES echelon::jit "${ECHELON_NVVM_LIBRARY}" SOURCES
  cache/processes.cpp
  cache/storage.cpp
  cache/validity.cpp
  code/link.cpp
  compile/includes.cpp
  compile/program.cpp
  compile/toolkit.cpp
  launch/arguments.cpp
  options/effects.cpp
  options/spellings.cpp
  options/table.cpp
  specialize/specialize.cpp
  specialize/tune.cpp)
add_dependencies(jit_tests compile_once link_inputs)
set_property(SOURCE options/table.cpp PROPERTY INCLUDE_DIRECTORIES "${ECHELON_NVVM_INCLUDE_DIR}")
set_property(SOURCE cache/processes.cpp PROPERTY COMPILE_DEFINITIONS
  "COMPILE_ONCE=\"$<TARGET_FILE:compile_once>\"")
set_property(SOURCE code/link.cpp PROPERTY COMPILE_DEFINITIONS
  "LIBRARY_FATBIN=\"${library}.fatbin\"" "LIBRARY_OBJECT=\"${library}.o\"")

add_test_program(jit_allocation_tests LIBRARIES echelon::jit
  SOURCES launch/allocation.cpp ../support/allocations.cpp)
add_test_program(jit_gpu_tests LIBRARIES echelon::jit suite SOURCES launch/gpu.cu launch/suite.cpp)

foreach(subject flags record)
  add_executable(fuzz_${subject} EXCLUDE_FROM_ALL fuzz/${subject}.cpp)
  target_link_libraries(fuzz_${subject} PRIVATE echelon::jit)
  target_include_directories(fuzz_${subject} PRIVATE ../../src)
  target_link_options(fuzz_${subject} PRIVATE -fsanitize=fuzzer)
  if(ECHELON_SANITIZE MATCHES address)
    add_dependencies(sanitized_tests fuzz_${subject})
    add_test(NAME fuzz.${subject} COMMAND fuzz_${subject} -seed=1 -runs=100000 -max_len=200
      "-dict=${CMAKE_CURRENT_SOURCE_DIR}/fuzz/${subject}.dict")
    set_tests_properties(fuzz.${subject} PROPERTIES LABELS sanitized)
  endif()
endforeach()
