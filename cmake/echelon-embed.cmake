# echelon_embed_source(<target> <name> <file>)
#
# Gives the target a header "<name>.embedded.hpp" that defines `std::string_view <name>` as the text
# of <file>, and remakes it when the file changes.

include_guard(GLOBAL)

function(_echelon_embed output declaration base)
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/echelon-embed-script.cmake")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${output}" "-DDECLARATION=${declaration}" "-DBASE=${base}"
      "-DFILES=${ARGN}" -P "${script}"
    DEPENDS ${ARGN} "${script}"
    VERBATIM)
endfunction()

function(echelon_embed_source target name file)
  if(ARGN)
    message(FATAL_ERROR "echelon_embed_source takes one file, but also got: ${ARGN}")
  endif()
  if(NOT name MATCHES "^[A-Za-z_][A-Za-z0-9_]*$")
    message(FATAL_ERROR "echelon_embed_source(${target}): \"${name}\" is not a C++ identifier.")
  endif()
  cmake_path(ABSOLUTE_PATH file NORMALIZE)
  set(directory "${CMAKE_CURRENT_BINARY_DIR}/echelon-embedded/${target}")
  _echelon_embed("${directory}/${name}.embedded.hpp" "inline constexpr std::string_view ${name}" ""
    "${file}")
  add_custom_target(${target}_embed_${name} DEPENDS "${directory}/${name}.embedded.hpp")
  add_dependencies(${target} ${target}_embed_${name})
  target_include_directories(${target} PRIVATE "${directory}")
endfunction()
