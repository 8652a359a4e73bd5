# A library of `source`, whose rules are all kept, and a test for each rule that it can break.
function(add_rules source library)
  cmake_path(GET source STEM kept)
  set(targets ${kept}_kept)

  set(pattern "BREAK_([a-z0-9_]+)\\)? +// (.*)")
  file(STRINGS ${source} rules REGEX "${pattern}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  foreach(line IN LISTS rules)
    string(REGEX MATCH "${pattern}" _ "${line}")
    set(rule ${CMAKE_MATCH_1})
    add_script_test(rule.${rule} first_error.cmake
      "-DBUILD=${CMAKE_BINARY_DIR}" -DTARGET=rule_${rule} "-DMESSAGE=${CMAKE_MATCH_2}")
    set_tests_properties(${ECHELON_TEST_PREFIX}rule.${rule} PROPERTIES RESOURCE_LOCK "${CMAKE_BINARY_DIR}")
    # In a file, since a flag would give each rule module interfaces of its own.
    file(CONFIGURE OUTPUT ${rule}.cu
      CONTENT "#define BREAK_${rule}\n#include \"${CMAKE_CURRENT_SOURCE_DIR}/${source}\"\n")
    add_library(rule_${rule} OBJECT EXCLUDE_FROM_ALL "${CMAKE_CURRENT_BINARY_DIR}/${rule}.cu")
    list(APPEND targets rule_${rule})
  endforeach()

  add_library(${kept}_kept OBJECT ${source})
  # Separable compilation draws warnings of its own from nvcc.
  if(CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA")
    target_compile_options(${kept}_kept PRIVATE -rdc=true)
  endif()
  foreach(target IN LISTS targets)
    target_link_libraries(${target} PRIVATE test_support ${library})
    echelon_warnings(${target})
    echelon_import_where_possible(${target})
  endforeach()
endfunction()

add_rules(rules.cu echelon::echelon)
add_rules(in_kernel.cu echelon::collectives)
add_rules(tiles.cu echelon::collectives)
add_rules(grid_values.cu echelon::collectives)
if(TARGET echelon::jit)
  add_rules(serving.cu echelon::jit)
endif()
