# Files whose compile is timed. `./dev bench` asks Ninja for the command of each target.

function(add_timed name source definition)
  add_library(timed_${name} OBJECT EXCLUDE_FROM_ALL "${CMAKE_CURRENT_BINARY_DIR}/${name}.cu")
  # In a file, since a flag would give each target module interfaces of its own.
  file(CONFIGURE OUTPUT ${name}.cu
    CONTENT "#define ${definition}\n#include \"${CMAKE_CURRENT_SOURCE_DIR}/${source}.cu\"\n")
  if(source STREQUAL "peer")
    target_link_libraries(timed_${name} PRIVATE peer)
  else()
    target_link_libraries(timed_${name} PRIVATE echelon::echelon)
  endif()
endfunction()

# Under clang, the file has the precompiled CUDA wrapper that an importing file has.
function(add_timed_with_wrapper name source definition)
  add_timed(${name} ${source} "${definition}")
  echelon_import_where_possible(timed_${name})
endfunction()

add_timed(empty check WITHOUT_CHECK)
add_timed(check check WITH_CHECK)
add_timed(plain_chevrons chevrons "SHAPES 1")
add_timed_with_wrapper(included echelon "SHAPES 1\n#undef ECHELON_IMPORT")
foreach(shapes 1 10 100)
  add_timed_with_wrapper(chevrons_${shapes} chevrons "SHAPES ${shapes}")
  add_timed_with_wrapper(echelon_${shapes} echelon "SHAPES ${shapes}")
  if(TARGET peer)
    add_timed(peer_${shapes} peer "SHAPES ${shapes}")
  endif()
endforeach()
