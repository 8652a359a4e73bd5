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
  "${include}/echelon/hierarchy/*.hpp" "${include}/echelon/local_accessor/*.hpp"
  "${include}/echelon/collectives/*.hpp")
foreach(header linkage hierarchy local_accessor collectives launch/callable launch/declaration
    launch/entry launch/entry_body launch/mutable_members launch/overloads
    launch/shape_name launch/shared_storage jit/entry jit/layout)
  list(APPEND device_headers "${include}/echelon/${header}.hpp")
endforeach()
set(embedded "${CMAKE_CURRENT_BINARY_DIR}/device_headers.embedded.hpp")
_echelon_embed("${embedded}" "constexpr std::string_view device_headers[][2]" "${include}"
  ${device_headers})
add_custom_target(echelon_embed_device_headers DEPENDS "${embedded}")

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
  source/directives.cpp
  source/entry_point.cpp
  source/expansion.cpp
  source/header_finder.cpp
  source/ptx.cpp
  source/runtime_accessor.cpp
  source/sealed.cpp
  source/search_path.cpp
  source/snapshot.cpp
  source/text.cpp
  source/toolkit_reach.cpp
  source/type_names.cpp
  toolkit/installation.cpp
  toolkit/library.cpp
  toolkit/nvjitlink.cpp
  toolkit/nvrtc.cpp
  toolkit/precompiled.cpp
  toolkit/status.cpp
  store/cache.cpp
  store/disk_store.cpp
  store/record.cpp
  build/cached_compile.cpp
  build/compile.cpp
  build/format_1.cpp
  build/image.cpp
  build/link.cpp
  build/link_plan.cpp
  build/remembered_reach.cpp
  load/argument_check.cpp
  load/dropped_libraries.cpp
  load/loaded_code.cpp
  load/loaded_kernel.cpp
  load/object_code.cpp
  link.cpp
  program.cpp
  ranking_table.cpp
  specialization.cpp
  tune.cpp)
add_library(echelon::jit ALIAS echelon_jit)
set_target_properties(echelon_jit PROPERTIES EXPORT_NAME jit)
echelon_own_library(echelon_jit)
add_dependencies(echelon_jit echelon_embed_device_headers)

target_include_directories(echelon_jit PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_include_directories(echelon_jit SYSTEM PRIVATE "${ECHELON_XXHASH_INCLUDE_DIR}")
target_link_libraries(echelon_jit PUBLIC echelon::echelon echelon::jit_toolkit)
echelon_add_modules(echelon_jit INTERFACE ../../modules/echelon.jit.cppm)
