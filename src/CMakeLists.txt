add_library(echelon STATIC
  driver/captures.cpp
  driver/driver.cpp
  driver/facts.cpp
  driver/own_runtime.cpp
  driver/runtimes.cpp
  driver/stream_scope.cpp
  graph/bodies.cpp
  graph/captured_step.cpp
  graph/conditional_nodes.cpp
  graph/conditions.cpp
  graph/context.cpp
  graph/difference.cpp
  graph/executable.cpp
  graph/graph.cpp
  graph/kernel_call.cpp
  graph/kernel_node.cpp
  graph/native_graph.cpp
  graph/races.cpp
  graph/recording.cpp
  graph/transfers.cpp
  grid_value/allocation.cpp
  grid_value/state.cpp
  hierarchy/refuse.cpp
  launch/argument_faults.cpp
  launch/calculator.cpp
  launch/compiled_kernel.cpp
  launch/dispatch.cpp
  launch/kernel_state.cpp
  launch/links.cpp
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
echelon_add_modules(echelon INTERFACE ../modules/echelon.cppm)

# Every binary gets this one object, even if it only defines kernels for others to launch.
set_property(SOURCE driver/own_runtime.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
target_link_options(echelon INTERFACE "$<HOST_LINK:LINKER:--undefined=echelon_find_kernel>")

# Headers only. Linking it is what builds its module.
add_library(echelon_collectives INTERFACE)
add_library(echelon::collectives ALIAS echelon_collectives)
set_target_properties(echelon_collectives PROPERTIES EXPORT_NAME collectives)
target_link_libraries(echelon_collectives INTERFACE echelon::echelon)
echelon_add_modules(echelon_collectives INTERFACE ../modules/echelon.collectives.cppm)

if(ECHELON_BUILD_JIT)
  add_subdirectory(jit)
endif()
