# Interfaces for C++ files: CMake's own module support, in a library for each set of flags.

function(_echelon_add_cxx_interface library unit target)
  cmake_path(GET unit PARENT_PATH directory)
  add_library(${library} STATIC EXCLUDE_FROM_ALL)
  target_sources(${library} PUBLIC
    FILE_SET CXX_MODULES BASE_DIRS "${directory}" FILES "${unit}")
  target_compile_features(${library} PUBLIC cxx_std_20)
  target_link_libraries(${library} PRIVATE echelon::echelon)
  # GCC 14 forgets [[maybe_unused]] in an interface, and would warn in each file that imports it.
  target_include_directories(${library} SYSTEM PRIVATE
    "$<TARGET_PROPERTY:echelon::echelon,INTERFACE_INCLUDE_DIRECTORIES>")

  get_property(properties GLOBAL PROPERTY ECHELON_FLAG_PROPERTIES)
  foreach(property IN LISTS properties)
    set_property(TARGET ${library} APPEND PROPERTY ${property}
      "$<TARGET_PROPERTY:${target},${property}>")
  endforeach()
  foreach(property CXX_STANDARD CXX_EXTENSIONS CXX_VISIBILITY_PRESET VISIBILITY_INLINES_HIDDEN
      POSITION_INDEPENDENT_CODE COMPILE_FLAGS)
    get_property(value TARGET ${target} PROPERTY ${property})
    set_property(TARGET ${library} PROPERTY ${property} ${value})
  endforeach()
endfunction()

function(_echelon_import_cxx target links)
  # The other modules have device code.
  _echelon_providers(providers ${links})
  list(FILTER providers INCLUDE REGEX "^echelon(\\.echelon|[._]jit)?$")
  if(NOT providers)
    return()
  endif()

  set(version "${CMAKE_CXX_COMPILER_VERSION}")
  set(way_out "Include the headers instead")
  if(CMAKE_VERSION VERSION_LESS 3.28)
    _echelon_refuse("C++ files need CMake 3.28 to import, and this is ${CMAKE_VERSION}. ${way_out}")
  elseif(NOT CMAKE_GENERATOR MATCHES "^Ninja")
    _echelon_refuse("CMake builds C++ modules with Ninja, not ${CMAKE_GENERATOR}. Pass -G Ninja")
  elseif(NOT (CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND version VERSION_GREATER_EQUAL 19)
      AND NOT (CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND version VERSION_GREATER_EQUAL 14))
    _echelon_refuse("C++ files need GCC 14 or a recent clang to import, and this is "
      "${CMAKE_CXX_COMPILER_ID} ${version}. ${way_out}")
  elseif(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND version VERSION_GREATER_EQUAL 15
      AND CUDAToolkit_VERSION VERSION_LESS 13.1)
    _echelon_refuse("GCC ${version} refuses a module over the CCCL of CUDA ${CUDAToolkit_VERSION}. "
      "Use GCC 14 or clang, or include the headers")
  endif()

  _echelon_interface_name(${target} CXX "${links}" "" name)
  set(libraries)
  foreach(provider IN LISTS providers)
    get_property(unit GLOBAL PROPERTY ECHELON_${provider}_UNITS)
    set(library ${name}_${provider})
    if(NOT TARGET ${library})
      _echelon_add_cxx_interface(${library} "${unit}" ${target})
      target_link_libraries(${library} PUBLIC ${libraries})
    endif()
    list(APPEND libraries ${library})
  endforeach()

  # As properties, since target_link_libraries would tie the target to one of its two signatures.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${libraries})
  foreach(library IN LISTS libraries)
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES
      "$<BUILD_LOCAL_INTERFACE:$<LINK_ONLY:${library}>>")
  endforeach()
  set_property(TARGET ${target} PROPERTY CXX_SCAN_FOR_MODULES ON)
  _echelon_bypass_ccache(${target} CXX)
endfunction()
