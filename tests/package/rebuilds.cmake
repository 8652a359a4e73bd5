# Edits modules, and counts what is built again, with the build tool in GENERATOR.

include("${CMAKE_CURRENT_LIST_DIR}/sketches.cmake")

# Each object file and interface, with its time.
function(products out)
  file(GLOB_RECURSE files RELATIVE "${folder}" "${folder}/*.cu.o" "${folder}/*.pcm" "${folder}/*.pch")
  set(stamped)
  foreach(file IN LISTS files)
    file(TIMESTAMP "${folder}/${file}" time "%s.%f")
    file(SIZE "${folder}/${file}" size)
    if(size GREATER 0) # An implementation unit's interface is an empty file.
      list(APPEND stamped "${file} ${time}")
    endif()
  endforeach()
  set(${out} "${stamped}" PARENT_SCOPE)
endfunction()

# The program `sum` must then exit with `result`. Each of INTERFACES is built for both passes.
function(expect_rebuilt result)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "INTERFACES;OBJECTS")
  products(before)
  build()
  products(changed)
  list(REMOVE_ITEM changed ${before})
  list(TRANSFORM changed REPLACE ".*/([a-z]+)_cu_[0-9a-f]+/[^/]*\\.pcm .*" "\\1")
  list(TRANSFORM changed REPLACE ".*/([a-z]+)\\.cu\\.o .*" "\\1.o")
  list(TRANSFORM arg_OBJECTS APPEND .o)
  set(expected ${arg_INTERFACES} ${arg_INTERFACES} ${arg_OBJECTS})
  list(SORT changed)
  list(SORT expected)
  execute_process(COMMAND "${folder}/sum" RESULT_VARIABLE status)
  if(NOT "${changed}" STREQUAL "${expected}" OR NOT status EQUAL result)
    message(FATAL_ERROR "Built [${changed}] and got ${status}, not [${expected}] and ${result}")
  endif()

  execute_process(COMMAND "${CMAKE_COMMAND}" --build "${folder}" OUTPUT_VARIABLE text)
  if(text MATCHES "Building|Scanning [a-z]+\\.cu|Updating|Ordering|Listing|Linking|Precompiling")
    message(FATAL_ERROR "A build with nothing changed has work to do: ${text}")
  endif()
endfunction()

function(write_targets)
  write(targets.cmake "
    add_custom_command(OUTPUT made.h DEPENDS made.txt
      COMMAND \${CMAKE_COMMAND} -E copy \${CMAKE_SOURCE_DIR}/made.txt made.h)
    add_modules(lower body.cu middle.cu base.cu ${ARGN})
    target_sources(lower PRIVATE made.h)
    target_include_directories(lower PUBLIC \${CMAKE_BINARY_DIR})
    add_modules(upper top.cu)
    target_link_libraries(upper PUBLIC lower)
    add_importer(sum upper)
    add_importer(bystander lower)
    add_importer(unoptimized lower)
    set_source_files_properties(unoptimized.cu PROPERTIES COMPILE_OPTIONS -O0)")
endfunction()

write_targets(aside.cu)
write(made.txt "#define BASE 1")
write(base.cu "module;\n#include \"made.h\"\nexport module base;\nexport constexpr int base = BASE;")
write(aside.cu "export module aside;\nexport constexpr int aside = 10;")
set(middle "export module middle;\nimport base;\n")
write(middle.cu "${middle}export constexpr int middle = base;\nexport int body();")
write(body.cu "module middle;\nint body() { return 0; }")
write(top.cu "export module top;\nimport middle;\nexport inline int top() { return middle + body(); }")
write(sum.cu "import top;\nint main() { return top(); }")
write(bystander.cu "import aside;\nint main() { return aside; }")
write(unoptimized.cu "import echelon;\n__global__ void k() {}\nint main() { k<<<1, 1>>>(); }")
install_and_move()
find_program(tool "${TOOL}" REQUIRED)
configure(sketches -G "${GENERATOR}" "-DCMAKE_MAKE_PROGRAM=${tool}" -DCMAKE_BUILD_TYPE=Release
  -DCMAKE_CUDA_ARCHITECTURES=90)
build()
expect_rebuilt(1)

write(body.cu "module middle;\nint body() { return 2; }")
expect_rebuilt(3 OBJECTS body)

write(made.txt "#define BASE 2")
expect_rebuilt(4 INTERFACES base middle top OBJECTS base middle body top sum)

write(middle.cu "${middle}import aside;\nexport constexpr int middle = base + aside;\nexport int body();")
expect_rebuilt(14 INTERFACES middle top OBJECTS middle body top sum)

write(aside.cu "export module aside;\nexport constexpr int aside = 20;")
expect_rebuilt(24 INTERFACES aside middle top OBJECTS aside middle body top sum bystander)

# The module moves to another file.
write(moved.cu "export module aside;\nexport constexpr int aside = 30;")
write_targets(moved.cu)
if(TOOL STREQUAL "make")
  set(neighbor base) # Its objects depend on one file that lists the flags of each source.
endif()
expect_rebuilt(34 INTERFACES moved middle top OBJECTS moved middle body top sum bystander ${neighbor})

file(REMOVE_RECURSE "${WORK}")
