# cmake -DCLANG=<clang++> -DROOT=<checkout> -DTOOLKIT=<folder> -DINCLUDES=<folders>
#   -DCUDA_FLAGS=<flags> -P <this script>
#
# Passes if each module exports exactly the public names that its header adds.

cmake_minimum_required(VERSION 3.25...4.0)
list(TRANSFORM INCLUDES PREPEND -I)
separate_arguments(CUDA_FLAGS UNIX_COMMAND "${CUDA_FLAGS}")

foreach(module echelon echelon.jit echelon.collectives)
  string(REGEX REPLACE "^echelon\\." "" header ${module})
  set(language -x c++-header)
  if(header STREQUAL "collectives")
    set(header grid_value)
    set(language -x cuda --cuda-host-only "--cuda-path=${TOOLKIT}" -w ${CUDA_FLAGS})
  endif()
  execute_process(
    COMMAND "${CLANG}" -std=c++20 -fsyntax-only -Xclang -ast-list ${INCLUDES} "-I${ROOT}/include"
      ${language} "${ROOT}/include/echelon/${header}.hpp"
    OUTPUT_VARIABLE names COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX REPLACE "::r[0-9]+(::|\n)" "\\1" names "${names}")
  string(REGEX MATCHALL "\nechelon::[^\n;]+" declared "${names}")
  list(TRANSFORM declared STRIP)
  # Template parameters start with a capital.
  list(FILTER declared INCLUDE REGEX "^echelon::(jit::|hierarchy::)?[a-z][^:]*$")
  # Namespaces, and hidden friends, which come with their classes.
  list(FILTER declared EXCLUDE REGEX "::(detail(_r[0-9]+)?|hierarchy|to_kernel_argument|jit|jit::get|jit::operator(==|<<))$")

  file(STRINGS "${ROOT}/modules/${module}.cppm" lines REGEX "^using echelon::")
  string(REGEX MATCHALL "echelon::[^;\\]+" own "${lines}")
  list(APPEND exported ${own})

  set(missing ${declared})
  set(stray ${own})
  list(REMOVE_ITEM missing ${exported})
  list(REMOVE_ITEM stray ${declared})
  if(missing OR stray)
    message(FATAL_ERROR "${module}.cppm lacks [${missing}], and has [${stray}] that are not public")
  endif()
endforeach()
