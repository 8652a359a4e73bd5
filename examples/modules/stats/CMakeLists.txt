cmake_minimum_required(VERSION 3.25...4.0)
project(stats LANGUAGES CXX)
if(PROJECT_IS_TOP_LEVEL)
  find_package(echelon REQUIRED)
endif()

# [library]
add_library(stats INTERFACE)
target_sources(stats INTERFACE FILE_SET HEADERS BASE_DIRS include FILES include/stats.cuh)
target_link_libraries(stats INTERFACE echelon::echelon)
echelon_add_modules(stats INTERFACE stats.cu)
# [end]
add_library(stats::stats ALIAS stats)

if(PROJECT_IS_TOP_LEVEL)
  # [install]
  install(TARGETS stats EXPORT stats-targets FILE_SET HEADERS)
  echelon_install_modules(stats)
  install(EXPORT stats-targets NAMESPACE stats:: DESTINATION lib/cmake/stats)
  install(FILES stats-config.cmake DESTINATION lib/cmake/stats)
  # [end]
endif()
