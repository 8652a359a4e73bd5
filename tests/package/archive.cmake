include("${CMAKE_CURRENT_LIST_DIR}/steps.cmake")

run("${CMAKE_CPACK_COMMAND}" --config "${BUILD}/CPackConfig.cmake" -B "${WORK}"
  -DCPACK_PACKAGE_FILE_NAME=unpacked)
file(ARCHIVE_EXTRACT INPUT "${WORK}/unpacked.tar.gz" DESTINATION "${WORK}")
file(RENAME "${WORK}/unpacked" "${prefix}")
try_consumer(-DCMAKE_BUILD_TYPE=Release)
