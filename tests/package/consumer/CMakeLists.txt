# A user's project, which knows echelon only as a package or as a git URL.
cmake_minimum_required(VERSION 3.28)
project(consumer LANGUAGES CXX CUDA)

if(ECHELON_GIT)
  # [fetch]
  include(FetchContent)
  FetchContent_Declare(echelon GIT_REPOSITORY "${ECHELON_GIT}" GIT_TAG main)
  FetchContent_MakeAvailable(echelon)
  # [end]
else()
  # [link]
  find_package(echelon REQUIRED)
  # [end]
endif()

# [link]
add_executable(app app.cu)
target_link_libraries(app PRIVATE echelon::echelon)
if(CMAKE_CUDA_COMPILER_ID STREQUAL "Clang")
  echelon_import_modules(app)
endif()
# [end]

# [jit]
add_executable(run_time run_time.cpp)
target_link_libraries(run_time PRIVATE echelon::jit)
echelon_import_modules(run_time)
echelon_embed_source(run_time kernel_source number.cuh)
# [end]

add_executable(collective collective.cu)
target_link_libraries(collective PRIVATE echelon::collectives)
if(CMAKE_CUDA_COMPILER_ID STREQUAL "Clang")
  echelon_import_modules(collective)
endif()
