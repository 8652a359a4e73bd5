find_path(ECHELON_XXHASH_INCLUDE_DIR xxhash.h)
if(NOT TARGET echelon::jit_toolkit)
  message(NOTICE "echelon::jit is left out: the CUDA toolkit lacks NVRTC.")
  return()
elseif(NOT ECHELON_XXHASH_INCLUDE_DIR)
  message(FATAL_ERROR "echelon::jit needs xxhash.h. Install libxxhash-dev, or xxhash from conda-forge, "
    "or set ECHELON_BUILD_JIT to OFF.")
endif()

set(include "${PROJECT_SOURCE_DIR}/include")
file(GLOB device_headers CONFIGURE_DEPENDS
  "${include}/echelon/tiles/*.hpp" "${include}/echelon/hierarchy/*.hpp" "${include}/echelon/local_accessor/*.hpp"
  "${include}/echelon/collectives/*.hpp" "${include}/echelon/grid_value/*.hpp")
list(FILTER device_headers EXCLUDE REGEX "/grid_value/grid_value.hpp$")
file(GLOB_RECURSE standard_headers CONFIGURE_DEPENDS "${include}/echelon/jit/std/*")
foreach(header linkage version hierarchy local_accessor tiles collectives launch/blame launch/callable launch/declaration
    launch/entry launch/entry_body launch/in_place launch/numbers launch/parameters launch/roles
    launch/link launch/shape_name launch/shared_storage graph graph/condition grid_value jit/entry jit/layout)
  list(APPEND device_headers "${include}/echelon/${header}.hpp")
endforeach()
set(embedded "${CMAKE_CURRENT_BINARY_DIR}/device_headers.embedded.hpp")
_echelon_embed("${embedded}" "constexpr std::string_view device_headers[][2]" "${include}"
  ${device_headers} ${standard_headers})

# The library holds the worker's program, so there is nothing to install or to find.
add_executable(echelon_worker EXCLUDE_FROM_ALL tools/worker/main.cpp)
echelon_warnings(echelon_worker)
target_include_directories(echelon_worker PRIVATE "${include}" ..)
target_compile_features(echelon_worker PRIVATE cxx_std_20)
target_compile_options(echelon_worker PRIVATE -fno-exceptions -fno-sanitize=all -pthread)
target_link_options(echelon_worker PRIVATE -fno-sanitize=all -pthread -s LINKER:--as-needed)
set_target_properties(echelon_worker PROPERTIES LINK_LIBRARIES "${CMAKE_DL_LIBS}" SKIP_BUILD_RPATH ON
  RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
set(worker_folder "${CMAKE_CURRENT_BINARY_DIR}/worker-$<CONFIG>")
set(worker "${worker_folder}/worker_program.embedded.hpp")
_echelon_embed("${worker}" "constexpr std::string_view worker_program" ""
  "$<TARGET_FILE:echelon_worker>")
add_custom_target(echelon_embed DEPENDS "${embedded}" "${worker}")
add_dependencies(echelon_embed echelon_worker)

add_library(echelon_jit STATIC
  support/digest.cpp
  support/files.cpp
  support/fork_guard.cpp
  options/architecture.cpp
  options/fields.cpp
  options/options.cpp
  options/parse.cpp
  options/table.cpp
  options/values.cpp
  options/words.cpp
  source/cpp_compile.cpp
  source/directives.cpp
  source/entry_point.cpp
  source/expansion.cpp
  source/header_finder.cpp
  source/image.cpp
  source/nvvm_ir.cpp
  source/ptx.cpp
  source/ptx_constants.cpp
  source/ptx_writes.cpp
  source/runtime_accessor.cpp
  source/sealed.cpp
  source/search_path.cpp
  source/snapshot.cpp
  source/standard_headers.cpp
  source/symbols.cpp
  source/text.cpp
  source/toolkit_reach.cpp
  source/type_names.cpp
  source/type_text.cpp
  tools/constants.cpp
  tools/cpp_compiler.cpp
  tools/driver_linker.cpp
  tools/installation.cpp
  tools/library.cpp
  tools/link_job.cpp
  tools/logs.cpp
  tools/nvjitlink.cpp
  tools/nvrtc.cpp
  tools/nvrtc_failure.cpp
  tools/nvvm.cpp
  tools/precompiled.cpp
  tools/status.cpp
  tools/worker/cores.cpp
  tools/worker/pool.cpp
  tools/worker/spawn.cpp
  tools/worker/worker.cpp
  store/cache.cpp
  store/disk_store.cpp
  store/record.cpp
  store/released.cpp
  store/tunings.cpp
  plan/cpp_step.cpp
  plan/link_plan.cpp
  plan/link_step.cpp
  plan/nvvm_step.cpp
  plan/remembered_reach.cpp
  plan/resolve.cpp
  plan/route.cpp
  run/compile.cpp
  run/scheduler.cpp
  run/serve.cpp
  run/threads.cpp
  load/argument_check.cpp
  load/arguments.cpp
  load/dropped_libraries.cpp
  load/loaded_code.cpp
  load/loaded_kernel.cpp
  load/loaded_variable.cpp
  load/numbers.cpp
  load/object_code.cpp
  load/pointers.cpp
  load/program_code.cpp
  load/tuning_code.cpp
  search/forecast.cpp
  search/landscape.cpp
  search/search.cpp
  tune/agenda.cpp
  tune/combinations.cpp
  tune/first_runs.cpp
  tune/gpu_turn.cpp
  tune/problems.cpp
  tune/progress.cpp
  tune/race.cpp
  tune/ranking_table.cpp
  tune/stopwatch.cpp
  tune/stream_hold.cpp
  tune/timed_runs.cpp
  tune/trials.cpp
  tune/tune.cpp
  tune/tuning_memory.cpp
  kernel_template.cpp
  link.cpp
  program.cpp
  specialization.cpp
  workers.cpp)
add_library(echelon::jit ALIAS echelon_jit)
set_target_properties(echelon_jit PROPERTIES EXPORT_NAME jit)
echelon_own_library(echelon_jit)
add_dependencies(echelon_jit echelon_embed)

target_include_directories(echelon_jit PRIVATE "${CMAKE_CURRENT_BINARY_DIR}" "${worker_folder}")
target_include_directories(echelon_jit SYSTEM PRIVATE "${ECHELON_XXHASH_INCLUDE_DIR}")
target_link_libraries(echelon_jit PUBLIC echelon::echelon echelon::jit_toolkit PRIVATE ${CMAKE_DL_LIBS})
echelon_add_modules(echelon_jit INTERFACE ../../modules/echelon.jit.cppm)
