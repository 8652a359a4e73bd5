add_test_program(docs_tests LIBRARIES echelon::jit SOURCES pages.cpp options_page.cpp)
