# Unpacks a commit from the history of SOURCE into WORK/release, if that history has it.
function(unpack_release release)
  execute_process(COMMAND git -C "${SOURCE}" archive -o "${WORK}/release.tar" ${release}
    RESULT_VARIABLE missing)
  if(missing)
    message("This copy of echelon has no commit ${release}")
  else()
    file(ARCHIVE_EXTRACT INPUT "${WORK}/release.tar" DESTINATION "${WORK}/release")
  endif()
endfunction()
