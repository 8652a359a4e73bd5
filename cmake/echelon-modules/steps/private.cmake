# An interface must have no device variable with internal linkage. An importer's copy of one is not
# registered, and the optimiser takes it for a constant, so that no trace is left in the PTX.

# `rules` name the files of SOURCE, as for make.
function(refuse_private_variables rules)
  string(REPLACE "\\\n" " " rules "${rules}")
  string(REPLACE "$$" "$" rules "${rules}")
  string(REGEX MATCHALL "([^ \n\\]|\\\\.)+" files "${rules}")
  list(TRANSFORM files REPLACE "\\\\([ #])" "\\1")
  list(REMOVE_DUPLICATES files)
  list(FILTER files EXCLUDE REGEX ":$")
  foreach(folder IN LISTS wrappers CMAKE_CUDA_IMPLICIT_INCLUDE_DIRECTORIES)
    string(REGEX REPLACE "[][+.*()^$?|\\]" "\\\\\\0" folder "${folder}")
    list(FILTER files EXCLUDE REGEX "^${folder}/")
  endforeach()
  execute_process(COMMAND awk -f "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/private.awk" ${files}
    OUTPUT_VARIABLE found COMMAND_ERROR_IS_FATAL ANY)
  if(NOT found STREQUAL "")
    message(FATAL_ERROR "${SOURCE} has a device variable that is static or in an unnamed namespace, "
      "so its importers would each have their own:\n${found}Make it an ordinary variable of the "
      "module, which is private unless exported. Or make it const, or move it to an implementation "
      "unit.")
  endif()
endfunction()
