include("${CMAKE_CURRENT_LIST_DIR}/steps.cmake")

install_and_move()
expect_no_checkout_in("${prefix}")
# Importing echelon's own modules takes only clang.
try_consumer(-DCMAKE_BUILD_TYPE=Debug -DECHELON_CLANG_SCAN_DEPS=OFF)
