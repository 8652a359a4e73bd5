cmake_minimum_required(VERSION 3.25...4.0)

file(STRINGS include/echelon/version.hpp version REGEX "^#define ECHELON_VERSION_[A-Z]+ [0-9]+")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/echelon/version.hpp)
string(REGEX MATCHALL "[0-9]+" version "${version}")
list(JOIN version . version)

project(echelon
  VERSION ${version}
  DESCRIPTION "Typed CUDA kernel launches for C++20"
  LANGUAGES CXX)

option(ECHELON_BUILD_JIT "Build echelon::jit where NVRTC is found. It needs xxHash" ON)
option(ECHELON_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(ECHELON_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(ECHELON_BUILD_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(ECHELON_BUILD_PYTHON "Build the Python package, as pip does" OFF)
option(ECHELON_INSTALL "Make install rules" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

if(ECHELON_BUILD_TESTS OR ECHELON_BUILD_EXAMPLES OR ECHELON_BUILD_BENCHMARKS)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES "75;90" CACHE STRING "GPU architectures")
  endif()
  enable_language(CUDA)
endif()

# Only targets that import are scanned, and echelon_import_modules marks those.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

include(GNUInstallDirs)
find_package(CUDAToolkit 12.5 REQUIRED GLOBAL)
include(cmake/echelon-toolkit.cmake)
include(cmake/echelon-embed.cmake)
include(cmake/echelon-modules.cmake)
include(cmake/development.cmake)

add_subdirectory(src)

if(ECHELON_BUILD_PYTHON)
  add_subdirectory(python)
endif()
if(ECHELON_BUILD_TESTS)
  enable_testing()
endif()
if(ECHELON_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(TARGET echelon::jit AND (ECHELON_BUILD_TESTS OR ECHELON_BUILD_BENCHMARKS))
  add_subdirectory(benchmarks/suite)
endif()
if(ECHELON_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
if(ECHELON_BUILD_TESTS)
  add_subdirectory(tests)
endif()
if(ECHELON_LINT)
  include(cmake/lint.cmake)
endif()
if(ECHELON_INSTALL)
  include(cmake/install.cmake)
endif()
