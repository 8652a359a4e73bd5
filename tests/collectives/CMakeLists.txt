add_test_program(collectives_tests SOURCES operands.cu run_time_blocks.cu small_calls.cu static_blocks.cu
  LIBRARIES echelon::collectives)

add_executable(partial partial.cu)
target_include_directories(partial PRIVATE ../../examples)
target_link_libraries(partial PRIVATE echelon::collectives)
echelon_warnings(partial)
set_target_properties(partial PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
foreach(case lanes warp warps ended_warps waiting_warps waiting_lanes cluster tile)
  add_test(NAME ${ECHELON_TEST_PREFIX}debug.partial_${case} COMMAND partial ${case})
  set_tests_properties(${ECHELON_TEST_PREFIX}debug.partial_${case} PROPERTIES SKIP_RETURN_CODE 4
    TIMEOUT 60 RUN_SERIAL ON
    PASS_REGULAR_EXPRESSION "partial.cu:1000: [^\n]*reduce[^\n]*only some threads.*correct")
endforeach()

if(NOT ECHELON_TEST_MATRIX)
  return()
endif()
foreach(architecture 75 80)
  set(library collectives_for_${architecture})
  add_library(${library} OBJECT old_architecture.cu)
  set_target_properties(${library} PROPERTIES CUDA_ARCHITECTURES ${architecture})
  target_compile_definitions(${library} PRIVATE "ARCHITECTURE=\"${architecture}\"")
  target_compile_options(${library} PRIVATE $<$<CUDA_COMPILER_ID:Clang>:--cuda-include-ptx=all>)
  target_link_libraries(${library} PRIVATE test_support echelon::collectives)
  echelon_warnings(${library})
  target_link_libraries(collectives_tests PRIVATE ${library})
endforeach()
