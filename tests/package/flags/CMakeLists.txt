# Targets that import with different flags. Clang refuses an interface whose flags do not suit.
cmake_minimum_required(VERSION 3.28)
project(flags LANGUAGES CXX CUDA)
find_package(echelon REQUIRED)

function(add_importer name)
  add_executable(${name} flags.cu)
  target_link_libraries(${name} PRIVATE echelon::echelon)
  echelon_import_modules(${name})
endfunction()

if(NOT REFUSED)
  add_importer(plain)
  add_importer(same_flags)

  add_importer(separable)
  set_target_properties(separable PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_STANDARD 23)

  add_importer(several)
  set_target_properties(several PROPERTIES CUDA_ARCHITECTURES "80;90a")
  target_compile_options(several PRIVATE -ffast-math)
  target_compile_definitions(several PRIVATE CUDA_API_PER_THREAD_DEFAULT_STREAM)

  # What CMake finds on a machine with a Hopper GPU.
  set(CMAKE_CUDA_ARCHITECTURES_NATIVE 90-real)
  add_importer(native)
  set_target_properties(native PROPERTIES CUDA_ARCHITECTURES native)
  return()
endif()

add_importer(refused)
if(REFUSED STREQUAL "found no GPU")
  set(CMAKE_CUDA_ARCHITECTURES_NATIVE "No CUDA devices found.")
  set_target_properties(refused PROPERTIES CUDA_ARCHITECTURES native)
elseif(REFUSED STREQUAL "does not link")
  set_target_properties(refused PROPERTIES LINK_LIBRARIES "")
elseif(REFUSED STREQUAL "flag of its own")
  set_source_files_properties(flags.cu PROPERTIES COMPILE_OPTIONS -ffast-math)
elseif(REFUSED STREQUAL "ahead of a module")
  target_compile_options(refused PRIVATE -include cstdio)
endif()
