add_library(echelon STATIC
  driver/driver.cpp
  driver/facts.cpp
  driver/stream_scope.cpp
  hierarchy/refuse.cpp
  launch/compiled_kernel.cpp
  launch/kernel_state.cpp
  launch/options.cpp
  launch/print.cpp
  launch/request_faults.cpp
  launch/residency.cpp
  launch/resource_faults.cpp
  launch/submit.cpp
  status/driver_symbol.cpp
  status/status.cpp
  support/binary.cpp
  support/names.cpp
  support/text.cpp)
add_library(echelon::echelon ALIAS echelon)
echelon_own_library(echelon)

target_include_directories(echelon PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_compile_features(echelon PUBLIC cxx_std_20)
target_link_libraries(echelon PUBLIC echelon::toolkit PRIVATE ${CMAKE_DL_LIBS})

if(ECHELON_BUILD_JIT)
  add_subdirectory(jit)
endif()
