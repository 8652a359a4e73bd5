# cmake -DNVCC=<program> -DHOST=<compiler> -DROOT=<checkout> -P <this script>
#
# Passes if each kernel of barriers.cu is charged as its name says, for sm_120, which has few
# barriers, and if none uses the form that PTX defines only for a whole block.

set(compile "${NVCC}" -ccbin "${HOST}" -std=c++20 -DNDEBUG -arch=sm_120 -I "${ROOT}/include"
  "${CMAKE_CURRENT_LIST_DIR}/barriers.cu")
execute_process(COMMAND ${compile} -cubin -Xptxas=-v -o barriers.cubin ERROR_VARIABLE report
  COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "_[0-9]+' for" named "${report}")
string(REGEX MATCHALL "used [0-9]+ barriers" used "${report}")
list(TRANSFORM named REPLACE "[^0-9]" "")
list(TRANSFORM used REPLACE "[^0-9]" "")
if(NOT named OR NOT named STREQUAL used)
  message(FATAL_ERROR "The kernels are charged for ${used} barriers, and not ${named}")
endif()

execute_process(COMMAND ${compile} -ptx -o barriers.ptx COMMAND_ERROR_IS_FATAL ANY)
file(STRINGS barriers.ptx aligned REGEX "bar\\.|\\.aligned")
if(aligned)
  message(FATAL_ERROR "A group's barrier is aligned: ${aligned}")
endif()
