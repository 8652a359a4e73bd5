# What echelon needs from the CUDA toolkit, as imported targets. Both the build and the installed
# package make them afresh, so no path of the building machine is installed.

if(NOT TARGET echelon::toolkit)
  add_library(echelon::toolkit INTERFACE IMPORTED GLOBAL)
  block()
    # CUDA 13 moved CCCL into a folder of its own, which older versions of CMake do not know.
    set(headers ${CUDAToolkit_INCLUDE_DIRS})
    foreach(directory IN LISTS CUDAToolkit_INCLUDE_DIRS)
      if(IS_DIRECTORY "${directory}/cccl")
        list(APPEND headers "${directory}/cccl")
      endif()
    endforeach()
    list(REMOVE_DUPLICATES headers)
    target_include_directories(echelon::toolkit INTERFACE ${headers})

    # As in hierarchy/mdspan.hpp, but for files that include CCCL before echelon.
    if(CUDAToolkit_VERSION VERSION_LESS 13)
      target_compile_definitions(echelon::toolkit INTERFACE "_CCCL_HAS_NO_ATTRIBUTE_NO_UNIQUE_ADDRESS=")
    endif()

    # A kernel is known only to the copy of the runtime that registered it, so use the program's.
    set(choice "$<UPPER_CASE:$<GENEX_EVAL:$<TARGET_PROPERTY:CUDA_RUNTIME_LIBRARY>>>")
    target_link_libraries(echelon::toolkit INTERFACE
      "$<$<STREQUAL:${choice},SHARED>:CUDA::cudart>"
      "$<$<OR:$<STREQUAL:${choice},STATIC>,$<STREQUAL:${choice},>>:CUDA::cudart_static>")

    # Debian 12's CMake is one release short of knowing that nvcc has C++20.
    if(CMAKE_VERSION VERSION_LESS 3.25.2 AND NOT CMAKE_CUDA_COMPILER_ID STREQUAL "Clang")
      target_compile_options(echelon::toolkit INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>)
    else()
      set_property(TARGET echelon::toolkit PROPERTY INTERFACE_COMPILE_FEATURES cuda_std_20)
    endif()
    target_compile_options(echelon::toolkit INTERFACE
      "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--extended-lambda>"
      "$<$<COMPILE_LANG_AND_ID:CUDA,Clang>:-Wno-unknown-cuda-version>")
  endblock()
endif()

if(NOT TARGET echelon::jit_toolkit)
  find_library(ECHELON_NVRTC_LIBRARY nvrtc HINTS "${CUDAToolkit_LIBRARY_DIR}")
  find_library(ECHELON_NVJITLINK_LIBRARY nvJitLink HINTS "${CUDAToolkit_LIBRARY_DIR}")
  if(ECHELON_NVRTC_LIBRARY)
    add_library(echelon::jit_toolkit INTERFACE IMPORTED GLOBAL)
    target_link_libraries(echelon::jit_toolkit INTERFACE "${ECHELON_NVRTC_LIBRARY}")
    # echelon loads nvJitLink at run time. Only a program that calls it too needs it to start.
    if(ECHELON_NVJITLINK_LIBRARY)
      target_link_libraries(echelon::jit_toolkit INTERFACE
        -Wl,--push-state,--as-needed "${ECHELON_NVJITLINK_LIBRARY}" -Wl,--pop-state)
    endif()
  endif()
endif()
