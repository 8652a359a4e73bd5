# How a target's CUDA files import under clang. Clang compiles each once for the host and once per GPU
# architecture, so every such pass needs its own interfaces, and gets its own precompiled copy of
# clang's CUDA wrapper, which is most of what a small file costs to compile.

function(_echelon_cuda_passes target out)
  get_target_property(architectures ${target} CUDA_ARCHITECTURES)
  if(architectures MATCHES "^(native|all|all-major)$")
    string(TOUPPER "CMAKE_CUDA_ARCHITECTURES_${architectures}" variable)
    string(REPLACE "-" "_" variable "${variable}")
    if(NOT ${variable} MATCHES "^[0-9]")
      _echelon_refuse("CUDA_ARCHITECTURES is ${architectures}, but CMake found no GPU. Name the "
        "architectures, as in -DCMAKE_CUDA_ARCHITECTURES=90")
    endif()
    set(architectures ${${variable}})
  endif()
  set(passes host)
  foreach(architecture IN LISTS architectures)
    if(NOT architecture MATCHES "^([0-9]+[af]?)(-real|-virtual)?$")
      _echelon_refuse("an interface is built for each architecture, and \"${architecture}\" in "
        "CUDA_ARCHITECTURES is none. Name them, as in \"80;90\"")
    endif()
    list(APPEND passes sm_${CMAKE_MATCH_1})
  endforeach()
  list(REMOVE_DUPLICATES passes)
  set(${out} ${passes} PARENT_SCOPE)
endfunction()

# The flags that CMake derives from the toolchain and from the target's properties.
function(_echelon_derived_cuda_flags target out)
  set(flags "--cuda-path=${CMAKE_CUDA_COMPILER_LIBRARY_ROOT}")
  if(CMAKE_CUDA_COMPILER_TARGET)
    list(APPEND flags "--target=${CMAKE_CUDA_COMPILER_TARGET}")
  endif()
  if(CMAKE_CUDA_COMPILER_EXTERNAL_TOOLCHAIN)
    list(APPEND flags "--gcc-toolchain=${CMAKE_CUDA_COMPILER_EXTERNAL_TOOLCHAIN}")
  endif()
  if(CMAKE_SYSROOT)
    list(APPEND flags "--sysroot=${CMAKE_SYSROOT}")
  endif()
  foreach(property TYPE POSITION_INDEPENDENT_CODE CUDA_SEPARABLE_COMPILATION CUDA_VISIBILITY_PRESET
      VISIBILITY_INLINES_HIDDEN)
    get_property(${property} TARGET ${target} PROPERTY ${property})
  endforeach()
  if(POSITION_INDEPENDENT_CODE AND TYPE STREQUAL "EXECUTABLE")
    list(APPEND flags ${CMAKE_CUDA_COMPILE_OPTIONS_PIE})
  elseif(POSITION_INDEPENDENT_CODE)
    list(APPEND flags ${CMAKE_CUDA_COMPILE_OPTIONS_PIC})
  endif()
  if(CUDA_SEPARABLE_COMPILATION)
    # CMake links device code with nvlink, which cannot read the objects of clang's new driver.
    list(APPEND flags -fgpu-rdc --no-offload-new-driver)
  endif()
  if(CUDA_VISIBILITY_PRESET)
    list(APPEND flags -fvisibility=${CUDA_VISIBILITY_PRESET})
  endif()
  if(VISIBILITY_INLINES_HIDDEN)
    list(APPEND flags ${CMAKE_CUDA_COMPILE_OPTIONS_VISIBILITY_INLINES_HIDDEN})
  endif()
  set(${out} "${flags}" PARENT_SCOPE)
endfunction()

# The search path that clang's automatic CUDA include would have set up.
function(_echelon_wrapper_directories out)
  get_property(resources GLOBAL PROPERTY ECHELON_CLANG_RESOURCES)
  if(NOT resources)
    execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" -print-resource-dir
      OUTPUT_VARIABLE resources OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    set_property(GLOBAL PROPERTY ECHELON_CLANG_RESOURCES "${resources}")
  endif()
  get_target_property(toolkit echelon::toolkit INTERFACE_INCLUDE_DIRECTORIES)
  set(${out} "${resources}/include/cuda_wrappers" ${toolkit} PARENT_SCOPE)
endfunction()

# Warnings that CUDA's own headers draw in a module: threadIdx, atomicAdd and sinf are all static.
function(_echelon_quiet_flags out)
  set(flags -Wno-unknown-cuda-version -Wno-modules-ambiguous-internal-linkage)
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 22)
    list(APPEND flags -Wno-TU-local-entity-exposure)
  endif()
  set(${out} ${flags} PARENT_SCOPE)
endfunction()

# Writes what steps/command.cmake reads. Only file(GENERATE) can evaluate the target's flags for one
# language. The file keeps its time stamp while they stay the same.
function(_echelon_write_cuda_settings target file passes derived wrappers unused)
  _echelon_variable_flags(${target} CUDA variable_flags)
  if(variable_flags MATCHES "(--cuda-gpu-arch|--offload-arch)")
    _echelon_refuse("${CMAKE_MATCH_1} is among the flags. Set CUDA_ARCHITECTURES instead")
  endif()

  file(REAL_PATH "${CMAKE_CUDA_COMPILER}" compiler)
  cmake_path(GET compiler PARENT_PATH real_folder)
  cmake_path(GET CMAKE_CUDA_COMPILER PARENT_PATH folder)
  string(REGEX MATCH "^[0-9]+" major "${CMAKE_CUDA_COMPILER_VERSION}")
  find_program(ECHELON_CLANG_SCAN_DEPS NAMES clang-scan-deps-${major} clang-scan-deps NAMES_PER_DIR
    HINTS "${real_folder}" "${folder}" DOC "Clang's scanner, which finds what a CUDA module imports")
  find_program(ECHELON_PTXAS ptxas HINTS "${CMAKE_CUDA_COMPILER_LIBRARY_ROOT}/bin"
    "${CMAKE_CUDA_COMPILER_TOOLKIT_ROOT}/bin" "${folder}"
    DOC "The assembler for CUDA files that import a project's own modules")

  _echelon_quiet_flags(quiet)
  set(content "")
  foreach(name CMAKE_CUDA_COMPILER CMAKE_CUDA_COMPILER_ARG1 CMAKE_CUDA_COMPILER_VERSION
      CMAKE_CUDA_IMPLICIT_INCLUDE_DIRECTORIES CMAKE_CUDA_EXTENSIONS_DEFAULT
      ECHELON_CLANG_SCAN_DEPS variable_flags passes derived wrappers quiet)
    string(APPEND content "set(${name} [==[${${name}}]==])\n")
  endforeach()
  get_property(properties GLOBAL PROPERTY ECHELON_FLAG_PROPERTIES)
  foreach(name IN LISTS properties ITEMS CUDA_STANDARD CUDA_EXTENSIONS)
    set(value "$<TARGET_PROPERTY:${target},${name}>")
    if(name STREQUAL "COMPILE_OPTIONS")
      set(value "$<FILTER:${value},EXCLUDE,^SHELL:-fmodule-file-deps>")
    endif()
    string(APPEND content "set(${name} [==[${value}]==])\n")
  endforeach()
  string(APPEND content "set(unused [==[${unused}]==])\n")
  file(GENERATE OUTPUT "${file}" CONTENT "${content}"
    CONDITION "$<COMPILE_LANGUAGE:CUDA>" TARGET ${target})
endfunction()

# A directory's targets share a file's properties, so the flags come from whichever compiles it.
function(_echelon_choose_wrapper target source)
  get_property(units GLOBAL PROPERTY ECHELON_${target}_UNITS)
  get_property(options SOURCE "${source}" TARGET_DIRECTORY ${target} PROPERTY COMPILE_OPTIONS)
  get_property(flags SOURCE "${source}" TARGET_DIRECTORY ${target} PROPERTY COMPILE_FLAGS)
  if(source IN_LIST units)
    list(REMOVE_ITEM options "$<TARGET_PROPERTY:ECHELON_NO_WRAPPER>")
    foreach(property COMPILE_DEFINITIONS INCLUDE_DIRECTORIES)
      get_property(more SOURCE "${source}" TARGET_DIRECTORY ${target} PROPERTY ${property})
      string(APPEND flags "${more}")
    endforeach()
    if(NOT "${options}${flags}" STREQUAL "")
      _echelon_refuse("${source} has flags of its own, which its interface would lack. Set them on "
        "the target, or give the module a target of its own")
    endif()
    set(property ECHELON_NO_WRAPPER) # <echelon/module.hpp> includes it.
  elseif("${options}${flags}" STREQUAL "")
    set(property ECHELON_PRECOMPILED_WRAPPER)
  else()
    return() # Clang refuses a precompiled header for a flag as slight as -O0.
  endif()
  set_property(SOURCE "${source}" TARGET_DIRECTORY ${target} PROPERTY COMPILE_OPTIONS
    "$<TARGET_PROPERTY:${property}>")
endfunction()

# Settles which set of interfaces the target takes.
function(_echelon_survey_cuda target links sources)
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 20)
    _echelon_refuse("CUDA files need a recent clang to import, and this is "
      "${CMAKE_CUDA_COMPILER_VERSION}. Use clang 22, or include the headers")
  endif()
  get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(multi_config)
    _echelon_refuse("CUDA files cannot import under ${CMAKE_GENERATOR}. Use -G Ninja, with a build "
      "folder for each configuration")
  endif()

  _echelon_cuda_passes(${target} passes)
  _echelon_derived_cuda_flags(${target} derived)
  _echelon_wrapper_directories(wrappers)
  _echelon_provider_folders(${target} "${links}" unused)
  _echelon_interface_name(${target} CUDA "${links}" "${unused}" name "${passes}" "${derived}")
  set(root "${CMAKE_BINARY_DIR}/echelon-interfaces/${name}")
  if(NOT TARGET ${name})
    _echelon_write_cuda_settings(${target} "${root}/settings.cmake" "${passes}" "${derived}"
      "${wrappers}" "${unused}")
    _echelon_wrapper_rules("${root}" "${passes}")
  endif()
  add_dependencies(${target} ${name})

  set(flags -nocudainc)
  foreach(directory IN LISTS wrappers)
    list(APPEND flags -isystem "${directory}")
  endforeach()
  set_property(TARGET ${target} PROPERTY ECHELON_NO_WRAPPER ${flags}
    -iquote "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/interposed")
  foreach(pass IN LISTS passes)
    list(APPEND flags -Xarch_${pass} "-include${root}/${pass}.h")
  endforeach()
  set_property(TARGET ${target} PROPERTY ECHELON_PRECOMPILED_WRAPPER ${flags})
  foreach(source IN LISTS sources)
    _echelon_choose_wrapper(${target} "${source}")
  endforeach()

  set_property(TARGET ${target} PROPERTY ECHELON_INTERFACES "${root}")
  set_property(TARGET ${target} PROPERTY ECHELON_PASSES ${passes})
  _echelon_quiet_flags(flags)
  if("-fgpu-rdc" IN_LIST derived)
    list(APPEND flags --no-offload-new-driver)
    _echelon_link_separably(${target})
  endif()
  list(JOIN flags " " flags)
  set_property(TARGET ${target} PROPERTY ECHELON_IMPORT_FLAGS "${flags}")
  _echelon_mend_fatbinary()
  _echelon_bypass_ccache(${target} CUDA)
endfunction()

# Gives the target the modules of the providers.
function(_echelon_import_cuda target providers)
  get_property(root TARGET ${target} PROPERTY ECHELON_INTERFACES)
  get_property(passes TARGET ${target} PROPERTY ECHELON_PASSES)

  foreach(provider IN LISTS providers)
    get_property(built_for GLOBAL PROPERTY ECHELON_${provider}_PASSES)
    set(lacking ${passes})
    list(REMOVE_ITEM lacking "" ${built_for})
    if(built_for AND lacking)
      get_property(units GLOBAL PROPERTY ECHELON_${provider}_UNITS)
      list(GET units 0 unit)
      list(REMOVE_ITEM built_for host)
      list(JOIN built_for " and " built_for)
      list(JOIN lacking " and " lacking)
      _echelon_refuse("the target is built for ${lacking}, but ${unit} only for ${built_for}. Give "
        "the module's library all of its importers' CUDA_ARCHITECTURES")
    endif()
  endforeach()
  _echelon_map_rules("${root}" "${passes}" "${providers}" builder map)
  add_dependencies(${target} ${builder})

  # One SHELL: group, which CMake neither splits nor thins out, and the settings know by its start.
  get_property(flags TARGET ${target} PROPERTY ECHELON_IMPORT_FLAGS)
  _echelon_complete_device_code(${target} "${root}" "${providers}" more)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CUDA>:SHELL:-fmodule-file-deps ${flags} ${more} \"@${map}\">")
  target_compile_features(${target} PRIVATE cuda_std_20)

  get_property(built_for GLOBAL PROPERTY ECHELON_${target}_PASSES)
  if(built_for)
    set_property(TARGET ${target} PROPERTY ECHELON_GRAPH "${root}/${target}/graph.cmake")
  endif()
endfunction()
