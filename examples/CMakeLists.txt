# Each example checks its own result, so each is a test too.
function(test_example name)
  add_test(NAME ${ECHELON_TEST_PREFIX}example.${name} COMMAND ${name})
  set_tests_properties(${ECHELON_TEST_PREFIX}example.${name} PROPERTIES
    SKIP_REGULAR_EXPRESSION "nothing was launched\\.\n"
    ENVIRONMENT "ECHELON_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache")
endfunction()

function(add_example source library)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${library})
  echelon_own_program(${name})
  test_example(${name})
endfunction()

foreach(source demo.cu queries.cu migration.cu stencil.cu transpose.cu histogram.cu pipeline.cu
    arguments.cu tiled_product.cu tma_product.cu solver.cu branches.cu)
  add_example(${source} echelon::echelon)
endforeach()

foreach(source reduction.cu layer_norm.cu compaction.cu)
  add_example(${source} echelon::collectives)
endforeach()

add_subdirectory(modules)
echelon_warnings(row_kernels)
echelon_warnings(row_statistics)
set_target_properties(row_statistics PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
test_example(row_statistics)

add_custom_target(demos DEPENDS demo solver)

if(TARGET echelon::jit)
  foreach(source jit_template.cpp jit_link.cpp jit_parallel.cpp filter.cpp formula.cpp)
    add_example(${source} echelon::jit)
  endforeach()
  echelon_embed_source(filter box_filter_source kernels/box_filter.cuh)
  add_dependencies(demos filter)
endif()
