# For clang-tidy: the headers that the build generates, and a command for each file that only
# another build compiles.

add_library(lint_only OBJECT EXCLUDE_FROM_ALL
  benchmarks/compile/check.cu
  benchmarks/compile/chevrons.cu
  benchmarks/compile/echelon.cu
  tests/jit/run/library.cu
  tests/package/consumer/app.cu
  tests/package/consumer/collective.cu
  tests/package/consumer/run_time.cpp
  tests/package/flags/caller.cu
  tests/package/flags/elsewhere.cu
  tests/package/flags/flags.cu)
target_link_libraries(lint_only PRIVATE echelon::jit)
target_compile_definitions(lint_only PRIVATE INCLUDE_ECHELON SHAPES=2 WITH_CHECK)
echelon_embed_source(lint_only kernel_source tests/package/consumer/number.cuh)

add_custom_target(generated_sources)
add_dependencies(generated_sources echelon_embed lint_only_embed_kernel_source
  filter_embed_box_filter_source bench_kernels_embed_box_filter_source
  bench_workers_embed_box_filter_source
  bench_tiles_embed_elementwise_source bench_tiles_embed_rows_source jit_gpu_tests_embed_tiles_source
  jit_gpu_tests_embed_exercise_source random_graph_tests_embed_mixing_source
  jit_tests_embed_standard_uses jit_tests_embed_sine_text jit_tests_embed_sine_bitcode
  cute_product_embed_cute_source 9_specialize_embed_power_source 10_tune_embed_power_source)
foreach(name hopper tiled tma problems ported)
  add_dependencies(generated_sources suite_embed_${name}_source)
endforeach()

# A file that imports needs its interfaces. These modules are otherwise no target's sources.
add_library(lint_modules OBJECT EXCLUDE_FROM_ALL)
target_link_libraries(lint_modules PRIVATE echelon::echelon)
target_include_directories(lint_modules PRIVATE examples/modules/stats/include)
echelon_add_modules(lint_modules examples/modules/stats/stats.cu tests/own_modules/cub_reduce.cu)
foreach(target lint_modules modules_whole modules_separable modules_device_wide outlines geometry
    counters sums 7_module)
  add_custom_target(${target}_interfaces
    DEPENDS "$<TARGET_PROPERTY:${target},MANUALLY_ADDED_DEPENDENCIES>")
  add_dependencies(generated_sources ${target}_interfaces)
endforeach()
