# Installs a provider's `units` and its `manifest` to `destination`. They are sources, since an
# interface must be built with the flags of the target that imports it.

cmake_policy(VERSION 3.25...4.0)
set(text "")

if(graph)
  include("${CMAKE_CURRENT_LIST_DIR}/command.cmake")
  include("${flags}")
  target_flags(flags "${own_COMPILE_DEFINITIONS}" "${own_flags}" "${own_COMPILE_OPTIONS}")
  split_flags("${flags}")
  list(FILTER text_flags INCLUDE REGEX "^-(D|U|Wno-)")
  string(APPEND text "set(own_COMPILE_OPTIONS [==[${text_flags}]==])\n"
    "set(own_passes ${own_passes})\nset(own_separable ${own_separable})\n")

  # An implementation unit is in the library, and its source stays at home.
  set(units)
  function(unit folder source module imports)
    if(NOT module STREQUAL "")
      set(units ${units} "${source}" PARENT_SCOPE)
    endif()
  endfunction()
  include("${graph}")
endif()

list(GET units 0 base)
cmake_path(GET base PARENT_PATH base)
foreach(unit IN LISTS units)
  cmake_path(IS_PREFIX base "${unit}" inside)
  while(NOT inside)
    cmake_path(GET base PARENT_PATH base)
    cmake_path(IS_PREFIX base "${unit}" inside)
  endwhile()
endforeach()

if(NOT IS_ABSOLUTE "${destination}")
  string(PREPEND destination "${CMAKE_INSTALL_PREFIX}/")
endif()
set(names)
foreach(unit IN LISTS units)
  cmake_path(RELATIVE_PATH unit BASE_DIRECTORY "${base}" OUTPUT_VARIABLE name)
  cmake_path(GET name PARENT_PATH folder)
  cmake_path(APPEND destination ${folder} OUTPUT_VARIABLE folder)
  file(INSTALL DESTINATION "${folder}" TYPE FILE FILES "${unit}")
  list(APPEND names "${name}")
endforeach()

file(CONFIGURE OUTPUT "${manifest}" @ONLY CONTENT [=[
@text@set(own_units [==[@names@]==])
list(TRANSFORM own_units PREPEND "${CMAKE_CURRENT_LIST_DIR}/")
]=])
file(INSTALL DESTINATION "${destination}" TYPE FILE FILES "${manifest}")
