# Which flags a target compiles with, as far as configure time can tell. Targets whose unevaluated
# flags are the same text share interfaces; the flags themselves are evaluated at generate time.

set_property(GLOBAL PROPERTY ECHELON_FLAG_PROPERTIES
  COMPILE_DEFINITIONS COMPILE_FEATURES COMPILE_OPTIONS INCLUDE_DIRECTORIES)

# The flags of one language that come from variables, for the build type at hand.
function(_echelon_variable_flags target language out)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" configuration)
  get_target_property(directory ${target} SOURCE_DIR)
  get_directory_property(always DIRECTORY "${directory}" DEFINITION CMAKE_${language}_FLAGS)
  get_directory_property(typed DIRECTORY "${directory}"
    DEFINITION CMAKE_${language}_FLAGS_${configuration})
  get_property(own TARGET ${target} PROPERTY COMPILE_FLAGS)
  set(${out} "${always} ${typed} ${own}" PARENT_SCOPE)
endfunction()

# The include folders that the target has only from providers, itself included. Just their own modules
# need those, so they do not keep targets from sharing. A copy of CCCL is for every module, though.
function(_echelon_provider_folders target links out)
  get_target_property(directory ${target} SOURCE_DIR)
  get_directory_property(common DIRECTORY "${directory}" INCLUDE_DIRECTORIES)
  set(folders)
  set(prefix "")
  foreach(item IN LISTS target links)
    if(TARGET "${item}")
      get_property(more TARGET ${item} PROPERTY ${prefix}INCLUDE_DIRECTORIES)
      string(REPLACE "::" "." provider "${item}")
      get_property(provides GLOBAL PROPERTY ECHELON_${provider}_UNITS SET)
      foreach(folder IN LISTS more)
        string(REGEX REPLACE "^\\$<BUILD_INTERFACE:(.*)>$" "\\1" path "${folder}")
        if(provides AND NOT IS_DIRECTORY "${path}/cuda/std" AND NOT path MATCHES "[<>]")
          list(APPEND folders "${folder}")
        else()
          list(APPEND common "${folder}")
        endif()
      endforeach()
    endif()
    set(prefix INTERFACE_)
  endforeach()
  list(REMOVE_ITEM folders "" ${common})
  set(${out} "${folders}" PARENT_SCOPE)
endfunction()

# A name for the interfaces of `language` that the target needs. `links` is from _echelon_reach, they
# are built without the `unused` include folders, and ARGN is whatever else they depend on.
function(_echelon_interface_name target language links unused out)
  _echelon_variable_flags(${target} ${language} text)
  get_target_property(directory ${target} SOURCE_DIR)
  get_directory_property(definitions DIRECTORY "${directory}" COMPILE_DEFINITIONS)
  string(APPEND text "|${definitions}|${ARGN}")
  get_property(properties GLOBAL PROPERTY ECHELON_FLAG_PROPERTIES)
  foreach(property IN LISTS properties)
    # A library has as its own what its users inherit, and they should share.
    get_property(values TARGET ${target} PROPERTY ${property})
    foreach(item IN LISTS links)
      if(TARGET "${item}")
        get_property(inherited TARGET ${item} PROPERTY INTERFACE_${property})
        list(APPEND values ${inherited})
      else()
        # A generator expression, or a target that is added later: either may bring flags.
        list(APPEND values "${item}")
      endif()
    endforeach()
    list(REMOVE_DUPLICATES values)
    list(REMOVE_ITEM values "" ${unused})
    # Each target with an embedded source has a folder for it, which is no reason not to share.
    list(FILTER values EXCLUDE REGEX "^\\$<INSTALL_INTERFACE:|/echelon-embedded/[^/]+$")
    string(APPEND text "|${values}")
  endforeach()
  foreach(property ${language}_STANDARD ${language}_EXTENSIONS ${language}_VISIBILITY_PRESET
      VISIBILITY_INLINES_HIDDEN POSITION_INDEPENDENT_CODE)
    get_property(value TARGET ${target} PROPERTY ${property})
    string(APPEND text "|${value}")
  endforeach()
  if(text MATCHES "[ ;|:](-include|-imacros)")
    _echelon_refuse("${CMAKE_MATCH_1} would put text ahead of a module's first line. Include the "
      "file in the sources instead")
  endif()
  if(text MATCHES "\\$<TARGET_PROPERTY:[^,>]*>")
    # This expression has another value for each target.
    string(APPEND text "|${target}")
  endif()
  string(SHA1 digest "${text}")
  string(SUBSTRING "${digest}" 0 10 digest)
  string(TOLOWER "echelon_${language}_${digest}" name)
  set(${out} "${name}" PARENT_SCOPE)
endfunction()

# One interface serves the whole target, so no file may differ in a flag that changes the interface.
function(_echelon_check_source_flags target source)
  foreach(property COMPILE_DEFINITIONS COMPILE_FLAGS COMPILE_OPTIONS)
    get_source_file_property(flags "${source}" TARGET_DIRECTORY ${target} ${property})
    if(flags MATCHES
        "(-std=|-ffast-math|-fgpu-rdc|-fno-exceptions|default-stream|PER_THREAD_DEFAULT_STREAM|NDEBUG)")
      _echelon_refuse("${source} has a flag of its own (${CMAKE_MATCH_1}) that the modules must be "
        "built with too. Set it on the target, or give the file a target of its own")
    endif()
  endforeach()
endfunction()
