# A project of 20 files whose clean build is timed: the five kernels of examples/modules, each for
# four lengths of row. Every way of building it has its own interfaces and precompiled headers.

set(example "${PROJECT_SOURCE_DIR}/examples/modules")

function(add_project way)
  set(sources)
  foreach(kernel center cumulate harmonic rank sort)
    foreach(length 64 128 256 512)
      set(source "${CMAKE_CURRENT_BINARY_DIR}/${way}/${kernel}_${length}.cu")
      file(CONFIGURE OUTPUT "${source}"
        CONTENT "#define ROW_LENGTH ${length}\n#include \"${example}/kernels/${kernel}.cu\"\n")
      list(APPEND sources "${source}")
    endforeach()
  endforeach()
  add_library(project_${way} OBJECT EXCLUDE_FROM_ALL ${sources})
  target_compile_definitions(project_${way} PRIVATE WAY=${way})
  if(way STREQUAL "imported")
    target_link_libraries(project_${way} PRIVATE stats)
    target_compile_definitions(project_${way} PRIVATE ECHELON_IMPORT)
    echelon_import_modules(project_${way})
    return()
  endif()

  target_link_libraries(project_${way} PRIVATE echelon::toolkit)
  target_include_directories(project_${way} PRIVATE "${example}/stats/include"
    "${PROJECT_SOURCE_DIR}/include")
  if(ECHELON_CUDA_IMPORTS)
    _echelon_survey_cuda(project_${way} "" "${sources}") # The precompiled wrapper, and no module.
  endif()
endfunction()

add_project(included)
if(ECHELON_CUDA_IMPORTS)
  add_project(imported)
  add_project(precompiled)
  get_property(root TARGET project_precompiled PROPERTY ECHELON_INTERFACES)
  get_property(passes TARGET project_precompiled PROPERTY ECHELON_PASSES)
  foreach(pass IN LISTS passes)
    file(APPEND "${root}/${pass}.h" "#include <stats.cuh>\n")
  endforeach()
endif()
