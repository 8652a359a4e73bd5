# A provider's graph.cmake calls `unit` for each of its files, imported ones first. A unit is named
# by its folder, and an implementation unit has no module.

set(modules)
set(units)

function(unit folder source module imports)
  if(DEFINED "unit_of_${module}")
    message(FATAL_ERROR "Two files give the module ${module}:\n  ${source_of_${unit_of_${module}}}\n"
      "  ${source}\nRename one of the modules, or make it a partition.")
  elseif(NOT module STREQUAL "")
    set("unit_of_${module}" "${folder}" PARENT_SCOPE)
    set(modules ${modules} "${module}" PARENT_SCOPE)
  endif()
  set(units ${units} "${folder}" PARENT_SCOPE)
  set("source_of_${folder}" "${source}" PARENT_SCOPE)
  set("module_of_${folder}" "${module}" PARENT_SCOPE)
  set("imports_of_${folder}" "${imports}" PARENT_SCOPE)
endfunction()
