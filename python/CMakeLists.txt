if(NOT TARGET echelon::jit OR NOT CUDAToolkit_VERSION_MAJOR EQUAL 13)
  message(FATAL_ERROR "The Python package needs echelon::jit, and a CUDA 13 toolkit with NVRTC. "
    "This one is ${CUDAToolkit_VERSION}.")
endif()

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NOMINSIZE NB_SUPPRESS_WARNINGS
  binding/arrays.cpp binding/exit.cpp binding/launch.cpp binding/module.cpp binding/tune.cpp)
target_link_libraries(_core PRIVATE echelon::jit)
echelon_own_library(_core)
# For a machine that has the toolkit, and not pip's packages.
set_target_properties(_core PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

nanobind_add_stub(stubs MODULE _core OUTPUT _core.pyi PYTHON_PATH $<TARGET_FILE_DIR:_core>
  MARKER_FILE py.typed DEPENDS _core)
install(TARGETS _core LIBRARY DESTINATION echelon)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/_core.pyi" "${CMAKE_CURRENT_BINARY_DIR}/py.typed"
  DESTINATION echelon)
