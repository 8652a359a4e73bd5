# ccache must not serve the object of a file after a module that it imports has changed. Release 4.14
# is known to read the interfaces of a C++ file, and none is known to read those of a CUDA file's passes.

function(_echelon_bypass_ccache target language)
  get_property(rule TARGET ${target} PROPERTY RULE_LAUNCH_COMPILE)
  if(NOT rule)
    get_target_property(directory ${target} SOURCE_DIR)
    get_property(rule DIRECTORY "${directory}" PROPERTY RULE_LAUNCH_COMPILE)
  endif()
  if(NOT rule)
    get_property(rule GLOBAL PROPERTY RULE_LAUNCH_COMPILE)
  endif()
  get_property(words TARGET ${target} PROPERTY ${language}_COMPILER_LAUNCHER)
  separate_arguments(rule_words UNIX_COMMAND "${rule}")
  file(REAL_PATH "${CMAKE_${language}_COMPILER}" compiler) # ccache may go by the compiler's name.
  list(APPEND words ${rule_words} "${compiler}")
  list(FILTER words INCLUDE REGEX "(^|/)ccache$")
  if(NOT words OR rule MATCHES "CCACHE_DISABLE")
    return()
  endif()

  list(GET words 0 ccache)
  execute_process(COMMAND "${ccache}" --version OUTPUT_VARIABLE version)
  string(REGEX MATCH "[0-9]+\\.[0-9.]+" version "${version}")
  if(language STREQUAL "CUDA" OR NOT version VERSION_GREATER_EQUAL 4.14)
    message(STATUS "${call}(${target}): ccache ${version} may miss a change to a module, so the "
      "target is compiled without it")
    set_property(TARGET ${target} PROPERTY RULE_LAUNCH_COMPILE "env CCACHE_DISABLE=1 ${rule}")
  endif()
endfunction()
