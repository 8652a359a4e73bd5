# cmake -DNM=<program> -DFILES=<libraries> -DRUNTIME_ELSEWHERE=<libraries> -DCONFIG=<name> -P <this>
#
# Passes if nothing in FILES could be joined with another release's internals or keep a plugin
# loaded, if their state can be joined at no cost to the warm launch, and if RUNTIME_ELSEWHERE hold
# no copy of the CUDA runtime.

cmake_minimum_required(VERSION 3.25...4.0)

execute_process(COMMAND "${NM}" --demangle --defined-only --extern-only ${FILES}
  OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
if(NOT symbols MATCHES "echelon::detail_r[0-9]+::submit")
  message(FATAL_ERROR "${FILES} do not hold echelon")
endif()
if(symbols MATCHES " T [^\n]*::(load_driver|loaded_toolkit|[a-z_]*(default|cache)_options)\\(")
  message(FATAL_ERROR "${CMAKE_MATCH_1} keeps state, but is not ECHELON_JOINED")
endif()
if(CONFIG STREQUAL "Release" AND symbols MATCHES "driver_launch::config|kernel_state::functions")
  message(FATAL_ERROR "The warm launch calls ${CMAKE_MATCH_0}, which should be inlined")
endif()
string(REGEX REPLACE "echelon::jit::(r[0-9]+|compile_error|link_error)" "" symbols "${symbols}")
string(REGEX MATCHALL "[^\n]*(echelon::(detail|jit)::| u [^\n]*echelon)[^\n]*" wrong "${symbols}")
if(wrong)
  message(FATAL_ERROR "These symbols lack the release's namespace, or are unique: ${wrong}")
endif()

foreach(file IN LISTS RUNTIME_ELSEWHERE)
  execute_process(COMMAND "${NM}" "${file}" OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
  if(NOT symbols MATCHES " U cudaGetKernel")
    message(FATAL_ERROR "${file} has a static CUDA runtime that it did not ask for")
  endif()
endforeach()
