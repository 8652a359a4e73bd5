# Precompiles clang's CUDA wrapper for one PASS.

cmake_minimum_required(VERSION 3.25...4.0)
include("${CMAKE_CURRENT_LIST_DIR}/command.cmake")

clang_command(${PASS} command)
execute_process(
  COMMAND ${command} -Xclang -emit-pch -fpch-instantiate-templates
    -MD -MF "${OUTPUT}.d" -MQ "${OUTPUT}" "${ROOT}/${PASS}.h" -o "${OUTPUT}"
  COMMAND_ERROR_IS_FATAL ANY)
