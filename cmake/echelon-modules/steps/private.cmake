# An interface must have no device variable with internal linkage. An importer's copy of one is not
# registered, and the optimiser takes it for a constant, so that no trace is left in the PTX.

# The caller's `command` compiles `source` for a device. Clang is made to keep every variable, and to describe it.
function(refuse_private_variables source ir)
  execute_process(COMMAND ${command} -w -O0 -g -emit-llvm -fkeep-persistent-storage-variables
    "${source}" -o "${ir}" COMMAND_ERROR_IS_FATAL ANY)
  include("${ROOT}/settings.cmake")
  string(JOIN "\n" toolkit ${wrappers} ${CMAKE_CUDA_IMPLICIT_INCLUDE_DIRECTORIES})
  set(ENV{ECHELON_TOOLKIT_FOLDERS} "${toolkit}")
  execute_process(COMMAND awk -f "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/variables.awk" INPUT_FILE "${ir}"
    OUTPUT_VARIABLE found COMMAND_ERROR_IS_FATAL ANY)
  file(REMOVE "${ir}")
  if(NOT found STREQUAL "")
    message(FATAL_ERROR "${source} has a device variable that is static or in an unnamed namespace, "
      "so its importers would each have their own:\n${found}Make it an ordinary variable of the "
      "module, which is private unless exported. Or make it const, or move it to an implementation "
      "unit.")
  endif()
endfunction()
