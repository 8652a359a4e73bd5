find_path(ECHELON_XXHASH_INCLUDE_DIR xxhash.h)
find_path(ECHELON_NVJITLINK_INCLUDE_DIR nvJitLink.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
if(NOT TARGET echelon::jit_toolkit OR NOT ECHELON_NVJITLINK_INCLUDE_DIR)
  message(NOTICE "echelon::jit is left out: the CUDA toolkit lacks NVRTC or nvJitLink.")
  return()
elseif(NOT ECHELON_XXHASH_INCLUDE_DIR)
  message(NOTICE "echelon::jit is left out: it needs xxhash.h, from libxxhash-dev or xxhash.")
  return()
endif()

set(include "${PROJECT_SOURCE_DIR}/include")
file(GLOB device_headers CONFIGURE_DEPENDS
  "${include}/echelon/hierarchy/*.hpp" "${include}/echelon/local_accessor/*.hpp")
foreach(header linkage hierarchy local_accessor launch/callable launch/declaration launch/entry
    launch/mutable_members launch/overloads
    jit/entry jit/layout)
  list(APPEND device_headers "${include}/echelon/${header}.hpp")
endforeach()
set(embedded "${CMAKE_CURRENT_BINARY_DIR}/device_headers.embedded.hpp")
_echelon_embed("${embedded}" "constexpr std::string_view device_headers[][2]" "${include}"
  ${device_headers})
add_custom_target(echelon_embed_device_headers DEPENDS "${embedded}")

add_library(echelon_jit STATIC
  cache/artifact.cpp
  cache/cache.cpp
  cache/dependencies.cpp
  cache/disk_store.cpp
  cache/record.cpp
  code/image.cpp
  code/link.cpp
  code/loaded_code.cpp
  code/object_code.cpp
  compile/compile.cpp
  compile/header_trace.cpp
  compile/include_scan.cpp
  compile/marked_headers.cpp
  compile/nvrtc_job.cpp
  compile/nvrtc_library.cpp
  compile/nvrtc_program.cpp
  compile/precompiled.cpp
  compile/program.cpp
  compile/source_text.cpp
  compile/toolkit.cpp
  launch/argument_check.cpp
  launch/loaded_kernel.cpp
  launch/runtime_accessor.cpp
  launch/type_names.cpp
  options/architecture.cpp
  options/options.cpp
  options/parse.cpp
  options/settings.cpp
  options/table.cpp
  options/values.cpp
  options/words.cpp
  specialize/ranking_table.cpp
  specialize/specialization_state.cpp
  specialize/tune.cpp
  support/digest.cpp
  support/files.cpp
  support/scratch.cpp
  support/status.cpp)
add_library(echelon::jit ALIAS echelon_jit)
set_target_properties(echelon_jit PROPERTIES EXPORT_NAME jit)
echelon_own_library(echelon_jit)
add_dependencies(echelon_jit echelon_embed_device_headers)

target_include_directories(echelon_jit PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_include_directories(echelon_jit SYSTEM PRIVATE "${ECHELON_XXHASH_INCLUDE_DIR}")
target_link_libraries(echelon_jit PUBLIC echelon::echelon echelon::jit_toolkit)
