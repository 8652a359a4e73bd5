# The projects below and benchmarks/suite have these flags too, and so share their interfaces.
add_compile_options("${ECHELON_WARNINGS}")
include_directories("${PROJECT_SOURCE_DIR}/examples")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

# Each example checks its own result, so each is a test too.
# ARGN is a command that runs it.
function(test_example name)
  add_test(NAME ${ECHELON_TEST_PREFIX}example.${name} COMMAND ${ARGN} $<TARGET_FILE:${name}>)
  set_tests_properties(${ECHELON_TEST_PREFIX}example.${name} PROPERTIES
    SKIP_REGULAR_EXPRESSION "nothing was launched\\.\n"
    ENVIRONMENT "ECHELON_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache")
endfunction()

function(add_example source library)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${library})
  echelon_import_where_possible(${name})
  test_example(${name})
endfunction()

foreach(source queries.cu migration.cu stencil.cu transpose.cu histogram.cu pipeline.cu
    arguments.cu tiled_product.cu tma_product.cu branches.cu)
  add_example(${source} echelon::echelon)
endforeach()

foreach(source demo.cu rows.cu reduction.cu layer_norm.cu compaction.cu solver.cu)
  add_example(${source} echelon::collectives)
endforeach()

if(ECHELON_HAS_THRUST)
  add_subdirectory(modules)
  test_example(row_statistics)
endif()

if(ECHELON_TEST_MATRIX)
  add_subdirectory(tutorial)
  # The other steps get this from echelon.
  target_compile_options(1_chevrons PRIVATE $<$<CUDA_COMPILER_ID:Clang>:-Wno-unknown-cuda-version>)
  get_directory_property(steps DIRECTORY tutorial BUILDSYSTEM_TARGETS)
  list(FILTER steps INCLUDE REGEX "^[0-9]+_[a-z]+$")
  foreach(step IN LISTS steps)
    test_example(${step} "${CMAKE_COMMAND}" "-DEXPECTED=${CMAKE_CURRENT_SOURCE_DIR}/tutorial/${step}.txt"
      -P "${PROJECT_SOURCE_DIR}/tests/docs/prints.cmake")
  endforeach()
endif()

add_custom_target(demos DEPENDS demo solver)

if(TARGET echelon::jit)
  foreach(source jit_template.cpp jit_link.cpp jit_parallel.cpp filter.cpp formula.cpp
      searched_product.cpp serving.cu)
    add_example(${source} echelon::jit)
  endforeach()
  echelon_embed_source(filter box_filter_source kernels/box_filter.cuh)
  echelon_embed_source(searched_product product_source kernels/product_family.cuh)
  target_link_libraries(serving PRIVATE echelon::collectives)
  echelon_embed_source(serving serving_source kernels/serving.cuh)
  add_dependencies(demos filter)
endif()
