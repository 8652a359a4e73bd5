# An importer's device code must hold each kernel that it launches and each function that those call,
# and clang would leave some to the object file of the module.

# `providers` are the target's. Gives flags for it, as text for a shell.
function(_echelon_complete_device_code target root providers out)
  get_property(linked TARGET ${target} PROPERTY CUDA_SEPARABLE_COMPILATION)
  set(objects FALSE)
  foreach(provider IN LISTS providers)
    get_property(built_for GLOBAL PROPERTY ECHELON_${provider}_PASSES)
    get_property(separable GLOBAL PROPERTY ECHELON_${provider}_SEPARABLE)
    if(built_for)
      set(objects TRUE)
      if(NOT separable)
        set(linked FALSE)
      endif()
    endif()
  endforeach()
  if(NOT objects)
    # The importer gets what it would from the headers, such as the kernel by which CUB finds the
    # architecture. This option makes clang emit what an interface has left to an object file.
    set(${out} "-Xarch_device -Wp,-building-pch-with-obj" PARENT_SCOPE)
    return()
  elseif(NOT ECHELON_PTXAS)
    _echelon_refuse("ptxas is not in the CUDA toolkit's bin folder. Set ECHELON_PTXAS")
  endif()

  set(steps "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/steps")
  set(command "${steps}/ptxas.sh" "${ECHELON_PTXAS}")
  list(TRANSFORM command REPLACE "'" "'\\\\''")
  list(JOIN command "' '" command)
  set(arguments [["$@"]])
  file(CONFIGURE OUTPUT "${root}/ptxas" CONTENT "#!/bin/sh\nexec sh '@command@' @arguments@\n" @ONLY)
  file(CHMOD "${root}/ptxas" PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
    WORLD_READ WORLD_EXECUTE)

  get_property(launcher TARGET ${target} PROPERTY CUDA_COMPILER_LAUNCHER)
  if(linked)
    set(linked 1)
  else()
    set(linked 0)
  endif()
  list(JOIN providers "," providers)
  set_property(TARGET ${target} PROPERTY CUDA_COMPILER_LAUNCHER sh "${steps}/compile.sh"
    "${CMAKE_COMMAND}" "${CMAKE_NM}" "${root}" ${providers} ${linked} ${launcher})
  set(${out} "\"--ptxas-path=${root}/ptxas\" -mllvm -nvptx-emit-init-fini-kernel=0" PARENT_SCOPE)
endfunction()
