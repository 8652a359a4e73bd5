# [config]
include(CMakeFindDependencyMacro)
find_dependency(echelon)
include("${CMAKE_CURRENT_LIST_DIR}/stats-targets.cmake")
# [end]
