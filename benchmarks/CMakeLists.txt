find_package(benchmark QUIET)
if(NOT benchmark_FOUND OR NOT TARGET echelon::jit)
  message(NOTICE "The benchmarks are left out: they need Google Benchmark and echelon::jit.")
  return()
endif()

set(ECHELON_PEER_INCLUDE_DIR "" CACHE PATH "The headers of a CCCL that has <cuda/launch>")
if(ECHELON_PEER_INCLUDE_DIR AND CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA")
  add_library(peer INTERFACE)
  target_include_directories(peer INTERFACE "${ECHELON_PEER_INCLUDE_DIR}")
  target_compile_features(peer INTERFACE cuda_std_20)
endif()

add_library(benchmark_main STATIC EXCLUDE_FROM_ALL main.cpp)
target_include_directories(benchmark_main PUBLIC ../examples ../src)
target_link_libraries(benchmark_main PUBLIC benchmark::benchmark echelon::jit)
echelon_warnings(benchmark_main)

# Not part of `all`, which the tests wait for.
add_custom_target(benchmarks)
foreach(source collectives.cu jit.cpp kernels.cu launch.cu)
  cmake_path(GET source STEM name)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(bench_${name} PRIVATE benchmark_main)
  echelon_warnings(bench_${name})
  set_target_properties(bench_${name} PROPERTIES CUDA_ARCHITECTURES 90
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
  add_dependencies(benchmarks bench_${name})
endforeach()
target_link_libraries(bench_collectives PRIVATE echelon::collectives)
target_link_libraries(bench_kernels PRIVATE suite)
# The filter asks to unroll a loop, which clang cannot do where it is not specialised.
target_compile_options(bench_kernels PRIVATE $<$<CUDA_COMPILER_ID:Clang>:-Wno-pass-failed>)
echelon_embed_source(bench_kernels box_filter_source ../examples/kernels/box_filter.cuh)

if(TARGET peer)
  add_library(launch_peer OBJECT EXCLUDE_FROM_ALL launch_peer.cu)
  target_link_libraries(launch_peer PRIVATE peer benchmark::benchmark)
  set_target_properties(launch_peer PROPERTIES CUDA_ARCHITECTURES 90)
  target_link_libraries(bench_launch PRIVATE launch_peer)
  target_compile_definitions(bench_launch PRIVATE HAVE_PEER)
endif()

add_subdirectory(compile)
