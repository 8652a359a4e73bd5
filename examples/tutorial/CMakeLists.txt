# The project of docs/tutorial.md. Beside each program is what it prints.
# [1]
cmake_minimum_required(VERSION 3.25)
project(tutorial LANGUAGES CXX CUDA)

add_executable(1_chevrons 1_chevrons.cu)
# [end]

if(PROJECT_IS_TOP_LEVEL)
  # [2]
  find_package(echelon 0.3 REQUIRED)
  # [end]
endif()
# [2]
add_executable(2_launch 2_launch.cu)
target_link_libraries(2_launch PRIVATE echelon::echelon)
# [end]

# [3]
add_executable(3_hierarchy 3_hierarchy.cu)
target_link_libraries(3_hierarchy PRIVATE echelon::echelon)
# [end]

# [4]
add_executable(4_tiles 4_tiles.cu)
target_link_libraries(4_tiles PRIVATE echelon::echelon)
# [end]

# [5]
add_executable(5_shared 5_shared.cu)
target_link_libraries(5_shared PRIVATE echelon::echelon)
# [end]

# [6]
add_executable(6_collectives 6_collectives.cu)
target_link_libraries(6_collectives PRIVATE echelon::collectives)
# [end]

# [7]
add_executable(7_grid_sum 7_grid_sum.cu)
target_link_libraries(7_grid_sum PRIVATE echelon::collectives)
# [end]

# [8]
add_executable(8_graph 8_graph.cu)
target_link_libraries(8_graph PRIVATE echelon::echelon)
# [end]

if(TARGET echelon::jit)
  # [9]
  add_executable(9_specialize 9_specialize.cpp)
  target_link_libraries(9_specialize PRIVATE echelon::jit)
  echelon_embed_source(9_specialize power_source power.cuh)
  # [end]

  # [10]
  add_executable(10_tune 10_tune.cpp)
  target_link_libraries(10_tune PRIVATE echelon::jit)
  echelon_embed_source(10_tune power_source power.cuh)
  # [end]
endif()

# [11]
if(CMAKE_CUDA_COMPILER_ID STREQUAL "Clang")
  add_library(sums STATIC)
  target_link_libraries(sums PUBLIC echelon::echelon)
  echelon_add_modules(sums sums.cu)

  add_executable(11_module 11_module.cu)
  target_link_libraries(11_module PRIVATE sums)
  echelon_import_modules(11_module)
endif()
# [end]
