function(add_rule_library name)
  add_library(${name} OBJECT ${ARGN})
  target_link_libraries(${name} PRIVATE echelon::echelon)
  echelon_import_where_possible(${name})
endfunction()

add_rule_library(rules_kept rules.cu)
# Separable compilation draws warnings of its own from nvcc.
target_compile_options(rules_kept PRIVATE $<$<CUDA_COMPILER_ID:NVIDIA>:-rdc=true>)

set(pattern "BREAK_([a-z0-9_]+)\\)? +// (.*)")
file(STRINGS rules.cu rules REGEX "${pattern}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS rules.cu)
foreach(line IN LISTS rules)
  string(REGEX MATCH "${pattern}" _ "${line}")
  set(rule ${CMAKE_MATCH_1})
  set(message "${CMAKE_MATCH_2}")
  # In a file, since a flag would give each rule module interfaces of its own.
  file(CONFIGURE OUTPUT ${rule}.cu
    CONTENT "#define BREAK_${rule}\n#include \"${CMAKE_CURRENT_SOURCE_DIR}/rules.cu\"\n")
  add_rule_library(rule_${rule} EXCLUDE_FROM_ALL "${CMAKE_CURRENT_BINARY_DIR}/${rule}.cu")
  add_script_test(rule.${rule} first_error.cmake
    "-DBUILD=${CMAKE_BINARY_DIR}" -DTARGET=rule_${rule} "-DMESSAGE=${message}")
  set_tests_properties(${ECHELON_TEST_PREFIX}rule.${rule} PROPERTIES RESOURCE_LOCK "${CMAKE_BINARY_DIR}")
endforeach()
