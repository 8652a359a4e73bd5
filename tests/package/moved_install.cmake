include("${CMAKE_CURRENT_LIST_DIR}/steps.cmake")

install_and_move()
expect_no_checkout_in("${prefix}")
try_consumer(-DCMAKE_BUILD_TYPE=Debug)
