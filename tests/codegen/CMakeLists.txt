find_program(ECHELON_CUOBJDUMP cuobjdump HINTS "${CUDAToolkit_BIN_DIR}")
if(NOT ECHELON_CUOBJDUMP OR NOT CMAKE_BUILD_TYPE STREQUAL "Release")
  message(NOTICE "The machine code is not tested: that needs cuobjdump and a Release build.")
  return()
endif()

add_library(twins OBJECT twins.cu)
target_link_libraries(twins PRIVATE test_support)
set_target_properties(twins PROPERTIES CUDA_ARCHITECTURES 90)
echelon_warnings(twins)
echelon_import_where_possible(twins)

file(STRINGS twins.cu kernels REGEX "^KERNEL [a-z0-9_]+_echelon")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS twins.cu)
list(TRANSFORM kernels REPLACE "^KERNEL ([a-z0-9_]+)_echelon.*" "\\1")

# A stride cannot overflow, as these twins can. That costs instructions or registers outside the loop.
set(spare_instructions_block_stride 2)
set(spare_instructions_fixed_stride 1)
set(spare_instructions_lanes_stride 5)
set(spare_instructions_plane_stride 5)
set(spare_instructions_warp_stride 5)
set(spare_registers_fixed_stride 2)
set(spare_registers_int_stride 2)
set(spare_registers_plane_stride 4)

foreach(kernel IN LISTS kernels)
  add_script_test(codegen.${kernel} compare.cmake "-DCUOBJDUMP=${ECHELON_CUOBJDUMP}"
    "-DOBJECT=$<TARGET_OBJECTS:twins>" -DECHELON=${kernel}_echelon -DTWIN=${kernel}_twin
    -DSPARE_INSTRUCTIONS=0${spare_instructions_${kernel}} -DSPARE_REGISTERS=0${spare_registers_${kernel}})
endforeach()

add_library(tiled OBJECT tiled.cu)
target_link_libraries(tiled PRIVATE test_support echelon::collectives)
set_target_properties(tiled PROPERTIES CUDA_ARCHITECTURES 90)
echelon_warnings(tiled)
echelon_import_where_possible(tiled)
# A kernel, its loads and its stores of 16 bytes, and whether those loads are read-only.
foreach(row "3addILi8,2,1,ON" "3addILi16,4,2,ON" "8rms_norm,4,2,ON" "add_rms_norm,6,4,OFF"
    "softmax,4,4,OFF" "silu,2,1,OFF" "argmax,4,0,OFF" "quantize,4,0,OFF" "widen_bytes,1,4,OFF")
  string(REGEX MATCH "^[0-9]*([^,]+)" _ "${row}")
  add_script_test(codegen.tiles.${CMAKE_MATCH_1} wide.cmake "-DCUOBJDUMP=${ECHELON_CUOBJDUMP}"
    "-DOBJECT=$<TARGET_OBJECTS:tiled>" "-DROW=${row}")
endforeach()

if(ECHELON_TEST_MATRIX AND CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA")
  add_script_test(codegen.barriers barriers.cmake "-DNVCC=${ECHELON_NVCC}"
    "-DHOST=${CMAKE_CXX_COMPILER}" "-DROOT=${PROJECT_SOURCE_DIR}")
endif()

if(TARGET suite)
  add_script_test(codegen.names names.cmake "-DCUOBJDUMP=${ECHELON_CUOBJDUMP}"
    "-DOBJECT=$<TARGET_OBJECTS:suite>")
  foreach(kernel tiled_product tma_product wide_stencil softmax layer_norm transposition
      sparse_product scaled_sum table_filter member_filter)
    string(REPLACE member table twin ${kernel})
    add_script_test(codegen.suite.${kernel} compare.cmake "-DCUOBJDUMP=${ECHELON_CUOBJDUMP}"
      "-DOBJECT=$<TARGET_OBJECTS:suite>" -DECHELON=entry[A-Za-z0-9_]*${kernel} -DTWIN=handwritten[A-Za-z0-9_]*${twin})
  endforeach()
endif()
