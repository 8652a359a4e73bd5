# The build rules for one set of flags, whose files are under `root`. For each provider:
#
#   scan        a unit's module, imports and headers
#   order       the provider's graph, from its scans
#   precompile  a unit's interface for one pass
#
# and for each set of providers that a target links, a map from their modules to those interfaces.

# ARGN are INPUTS, as NAME=value, and arguments of add_custom_command.
function(_echelon_step step root output)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "COMMENT;DEPFILE" "INPUTS;DEPENDS;BYPRODUCTS")
  list(TRANSFORM arg_INPUTS PREPEND -D)
  if(arg_DEPFILE)
    list(PREPEND arg_DEPFILE DEPFILE)
  endif()
  set(steps "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/steps")
  add_custom_command(
    OUTPUT "${output}" BYPRODUCTS ${arg_BYPRODUCTS}
    COMMAND "${CMAKE_COMMAND}" "-DROOT=${root}" "-DOUTPUT=${output}" ${arg_INPUTS}
      -P "${steps}/${step}.cmake"
    DEPENDS "${root}/settings.cmake" "${steps}/${step}.cmake" "${steps}/command.cmake" ${arg_DEPENDS}
    ${arg_DEPFILE} COMMENT "${arg_COMMENT}" VERBATIM)
endfunction()

function(_echelon_wrapper_rules root passes)
  set(outputs)
  foreach(pass IN LISTS passes)
    set(header "${root}/${pass}.h")
    file(CONFIGURE OUTPUT "${header}" CONTENT "#include <__clang_cuda_runtime_wrapper.h>\n")
    _echelon_step(wrapper "${root}" "${header}.pch" INPUTS PASS=${pass} DEPFILE "${header}.pch.d"
      COMMENT "Precompiling clang's CUDA wrapper for ${pass}")
    list(APPEND outputs "${header}.pch")
  endforeach()
  cmake_path(GET root FILENAME name)
  add_custom_target(${name} DEPENDS ${outputs})
endfunction()

function(_echelon_provider_rules root passes provider)
  cmake_path(GET root FILENAME name)
  if(TARGET ${name}_${provider})
    return()
  endif()
  get_property(units GLOBAL PROPERTY ECHELON_${provider}_UNITS)
  get_property(links GLOBAL PROPERTY ECHELON_${provider}_LINKS)
  get_property(after GLOBAL PROPERTY ECHELON_${provider}_AFTER)
  if(NOT ECHELON_CLANG_SCAN_DEPS AND NOT provider MATCHES "^echelon([._](echelon|jit|collectives))?$")
    _echelon_refuse("the modules of ${provider} need clang-scan-deps, which is not beside clang. "
      "Install clang-tools, or set ECHELON_CLANG_SCAN_DEPS")
  endif()
  _echelon_providers(needs ${links})
  if(provider IN_LIST needs)
    list(JOIN needs ", " needs)
    _echelon_refuse("${provider} has modules, and links itself through one of: ${needs}. Move the "
      "modules that they share to a library of their own")
  endif()

  set(folder "${root}/${provider}")
  set(graph "${folder}/graph.cmake")
  set(graphs)
  set(upstream)
  foreach(need IN LISTS needs)
    _echelon_provider_rules("${root}" "${passes}" ${need})
    get_property(stamps TARGET ${name}_${need} PROPERTY ECHELON_STAMPS)
    list(APPEND graphs "${root}/${need}/graph.cmake")
    list(APPEND upstream ${stamps})
    list(APPEND after ${name}_${need})
  endforeach()

  _echelon_provider_file(${provider} flags flags)
  file(GLOB unlisted "${folder}/*/scan.cmake")
  list(TRANSFORM unlisted REPLACE "/scan\\.cmake$" "")
  set(scans)
  set(stamps)
  foreach(source IN LISTS units)
    cmake_path(GET source FILENAME file)
    string(SHA1 digest "${source}")
    string(SUBSTRING "${digest}" 0 6 digest)
    string(MAKE_C_IDENTIFIER "${file}_${digest}" unit)
    set(unit "${folder}/${unit}")
    list(REMOVE_ITEM unlisted "${unit}")
    _echelon_step(scan "${root}" "${unit}/scan.cmake" INPUTS "FLAGS=${flags}" "SOURCE=${source}"
      DEPENDS "${source}" "${flags}" "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/steps/precompile.cmake"
      DEPFILE "${unit}/scan.d" COMMENT "Scanning ${file}")
    list(APPEND scans "${unit}/scan.cmake")
    foreach(pass IN LISTS passes)
      _echelon_step(precompile "${root}" "${unit}/${pass}.stamp"
        INPUTS "FLAGS=${flags}" "UNIT=${unit}" PASS=${pass} BYPRODUCTS "${unit}/${pass}.pcm"
        DEPENDS "${graph}" ${upstream} COMMENT "Updating the interface of ${file} for ${pass}")
      list(APPEND stamps "${unit}/${pass}.stamp")
    endforeach()
  endforeach()
  # With its interface gone, the importers of a file that is no longer listed are compiled again.
  foreach(unit IN LISTS unlisted)
    file(REMOVE_RECURSE "${unit}")
  endforeach()

  file(CONFIGURE OUTPUT "${folder}/inputs.cmake" @ONLY
    CONTENT "set(scans [==[@scans@]==])\nset(graphs [==[@graphs@]==])\n")
  _echelon_step(order "${root}" "${graph}" INPUTS "FLAGS=${flags}"
    DEPENDS "${folder}/inputs.cmake" ${scans} ${graphs} COMMENT "Ordering the modules of ${provider}")
  add_custom_target(${name}_${provider} DEPENDS ${stamps})
  set_property(TARGET ${name}_${provider} PROPERTY ECHELON_STAMPS ${stamps})
  if(after)
    add_dependencies(${name}_${provider} ${after})
  endif()
endfunction()

# Gives the target that builds all of the providers' interfaces, and the flag file that names them.
function(_echelon_map_rules root passes providers builder_out map_out)
  cmake_path(GET root FILENAME name)
  string(SHA1 digest "${providers}")
  string(SUBSTRING "${digest}" 0 10 digest)
  set(builder ${name}_${digest})
  set(map "${root}/${digest}.rsp")
  set(${builder_out} ${builder} PARENT_SCOPE)
  set(${map_out} "${map}" PARENT_SCOPE)
  if(TARGET ${builder})
    return()
  endif()

  add_custom_target(${builder} DEPENDS "${map}")
  set(graphs)
  foreach(provider IN LISTS providers)
    _echelon_provider_rules("${root}" "${passes}" ${provider})
    add_dependencies(${builder} ${name}_${provider})
    list(APPEND graphs "${root}/${provider}/graph.cmake")
  endforeach()
  list(JOIN providers "," providers)
  _echelon_step(map "${root}" "${map}" INPUTS PROVIDERS=${providers} DEPENDS ${graphs}
    COMMENT "Listing the modules of ${providers}")
endfunction()
