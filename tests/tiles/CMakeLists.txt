add_test_program(tiles_tests SOURCES combining.cu moving.cu numbers.cu LIBRARIES echelon::collectives)
