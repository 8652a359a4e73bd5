include(CMakePackageConfigHelpers)

set(package_directory "${CMAKE_INSTALL_LIBDIR}/cmake/echelon")
set(module_directory "${CMAKE_INSTALL_DATADIR}/echelon/modules")

install(DIRECTORY include/ TYPE INCLUDE)
install(DIRECTORY cmake/ DESTINATION "${package_directory}"
  FILES_MATCHING REGEX "/cmake/echelon-[-_/a-z]*\\.(cmake|sh|awk|h)$")
install(FILES LICENSE README.md TYPE DOC)

install(TARGETS echelon_collectives EXPORT echelon-targets)
echelon_install_modules(echelon_collectives DESTINATION "${module_directory}")
foreach(library echelon echelon_jit)
  if(TARGET ${library})
    install(TARGETS ${library} EXPORT ${library}-targets)
    echelon_install_modules(${library} DESTINATION "${module_directory}")
    install(EXPORT ${library}-targets NAMESPACE echelon:: DESTINATION "${package_directory}")
  endif()
endforeach()

configure_package_config_file(cmake/echelon-config.cmake.in echelon-config.cmake
  INSTALL_DESTINATION "${package_directory}")
write_basic_package_version_file(echelon-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/echelon-config.cmake"
  "${PROJECT_BINARY_DIR}/echelon-config-version.cmake" DESTINATION "${package_directory}")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
  include(CPack)
endif()
