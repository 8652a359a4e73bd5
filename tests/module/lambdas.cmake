# cmake -DQUERY=<clang-query> -DROOT=<checkout> -DTOOLKIT=<folder> -DINCLUDES=<folders>
#   -DCUDA_FLAGS=<flags> -P <this script>
#
# In an imported template, clang 22 can give one symbol to two lambdas, and then calls the wrong one.
# It numbers those that initialise a variable within their function, and all others across the file.
# Passes if no function of the headers that has several lambdas has one of the second kind.

cmake_minimum_required(VERSION 3.25...4.0)
list(TRANSFORM INCLUDES PREPEND -I)
separate_arguments(CUDA_FLAGS UNIX_COMMAND "${CUDA_FLAGS}")
set(matcher [[lambdaExpr(isExpansionInFileMatching("include/echelon/"), unless(hasParent(varDecl())),
  lambdaExpr().bind("own"),
  forCallable(functionDecl(hasDescendant(lambdaExpr(unless(equalsBoundNode("own")))))))]])
string(REPLACE "\n" "" matcher "${matcher}")

execute_process(
  COMMAND "${QUERY}" -c "set traversal IgnoreUnlessSpelledInSource" -c "match ${matcher}"
    "${ROOT}/include/echelon/grid_value.hpp" -- -x cuda --cuda-device-only --cuda-gpu-arch=sm_90
    "--cuda-path=${TOOLKIT}" -std=c++20 -w ${CUDA_FLAGS} ${INCLUDES} "-I${ROOT}/include"
    -include echelon/echelon.hpp -include echelon/jit.hpp
  OUTPUT_VARIABLE found ERROR_VARIABLE found COMMAND_ERROR_IS_FATAL ANY)
if(NOT found MATCHES "^0 matches")
  message(FATAL_ERROR "Give each of these lambdas a variable:\n${found}")
endif()
