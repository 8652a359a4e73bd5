include("${CMAKE_CURRENT_LIST_DIR}/steps.cmake")

function(expect_warps program expected)
  execute_process(COMMAND "${folder}/${program}" RESULT_VARIABLE warps)
  if(NOT warps EQUAL expected)
    message(FATAL_ERROR "${program} counts ${warps} warps, not ${expected}")
  endif()
endfunction()

install_and_move()
configure(flags -DCMAKE_BUILD_TYPE=Release)
build()
foreach(program plain same_flags separable several native)
  expect_warps(${program} 2)
endforeach()

file(GLOB interfaces "${folder}/echelon-interfaces/*")
list(LENGTH interfaces count)
if(NOT count EQUAL 3)
  message(FATAL_ERROR "Five targets with three sets of flags have ${count} sets of interfaces")
endif()

# An edited header reaches the importers.
set(header "${prefix}/include/echelon/hierarchy/limits.hpp")
file(READ "${header}" text)
string(REPLACE "threads_per_warp = 32" "threads_per_warp = 16" text "${text}")
file(WRITE "${header}" "${text}")
build(--target plain)
expect_warps(plain 4)

foreach(reason "found no GPU" "does not link" "flag of its own" "ahead of a module")
  execute_process(COMMAND "${CMAKE_COMMAND}" "-DREFUSED=${reason}" "${folder}"
    OUTPUT_QUIET ERROR_VARIABLE errors)
  string(REGEX REPLACE "[ \n]+" " " errors "${errors}")
  if(NOT errors MATCHES "echelon_import_modules\\(refused\\): .*${reason}")
    message(FATAL_ERROR "Configuring should say \"${reason}\": ${errors}")
  endif()
endforeach()
file(REMOVE_RECURSE "${WORK}")
