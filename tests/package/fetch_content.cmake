include("${CMAKE_CURRENT_LIST_DIR}/steps.cmake")

# A repository of the files as they are now, committed or not.
foreach(part CMakeLists.txt cmake include modules src)
  file(COPY "${SOURCE}/${part}" DESTINATION "${WORK}/origin")
endforeach()
set(git git -C origin -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false)
run(${git} init --quiet --initial-branch main)
run(${git} add .)
run(${git} commit --quiet --message test)
try_consumer("-DECHELON_GIT=file://${WORK}/origin")
