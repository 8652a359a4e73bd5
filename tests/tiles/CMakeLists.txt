add_test_program(tiles_tests SOURCES combining.cu moving.cu numbers.cu LIBRARIES echelon::collectives)

add_executable(tile_overflow overflow.cu)
target_link_libraries(tile_overflow PRIVATE test_support)
echelon_own_program(tile_overflow)
add_test(NAME ${ECHELON_TEST_PREFIX}stops.tile COMMAND tile_overflow)
set_tests_properties(${ECHELON_TEST_PREFIX}stops.tile PROPERTIES SKIP_RETURN_CODE 4 RUN_SERIAL ON
  PASS_REGULAR_EXPRESSION "range of 4294967301 elements does not fit a tile of 400.*correct")
