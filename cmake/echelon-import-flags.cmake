# Which flags a target compiles with, as far as configure time can tell. Targets whose unevaluated
# flags are the same text share interfaces; the flags themselves are evaluated at generate time.

set_property(GLOBAL PROPERTY ECHELON_FLAG_PROPERTIES
  COMPILE_DEFINITIONS COMPILE_FEATURES COMPILE_OPTIONS INCLUDE_DIRECTORIES)

# Walks what the target links. Gives the modules it may import, and a text of the flags it inherits.
function(_echelon_usage target modules_out usage_out)
  get_property(properties GLOBAL PROPERTY ECHELON_FLAG_PROPERTIES)
  get_property(pending TARGET ${target} PROPERTY LINK_LIBRARIES)
  set(seen)
  set(modules)
  set(usage)
  while(NOT "${pending}" STREQUAL "")
    list(POP_FRONT pending item)
    string(REGEX REPLACE "^\\$<BUILD_INTERFACE:(.*)>$" "\\1" item "${item}")
    if(item IN_LIST seen OR item MATCHES "^\\$<LINK_ONLY:")
      continue()
    endif()
    list(APPEND seen "${item}")
    if(item MATCHES "(^|[:,])echelon(::|_)jit($|[>,])")
      list(APPEND modules echelon echelon.jit)
    elseif(item MATCHES "(^|[:,])echelon(::|_)collectives($|[>,])")
      list(APPEND modules echelon echelon.collectives)
    elseif(item MATCHES "(^|[:,])echelon(::echelon)?($|[>,])")
      list(APPEND modules echelon)
    elseif(TARGET "${item}")
      foreach(property IN LISTS properties)
        get_property(value TARGET ${item} PROPERTY INTERFACE_${property})
        string(APPEND usage "${value}")
      endforeach()
      get_property(more TARGET ${item} PROPERTY INTERFACE_LINK_LIBRARIES)
      list(APPEND pending ${more})
    elseif(NOT item MATCHES "^(-|/|::@|(m|dl|rt|pthread)$)")
      # A generator expression, or a target that is added later: either may bring flags.
      string(APPEND usage "${item}")
    endif()
  endwhile()
  list(REMOVE_DUPLICATES modules)
  set(${modules_out} "${modules}" PARENT_SCOPE)
  set(${usage_out} "${usage}" PARENT_SCOPE)
endfunction()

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

# A name for the interfaces of `language` that the target needs. ARGN is whatever else they depend on.
function(_echelon_interface_name target language out)
  get_property(properties GLOBAL PROPERTY ECHELON_FLAG_PROPERTIES)
  _echelon_variable_flags(${target} ${language} text)
  get_target_property(directory ${target} SOURCE_DIR)
  get_directory_property(definitions DIRECTORY "${directory}" COMPILE_DEFINITIONS)
  string(APPEND text "|${definitions}|${ARGN}")
  foreach(property IN LISTS properties ITEMS ${language}_STANDARD ${language}_EXTENSIONS
      ${language}_VISIBILITY_PRESET VISIBILITY_INLINES_HIDDEN POSITION_INDEPENDENT_CODE)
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
