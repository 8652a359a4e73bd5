# Separable compilation with clang. CMake runs nvlink and fatbinary itself, then compiles a stub.

function(_echelon_link_separably target)
  foreach(tool "${CMAKE_CUDA_DEVICE_LINKER}" "${CMAKE_CUDA_COMPILER_TOOLKIT_LIBRARY_ROOT}/bin/crt")
    if(NOT EXISTS "${tool}")
      _echelon_refuse("CMake needs ${tool} for separable compilation. In a conda environment, link "
        "nvlink, fatbinary and crt there from the environment's bin")
    endif()
  endforeach()
  if(CMAKE_GENERATOR MATCHES "Makefiles" AND CMAKE_CURRENT_BINARY_DIR MATCHES " ")
    _echelon_refuse("CMake's Makefiles cannot link device code in a folder with a space in its "
      "path. Pass -G Ninja")
  endif()
  # The stub is compiled with the target's flags, and has only host code.
  target_link_options(${target} PRIVATE
    "$<DEVICE_LINK:--cuda-host-only;-Wno-unused-command-line-argument>")
endfunction()

# For all targets of the current directory: one that links a separable library runs fatbinary too.
function(_echelon_mend_fatbinary)
  if(CMAKE_CUDA_COMPILER_TOOLKIT_VERSION VERSION_GREATER_EQUAL 13
      AND NOT CMAKE_CUDA_FATBINARY MATCHES "steps/fatbinary")
    set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/steps/fatbinary.cmake")
    set(command "\"${CMAKE_COMMAND}\" -P \"${script}\" -- \"${CMAKE_CUDA_FATBINARY}\"")
    cmake_language(EVAL CODE "cmake_language(DEFER CALL set CMAKE_CUDA_FATBINARY [[${command}]])")
  endif()
endfunction()
