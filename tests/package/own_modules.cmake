# Projects with modules of their own, and libraries of modules that are installed and then moved.

include("${CMAKE_CURRENT_LIST_DIR}/steps.cmake")

# Builds a project of the checkout in a folder of its own.
function(build_project project)
  string(MAKE_C_IDENTIFIER "${project}" name)
  set(folder "${WORK}/${name} build")
  configure_in_place("${SOURCE}/${project}" -DCMAKE_BUILD_TYPE=Release ${ARGN})
  build()
  set(folder "${folder}" PARENT_SCOPE)
endfunction()

function(install_project project destination)
  build_project(${project})
  run("${CMAKE_COMMAND}" --install "${folder}" --prefix "${WORK}/first")
  file(RENAME "${WORK}/first" "${destination}")
  file(REMOVE_RECURSE "${folder}")
  expect_no_checkout_in("${destination}")
endfunction()

function(expect_correct program)
  execute_process(COMMAND "${folder}/${program}" RESULT_VARIABLE status)
  if(NOT status MATCHES "^[04]$") # 4 is for no GPU.
    message(FATAL_ERROR "${program} ends with ${status}")
  endif()
endfunction()

install_and_move()

if(HAS_THRUST)
  install_project(examples/modules/stats "${WORK}/stats prefix")
  build_project(examples/modules "-Dstats_ROOT=${WORK}/stats prefix")
  expect_correct(row_statistics)
endif()

install_project(tests/own_modules/library "${WORK}/shapes prefix")
set(modules "${WORK}/shapes prefix/share/shapes/modules/geometry")
if(EXISTS "${modules}/geometry_host.cu" OR NOT EXISTS "${modules}/geometry.cu")
  message(FATAL_ERROR "Only the interfaces should be installed")
endif()
build_project(tests/own_modules "-Dshapes_ROOT=${WORK}/shapes prefix")
expect_correct(modules_whole)
expect_correct(modules_separable)

set(folder "${WORK}/tutorial build")
configure_in_place("${SOURCE}/examples/tutorial" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON)
build(--target 11_module)
run("${CMAKE_COMMAND}" "-DEXPECTED=${SOURCE}/examples/tutorial/11_module.txt"
  -P "${SOURCE}/tests/docs/prints.cmake" "${folder}/11_module")
find_program(clangd clangd REQUIRED)
foreach(file 11_module.cu sums.cu)
  run("${clangd}" "--compile-commands-dir=${folder}" --log=error --check-locations=false
    "--check=${SOURCE}/examples/tutorial/${file}")
endforeach()
file(REMOVE_RECURSE "${WORK}")
