# The examples of a release, which are in EXAMPLES, as a user's project.
cmake_minimum_required(VERSION 3.28)
project(released LANGUAGES CXX CUDA)
find_package(echelon 0.2 REQUIRED)

# That release's own list of them calls this.
function(echelon_import_where_possible target)
  get_target_property(source ${target} SOURCES)
  if(CMAKE_CUDA_COMPILER_ID STREQUAL "Clang" OR source MATCHES "\\.cpp$")
    echelon_import_modules(${target})
    target_compile_definitions(${target} PRIVATE ECHELON_IMPORT)
  endif()
endfunction()

include_directories("${EXAMPLES}")
enable_testing()
add_subdirectory("${EXAMPLES}" examples)
