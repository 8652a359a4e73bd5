find_library(ECHELON_NVVM_LIBRARY nvvm REQUIRED HINTS "${CUDAToolkit_BIN_DIR}/../nvvm/lib64"
  PATH_SUFFIXES nvvm/lib64)
find_path(ECHELON_NVVM_INCLUDE_DIR nvvm.h REQUIRED HINTS "${ECHELON_NVVM_LIBRARY}/../../include")

# Inputs for link that only nvcc makes.
set(library "${CMAKE_CURRENT_BINARY_DIR}/library")
set(nvcc "${ECHELON_NVCC}" "${CMAKE_CURRENT_SOURCE_DIR}/run/library.cu")
set(endings fatbin o lto.fatbin whole.fatbin whole.o packed.fatbin a whole.a)
list(TRANSFORM endings PREPEND library. OUTPUT_VARIABLE inputs)
add_custom_command(OUTPUT ${inputs}
  COMMAND ${nvcc} -arch=sm_90 -rdc=true -fatbin -o library.fatbin
  COMMAND ${nvcc} -arch=sm_90 -rdc=true -c -o library.o
  COMMAND ${nvcc} -gencode=arch=compute_90,code=lto_90 -rdc=true -fatbin -o library.lto.fatbin
  COMMAND ${nvcc} -arch=sm_90 -fatbin -o library.whole.fatbin
  COMMAND ${nvcc} -arch=sm_90 -c -o library.whole.o
  COMMAND ${nvcc} -arch=sm_90 -Xfatbin=-compress-all -fatbin -o library.packed.fatbin
  COMMAND ${nvcc} -lib library.o -o library.a
  COMMAND ${nvcc} -lib library.whole.o -o library.whole.a
  DEPENDS run/library.cu VERBATIM)
add_custom_target(link_inputs DEPENDS ${inputs})

add_executable(compile_once store/compile_once.cpp)
add_executable(compile_late tools/compile_late.cpp)
add_executable(deployed tools/deployed.cpp)
add_executable(with_workers tools/with_workers.cpp)
add_executable(cute_product EXCLUDE_FROM_ALL cutlass/cute_product.cpp)
target_include_directories(cute_product PRIVATE ../../examples)
echelon_embed_source(cute_product cute_source cutlass/product.cuh)
foreach(program compile_once compile_late deployed with_workers cute_product)
  target_link_libraries(${program} PRIVATE echelon::jit)
  echelon_warnings(${program})
endforeach()
add_test(NAME ${ECHELON_TEST_PREFIX}jit.compiles_in_destructors COMMAND compile_late)
add_script_test(jit.deployed tools/deployed.cmake "-DPROGRAM=$<TARGET_FILE:deployed>"
  "-DWORK=${CMAKE_CURRENT_BINARY_DIR}/deployment")

add_library(compiling_plugin MODULE tools/plugin.cpp)
target_link_libraries(compiling_plugin PRIVATE echelon::jit)
target_compile_options(compiling_plugin PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
set_target_properties(compiling_plugin PROPERTIES CXX_VISIBILITY_PRESET hidden)
echelon_warnings(compiling_plugin)
foreach(workers own shared)
  add_executable(unloading_${workers} tools/unloading.cpp)
  target_link_libraries(unloading_${workers} PRIVATE ${CMAKE_DL_LIBS})
  target_compile_features(unloading_${workers} PRIVATE cxx_std_20)
  echelon_warnings(unloading_${workers})
  add_test(NAME ${ECHELON_TEST_PREFIX}jit.plugin_with_${workers}_workers
    COMMAND unloading_${workers} $<TARGET_FILE:compiling_plugin>)
endforeach()
target_link_libraries(unloading_shared PRIVATE echelon::jit)
target_compile_definitions(unloading_shared PRIVATE SHARES_WORKERS)
set_target_properties(unloading_shared PROPERTIES ENABLE_EXPORTS ON)

add_executable(lending tools/lending.cpp)
target_link_libraries(lending PRIVATE echelon::jit ${CMAKE_DL_LIBS})
echelon_warnings(lending)
add_test(NAME ${ECHELON_TEST_PREFIX}jit.template_outlives_plugin COMMAND lending $<TARGET_FILE:compiling_plugin>)

add_test_program(jit_tests SANITIZED LIBRARIES echelon::jit "${ECHELON_NVVM_LIBRARY}" SOURCES
  options/effects.cpp
  options/spellings.cpp
  options/table.cpp
  source/directives.cpp
  source/headers.cpp
  source/macros.cpp
  source/signatures.cpp
  source/standard.cpp
  source/type_text.cpp
  tools/constants.cpp
  tools/installation.cpp
  tools/precompiled.cpp
  tools/workers.cpp
  store/processes.cpp
  store/shipped.cpp
  store/storage.cpp
  store/tunings.cpp
  run/background.cpp
  run/jobs.cpp
  run/link.cpp
  run/linkers.cpp
  run/model.cpp
  run/nvvm.cpp
  run/targets.cpp
  run/validity.cpp
  load/arguments.cpp
  load/checked.cpp
  load/graph.cpp
  load/lists.cpp
  load/sharing.cpp
  load/variables.cpp
  search/search.cpp
  tune/compiling.cpp
  tune/ranking.cpp
  tune/reports.cpp
  tune/searching.cpp
  tune/timing.cpp
  tune/turns.cpp
  tune/winners.cpp
  kernel_template.cpp
  program.cpp
  specialize.cpp)
add_dependencies(jit_tests compile_once link_inputs with_workers)
echelon_embed_source(jit_tests standard_uses source/standard_uses.cuh)
echelon_embed_source(jit_tests sine_text run/sine.ll)
echelon_embed_source(jit_tests sine_bitcode run/sine.bc)
set_property(SOURCE options/table.cpp PROPERTY INCLUDE_DIRECTORIES "${ECHELON_NVVM_INCLUDE_DIR}")
set_property(SOURCE store/processes.cpp PROPERTY COMPILE_DEFINITIONS
  "COMPILE_ONCE=\"$<TARGET_FILE:compile_once>\"")
set_property(SOURCE tools/workers.cpp PROPERTY COMPILE_DEFINITIONS
  "WITH_WORKERS=\"$<TARGET_FILE:with_workers>\"")
set_property(SOURCE run/link.cpp run/linkers.cpp
  PROPERTY COMPILE_DEFINITIONS "LIBRARY=\"${library}\"")

add_executable(use_cache EXCLUDE_FROM_ALL run/released/use_cache.cpp ../support/model_driver.cpp)
target_include_directories(use_cache PRIVATE .. ../../src)
target_link_libraries(use_cache PRIVATE echelon::jit)
echelon_warnings(use_cache)
# Each builds a release, which one compiler is enough for.
function(add_release_test number commit shares_keys)
  add_script_test(jit.cache_of_release_${number} run/released/share_cache.cmake
    "-DSOURCE=${PROJECT_SOURCE_DIR}" "-DWORK=${CMAKE_CURRENT_BINARY_DIR}/released-${number}"
    -DCOMMIT=${commit} -DSHARES_KEYS=${shares_keys} -DCUDA_VERSION=${CUDAToolkit_VERSION}
    "-DTODAY=$<TARGET_FILE:use_cache>" "-DCXX=${CMAKE_CXX_COMPILER}" "-DNVCC=${ECHELON_NVCC}"
    "-DXXHASH=${ECHELON_XXHASH_INCLUDE_DIR}")
  set_tests_properties(${ECHELON_TEST_PREFIX}jit.cache_of_release_${number} PROPERTIES
    COST 100 SKIP_REGULAR_EXPRESSION "has no commit")
endfunction()
if(ECHELON_TEST_MATRIX AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set_target_properties(use_cache PROPERTIES EXCLUDE_FROM_ALL OFF)
  add_release_test(1 3236ff2 OFF)
  add_release_test(2 93b5064 ON)
endif()

add_test_program(jit_allocation_tests LIBRARIES echelon::jit
  SOURCES load/allocation.cpp ../support/allocations.cpp)
add_test_program(jit_gpu_tests LIBRARIES echelon::collectives echelon::jit suite
  SOURCES load/gpu.cu load/in_kernel.cu load/serving.cu load/suite.cpp load/tiles.cu)
echelon_embed_source(jit_gpu_tests tiles_source ../tiles/kernels.cuh)
echelon_embed_source(jit_gpu_tests exercise_source ../collectives/exercise.cuh)

# Another process on the GPU disturbs the times.
add_test_program(tune_gpu_tests SERIAL LIBRARIES echelon::jit SOURCES tune/gpu.cu)

add_executable(tune_fault tune/fault.cu)
target_link_libraries(tune_fault PRIVATE test_support echelon::jit)
echelon_own_program(tune_fault)
add_test(NAME ${ECHELON_TEST_PREFIX}jit.tune_fault COMMAND tune_fault)
set_tests_properties(${ECHELON_TEST_PREFIX}jit.tune_fault PROPERTIES SKIP_RETURN_CODE 4)

foreach(subject directives flags record)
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
