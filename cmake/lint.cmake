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

add_library(lint_extension OBJECT EXCLUDE_FROM_ALL examples/extension/scaling.cu)
target_link_libraries(lint_extension PRIVATE echelon::echelon nanobind-static)

add_custom_target(generated_sources)
add_dependencies(generated_sources echelon_embed)

function(generate_embedded_sources directory)
  get_directory_property(targets DIRECTORY "${directory}" BUILDSYSTEM_TARGETS)
  list(FILTER targets INCLUDE REGEX "_embed_")
  foreach(target IN LISTS targets)
    add_dependencies(generated_sources ${target})
  endforeach()
  get_directory_property(children DIRECTORY "${directory}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    generate_embedded_sources("${child}")
  endforeach()
endfunction()
generate_embedded_sources("${PROJECT_SOURCE_DIR}")

# A file that imports needs its interfaces. These modules are otherwise no target's sources.
add_library(lint_modules OBJECT EXCLUDE_FROM_ALL)
target_link_libraries(lint_modules PRIVATE echelon::echelon)
target_include_directories(lint_modules PRIVATE examples/modules/stats/include)
echelon_add_modules(lint_modules examples/modules/stats/stats.cu tests/own_modules/cub_reduce.cu)
foreach(target lint_modules modules_whole modules_separable modules_device_wide outlines geometry
    counters sums 11_module)
  add_custom_target(${target}_interfaces
    DEPENDS "$<TARGET_PROPERTY:${target},MANUALLY_ADDED_DEPENDENCIES>")
  add_dependencies(generated_sources ${target}_interfaces)
endforeach()
