# What the scripts here share. Each is given BUILD, echelon's build folder, and WORK, its own.

cmake_minimum_required(VERSION 3.25...4.0)

file(REMOVE_RECURSE "${WORK}")
file(MAKE_DIRECTORY "${WORK}")
set(prefix "${WORK}/a prefix")
set(folder "${WORK}/a build")

function(run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY "${WORK}" COMMAND_ERROR_IS_FATAL ANY)
endfunction()

function(install_and_move)
  run("${CMAKE_COMMAND}" --install "${BUILD}" --prefix "${WORK}/first")
  file(RENAME "${WORK}/first" "${prefix}")
endfunction()

function(expect_no_checkout_in installed)
  file(GLOB_RECURSE package_files "${installed}/*.cmake")
  foreach(file IN LISTS package_files)
    file(READ "${file}" text)
    string(FIND "${text}" "${SOURCE}/" at)
    if(NOT at EQUAL -1)
      message(FATAL_ERROR "${file} names the checkout")
    endif()
  endforeach()
endfunction()

# With echelon's own compilers.
function(configure_in_place project)
  run("${CMAKE_COMMAND}" -E env CMAKE_GENERATOR=Ninja "${CMAKE_COMMAND}" -S "${project}" -B "${folder}"
    -C "${BUILD}/tests/package/toolchain.cmake" "-Dechelon_ROOT=${prefix}" ${ARGN})
endfunction()

# From a copy that cannot reach the checkout by a relative path.
function(configure project)
  file(COPY "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${project}" DESTINATION "${WORK}")
  configure_in_place(${project} ${ARGN})
endfunction()

function(build)
  run("${CMAKE_COMMAND}" --build "${folder}" --parallel 2 ${ARGN})
endfunction()

function(try_consumer)
  configure(consumer ${ARGN})
  build()
  run("${folder}/app")
  run("${folder}/collective")
  run("${folder}/run_time")
  file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${folder}/app"
    RESOLVED_DEPENDENCIES_VAR found UNRESOLVED_DEPENDENCIES_VAR missing)
  if("${found};${missing}" MATCHES "lib(cuda\\.|nvrtc|nvJitLink)")
    message(FATAL_ERROR "A program that uses only the core needs ${CMAKE_MATCH_0}")
  endif()
  file(REMOVE_RECURSE "${WORK}")
endfunction()
