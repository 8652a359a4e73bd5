# echelon as other projects meet it. Each test builds one with this build's compilers.

set(toolchain "")
foreach(name CMAKE_CXX_COMPILER CMAKE_CUDA_COMPILER CMAKE_CUDA_HOST_COMPILER CMAKE_CUDA_ARCHITECTURES
    CMAKE_CUDA_FLAGS CMAKE_MAKE_PROGRAM CMAKE_PREFIX_PATH CMAKE_LIBRARY_PATH CUDAToolkit_ROOT)
  if(${name})
    string(APPEND toolchain "set(${name} [==[${${name}}]==] CACHE STRING \"\")\n")
  endif()
endforeach()
# As docs/reference/cmake.md advises, since that ptxas cannot read all of clang's debug information.
if(CMAKE_CUDA_COMPILER_ID STREQUAL "Clang" AND CUDAToolkit_VERSION VERSION_LESS 13)
  string(APPEND toolchain "set(CMAKE_CUDA_FLAGS_DEBUG \"-g -Xarch_device -gline-tables-only\" CACHE STRING \"\")\n")
endif()
file(CONFIGURE OUTPUT toolchain.cmake CONTENT "${toolchain}" @ONLY)

# `label` is `rare` for what seldom breaks by a change outside cmake/. ARGN are more -D arguments.
function(add_package_test label name script)
  add_script_test(package.${name} ${script}.cmake "-DSOURCE=${PROJECT_SOURCE_DIR}"
    "-DBUILD=${PROJECT_BINARY_DIR}" "-DWORK=${CMAKE_CURRENT_BINARY_DIR}/${name}"
    -DHAS_THRUST=${ECHELON_HAS_THRUST} ${ARGN})
  set_tests_properties(${ECHELON_TEST_PREFIX}package.${name} PROPERTIES COST 100 LABELS ${label})
endfunction()

# Each takes a minute or so, so the two compilers share them out.
if(ECHELON_CUDA_IMPORTS)
  add_package_test(plain moved_install moved_install)
  add_package_test(rare rebuilds_by_ninja rebuilds -DGENERATOR=Ninja -DTOOL=ninja)
  add_package_test(rare rebuilds_by_make rebuilds "-DGENERATOR=Unix Makefiles" -DTOOL=make)
  set(scripts import_flags own_modules bad_modules ccache)
else()
  add_package_test(plain archive archive)
  set(scripts fetch_content no_xxhash)
endif()
foreach(script IN LISTS scripts)
  add_package_test(rare ${script} ${script})
endforeach()

add_package_test(plain released_examples released_examples)
set_tests_properties(${ECHELON_TEST_PREFIX}package.released_examples PROPERTIES
  SKIP_REGULAR_EXPRESSION "has no commit")
