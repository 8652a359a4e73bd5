# Interfaces for CUDA files under clang. CMake does not scan those, and clang compiles each once for
# the host and once per GPU architecture, so every pass gets a folder with its own interfaces and a
# precompiled copy of clang's CUDA wrapper, which is most of what a small file costs to compile.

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

# Writes what echelon-precompile.cmake reads. Only file(GENERATE) can evaluate the target's flags
# for one language. The file keeps its time stamp while they stay the same.
function(_echelon_write_cuda_settings target file passes derived wrappers)
  _echelon_variable_flags(${target} CUDA variable_flags)
  if(variable_flags MATCHES "(--cuda-gpu-arch|--offload-arch)")
    _echelon_refuse("${CMAKE_MATCH_1} is among the flags. Set CUDA_ARCHITECTURES instead")
  endif()
  set(content "")
  foreach(name CMAKE_CUDA_COMPILER CMAKE_CUDA_COMPILER_ARG1 CMAKE_CUDA_COMPILER_VERSION
      CMAKE_CUDA_IMPLICIT_INCLUDE_DIRECTORIES CMAKE_CUDA_EXTENSIONS_DEFAULT
      variable_flags passes derived wrappers)
    string(APPEND content "set(${name} [==[${${name}}]==])\n")
  endforeach()
  get_property(properties GLOBAL PROPERTY ECHELON_FLAG_PROPERTIES)
  foreach(name IN LISTS properties ITEMS CUDA_STANDARD CUDA_EXTENSIONS)
    string(APPEND content "set(${name} [==[$<TARGET_PROPERTY:${target},${name}>]==])\n")
  endforeach()
  file(GENERATE OUTPUT "${file}" CONTENT "${content}"
    CONDITION "$<COMPILE_LANGUAGE:CUDA>" TARGET ${target})
endfunction()

# ARGN are the files that must be built first.
function(_echelon_precompile root pass source output)
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/echelon-precompile.cmake")
  cmake_path(GET output FILENAME name)
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" "-DSETTINGS=${root}/settings.cmake" "-DPASS=${pass}"
      "-DSOURCE=${source}" "-DOUTPUT=${output}" -P "${script}"
    DEPENDS "${source}" "${root}/settings.cmake" "${script}" ${ARGN}
    DEPFILE "${output}.d"
    COMMENT "Precompiling ${name} for ${pass}"
    VERBATIM)
endfunction()

function(_echelon_import_cuda target modules usage sources)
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
  _echelon_interface_name(${target} CUDA name "${usage}" "${passes}" "${derived}")
  set(root "${CMAKE_BINARY_DIR}/echelon-interfaces/${name}")
  get_property(module_directory GLOBAL PROPERTY ECHELON_MODULE_DIR)

  set(built)
  foreach(unit IN ITEMS wrapper.h LISTS modules)
    set(outputs)
    set(builder ${name}_${unit})
    foreach(pass IN LISTS passes)
      if(unit STREQUAL "wrapper.h")
        set(source "${root}/${pass}/wrapper.h")
        set(output "${source}.pch")
        file(CONFIGURE OUTPUT "${source}" CONTENT "#include <__clang_cuda_runtime_wrapper.h>\n")
      else()
        set(source "${module_directory}/${unit}.cppm")
        set(output "${root}/${pass}/${unit}.pcm")
      endif()
      set(imported)
      if(unit MATCHES "^echelon\\.")
        set(imported "${root}/${pass}/echelon.pcm")
      endif()
      if(NOT TARGET ${builder})
        _echelon_precompile("${root}" ${pass} "${source}" "${output}" ${imported})
      endif()
      list(APPEND outputs "${output}")
    endforeach()
    if(NOT TARGET ${builder})
      add_custom_target(${builder} DEPENDS ${outputs})
      if(imported)
        add_dependencies(${builder} ${name}_echelon)
      elseif(unit STREQUAL "wrapper.h")
        _echelon_write_cuda_settings(${target} "${root}/settings.cmake" "${passes}" "${derived}"
          "${wrappers}")
      endif()
    endif()
    add_dependencies(${target} ${builder})
    list(APPEND built ${outputs})
  endforeach()
  set_property(SOURCE ${sources} TARGET_DIRECTORY ${target} APPEND PROPERTY OBJECT_DEPENDS ${built})

  # One SHELL: group, which CMake neither splits nor thins out, and the script knows by its start.
  set(flags "SHELL:-nocudainc")
  foreach(directory IN LISTS wrappers)
    string(APPEND flags " -isystem \"${directory}\"")
  endforeach()
  foreach(pass IN LISTS passes)
    string(APPEND flags " -Xarch_${pass} \"-fprebuilt-module-path=${root}/${pass}\""
      " -Xarch_${pass} \"-include${root}/${pass}/wrapper.h\"")
  endforeach()
  if("echelon.collectives" IN_LIST modules)
    # CUB reads threadIdx, and clang takes the module's copy of that for another one.
    string(APPEND flags " -Wno-modules-ambiguous-internal-linkage")
  endif()
  if("-fgpu-rdc" IN_LIST derived)
    string(APPEND flags " --no-offload-new-driver")
    _echelon_link_separably(${target})
  endif()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${flags}>")
  _echelon_mend_fatbinary()
endfunction()
