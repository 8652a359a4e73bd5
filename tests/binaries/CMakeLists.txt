add_library(open_code OBJECT library.cu)
add_library(hidden_code OBJECT library.cu)
target_compile_definitions(open_code PRIVATE MARK=100)
target_compile_definitions(hidden_code PRIVATE MARK=200)
# Unoptimised, each step of a launch is a symbol that the loader could join.
target_compile_options(open_code PRIVATE $<IF:$<CUDA_COMPILER_ID:NVIDIA>,-Xcompiler=-fno-inline,-fno-inline>)
set_target_properties(hidden_code PROPERTIES CUDA_VISIBILITY_PRESET hidden)
foreach(code open_code hidden_code)
  target_link_libraries(${code} PRIVATE echelon::echelon)
  set_target_properties(${code} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  echelon_warnings(${code})
endforeach()

add_test_program(binaries_tests SOURCES launching.cpp LIBRARIES ${CMAKE_DL_LIBS})
set_target_properties(binaries_tests PROPERTIES ENABLE_EXPORTS ON)

function(add_test_library name code runtime)
  add_library(${name} MODULE $<TARGET_OBJECTS:${code}>)
  target_link_libraries(${name} PRIVATE echelon::echelon ${ARGN})
  set_target_properties(${name} PROPERTIES CUDA_RUNTIME_LIBRARY "${runtime}"
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
  add_dependencies(binaries_tests ${name})
endfunction()

add_test_library(first open_code Static)
add_test_library(second open_code Static)
add_test_library(shared_runtime hidden_code "$<IF:$<CONFIG:Never>,Static,Shared>")
add_test_library(open_plugin open_code Static)
add_test_library(hidden_plugin hidden_code None CUDA::cudart)
add_test_library(sealed_plugin open_code Static)
target_link_options(sealed_plugin PRIVATE LINKER:--exclude-libs,ALL LINKER:--gc-sections)

set(files "$<TARGET_FILE:first>$<SEMICOLON>$<TARGET_FILE:echelon>")
if(TARGET echelon::jit)
  string(APPEND files "$<SEMICOLON>$<TARGET_FILE:echelon_jit>")
endif()
add_script_test(binaries.symbols symbols.cmake "-DNM=${CMAKE_NM}" "-DFILES=${files}" -DCONFIG=$<CONFIG>
  "-DRUNTIME_ELSEWHERE=$<TARGET_FILE:shared_runtime>$<SEMICOLON>$<TARGET_FILE:hidden_plugin>")
