add_test_program(collectives_tests SOURCES run_time_blocks.cu static_blocks.cu
  LIBRARIES echelon::collectives)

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
