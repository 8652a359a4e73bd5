# Brings the interface of a UNIT up to date for one PASS.
#
# The build tool learns no order from a scan, so this runs for each of the provider's units when any
# has changed. It first builds what the unit imports, unless another run has, and rewrites only a
# stale interface: the importers of the others are then left alone.

cmake_minimum_required(VERSION 3.25...4.0)
include("${CMAKE_CURRENT_LIST_DIR}/command.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/graph.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/private.cmake")

cmake_path(GET UNIT PARENT_PATH provider)
include("${provider}/inputs.cmake")
foreach(graph IN LISTS graphs)
  include("${graph}")
endforeach()
set(units)
include("${provider}/graph.cmake")

clang_command(${PASS} command)
foreach(module IN LISTS modules)
  list(APPEND command "-fmodule-file=${module}=${unit_of_${module}}/${PASS}.pcm")
endforeach()

function(update unit)
  set(interface "${unit}/${PASS}.pcm")
  file(LOCK "${unit}/${PASS}.lock" GUARD FUNCTION)

  # The scan is rewritten when the file, a header or a flag changes.
  file(TIMESTAMP "${unit}/scan.cmake" inputs "%s.%f" UTC)
  foreach(import IN LISTS "imports_of_${unit}")
    file(TIMESTAMP "${unit_of_${import}}/${PASS}.pcm" time "%s.%f" UTC)
    string(APPEND inputs "\n${unit_of_${import}} ${time}")
  endforeach()
  if(EXISTS "${interface}" AND EXISTS "${interface}.inputs")
    file(READ "${interface}.inputs" before)
    if(before STREQUAL inputs)
      return()
    endif()
  endif()

  file(REMOVE "${interface}.inputs")
  set(source "${source_of_${unit}}")
  # A reduced interface would drop the overloads by which Thrust chooses an algorithm, and the
  # function behind `<<<>>>`.
  execute_process(COMMAND ${command} -Xclang -emit-module-interface "${source}" -o "${interface}"
    RESULT_VARIABLE failed)
  if(failed)
    file(STRINGS "${source}" first REGEX "^[ \t]*#[ \t]*include" LIMIT_COUNT 1)
    if(NOT first MATCHES "echelon/module\\.hpp")
      set(hint "\nTo use CUDA, it must start with\n  module;\n  #include <echelon/module.hpp>")
    endif()
    message(FATAL_ERROR "${source} does not compile for ${PASS}: see above.${hint}")
  endif()
  if(NOT PASS STREQUAL "host" AND NOT "${module_of_${unit}}" MATCHES "^echelon(\\.|$)")
    refuse_private_variables("${source}" "${interface}.ll")
  endif()
  file(WRITE "${interface}.inputs" "${inputs}")
endfunction()

if("${module_of_${UNIT}}" STREQUAL "")
  # An implementation unit has no interface, but the build tool was promised a file.
  file(WRITE "${UNIT}/${PASS}.pcm" "")
  file(REMOVE "${UNIT}/${PASS}.pcm.inputs")
else()
  set(needed "${UNIT}")
  set(importers_first ${units})
  list(REVERSE importers_first)
  foreach(unit IN LISTS importers_first)
    if(unit IN_LIST needed)
      foreach(import IN LISTS "imports_of_${unit}")
        list(APPEND needed "${unit_of_${import}}")
      endforeach()
    endif()
  endforeach()
  foreach(unit IN LISTS units)
    if(unit IN_LIST needed)
      update("${unit}")
    endif()
  endforeach()
endif()
file(TOUCH "${OUTPUT}")
