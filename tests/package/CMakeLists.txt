# echelon as other projects meet it. Each test builds one with this build's compilers.

set(toolchain "")
foreach(name CMAKE_CXX_COMPILER CMAKE_CUDA_COMPILER CMAKE_CUDA_HOST_COMPILER CMAKE_CUDA_ARCHITECTURES
    CMAKE_CUDA_FLAGS CMAKE_MAKE_PROGRAM CMAKE_PREFIX_PATH CMAKE_LIBRARY_PATH CUDAToolkit_ROOT)
  if(${name})
    string(APPEND toolchain "set(${name} [==[${${name}}]==] CACHE STRING \"\")\n")
  endif()
endforeach()
file(CONFIGURE OUTPUT toolchain.cmake CONTENT "${toolchain}" @ONLY)

# Each takes a minute or so, so the two compilers share them out.
if(ECHELON_CUDA_IMPORTS)
  set(scripts moved_install import_flags)
else()
  set(scripts archive fetch_content)
endif()
foreach(script IN LISTS scripts)
  add_script_test(package.${script} ${script}.cmake "-DSOURCE=${PROJECT_SOURCE_DIR}"
    "-DBUILD=${PROJECT_BINARY_DIR}" "-DWORK=${CMAKE_CURRENT_BINARY_DIR}/${script}")
  set_tests_properties(${ECHELON_TEST_PREFIX}package.${script} PROPERTIES COST 100)
endforeach()
