# The examples of release 0.2 build and pass, unchanged.

include("${CMAKE_CURRENT_LIST_DIR}/steps.cmake")
include("${SOURCE}/tests/support/release.cmake")

unpack_release(93b5064)
if(NOT EXISTS "${WORK}/release")
  return()
endif()
install_and_move()
configure(released -DCMAKE_BUILD_TYPE=Release "-DEXAMPLES=${WORK}/release/examples")
build()
run("${CMAKE_CTEST_COMMAND}" --test-dir "${folder}" --output-on-failure --no-tests=error)
file(REMOVE_RECURSE "${WORK}")
