# Finds which module a SOURCE gives, and which modules and headers it reads in any pass.

cmake_minimum_required(VERSION 3.25...4.0)
include("${CMAKE_CURRENT_LIST_DIR}/command.cmake")
include("${ROOT}/settings.cmake")

# The modules under `key` in the scanner's P1689 report.
function(reported report key out)
  set(names)
  string(JSON count ERROR_VARIABLE absent LENGTH "${report}" rules 0 ${key})
  if(NOT absent)
    foreach(number RANGE 1 ${count})
      math(EXPR index "${number} - 1")
      string(JSON name GET "${report}" rules 0 ${key} ${index} logical-name)
      list(APPEND names "${name}")
    endforeach()
  endif()
  set(${out} "${names}" PARENT_SCOPE)
endfunction()

cmake_path(GET OUTPUT PARENT_PATH unit)
file(MAKE_DIRECTORY "${unit}")
set(imports)
set(headers "")
foreach(pass IN LISTS passes)
  clang_command(${pass} command)
  list(APPEND command -w -MD -MF "${unit}/${pass}.d" -MQ "${OUTPUT}" "${SOURCE}")
  if(ECHELON_CLANG_SCAN_DEPS)
    execute_process(COMMAND "${ECHELON_CLANG_SCAN_DEPS}" -format=p1689 -- ${command} -o scanned
      OUTPUT_VARIABLE report ERROR_VARIABLE errors RESULT_VARIABLE failed)
    if(failed)
      message(NOTICE "${errors}")
      message(FATAL_ERROR "${SOURCE} cannot be read for ${pass}: see above.")
    endif()
    reported("${report}" provides given)
    reported("${report}" requires more)
  else()
    # Importing echelon's own modules takes only clang. Each file is named after its module.
    execute_process(COMMAND ${command} -E OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
    cmake_path(GET SOURCE STEM LAST_ONLY given)
    string(REGEX MATCHALL "import echelon[.a-z]*" more "${text}")
    list(TRANSFORM more REPLACE "^import " "")
  endif()

  if(pass STREQUAL "host")
    set(module "${given}")
  elseif(NOT given STREQUAL module)
    message(FATAL_ERROR "${SOURCE} gives the module \"${module}\" for the host, but \"${given}\" for "
      "${pass}. Take its `export module` out of the #if.")
  endif()
  list(APPEND imports ${more})
  file(READ "${unit}/${pass}.d" rule)
  string(APPEND headers "${rule}")
endforeach()
list(REMOVE_DUPLICATES imports)

if(module STREQUAL "")
  # The scanner reports `module m;` just as it does `import m;`.
  file(READ "${SOURCE}" text)
  list(JOIN imports "|" names)
  if(NOT imports OR NOT text MATCHES "module[ \t\r\n]+(${names})[ \t\r\n]*;")
    message(FATAL_ERROR "${SOURCE} is no module: it has neither `export module name;` nor "
      "`module name;`. Mend that line, or move the file from echelon_add_modules to the target's "
      "other sources.")
  endif()
endif()

file(WRITE "${unit}/scan.d" "${headers}")
file(WRITE "${OUTPUT}" "set(source [==[${SOURCE}]==])
set(module \"${module}\")\nset(imports \"${imports}\")\n")
