# A ccache that would miss a change to a module is turned off for the targets that import.

include("${CMAKE_CURRENT_LIST_DIR}/sketches.cmake")

# Whether the command that compiles `file` turns off a ccache of this version.
function(expect_bypass version setting file expected)
  write(ccache "#!/bin/sh\necho ccache version ${version}")
  file(CHMOD "${WORK}/sketches/ccache" PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
  write(targets.cmake "${setting}
    add_executable(app ${file})
    target_link_libraries(app PRIVATE echelon::echelon)
    echelon_import_modules(app)")
  write(${file} "import echelon;")
  configure(sketches)
  execute_process(COMMAND ninja -C "${folder}" -t commands app OUTPUT_VARIABLE commands)
  string(REGEX MATCH "[^\n]*/ccache[^\n]* -c [^\n]*/${file}" command "${commands}")
  set(bypassed NO)
  if(command MATCHES "CCACHE_DISABLE=1 .*/ccache")
    set(bypassed YES)
  endif()
  if(NOT command OR NOT bypassed STREQUAL expected)
    message(FATAL_ERROR "Bypassing ccache ${version} should be ${expected}: ${commands}")
  endif()
endfunction()

install_and_move()
set(ccache "[==[${WORK}/sketches/ccache]==]")
expect_bypass(4.7.5 "set(CMAKE_CXX_COMPILER_LAUNCHER ${ccache})" app.cpp YES)
expect_bypass(4.7.5 "set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE ${ccache})" app.cpp YES)
expect_bypass(4.14 "set(CMAKE_CXX_COMPILER_LAUNCHER ${ccache})" app.cpp NO)
expect_bypass(4.14 "set(CMAKE_CUDA_COMPILER_LAUNCHER ${ccache})" app.cu YES)
file(REMOVE_RECURSE "${WORK}")
