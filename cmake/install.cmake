# What `cmake --install`, CPack and a Python wheel hold.

if(SKBUILD)
  install(TARGETS fleetfft_python DESTINATION fleetfft)
  install(TARGETS fleetfft_command DESTINATION ${SKBUILD_SCRIPTS_DIR})
  return()
endif()

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/fleetfft)
set(module_folder ${CMAKE_INSTALL_INCLUDEDIR}/fleetfft/fortran)

install(TARGETS fleetfft_shared EXPORT fleetfft INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/fleetfft TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
set(pkg_config_files fleetfft.pc)
if(FLEETFFT_APPS)
  install(TARGETS fleetfft_command)
endif()
if(FLEETFFT_FORTRAN)
  install(TARGETS fleetfft_fortran EXPORT fleetfft INCLUDES DESTINATION ${module_folder})
  install(DIRECTORY $<TARGET_PROPERTY:fleetfft_fortran,Fortran_MODULE_DIRECTORY>/ DESTINATION ${module_folder})
  list(APPEND pkg_config_files fleetfft-fortran.pc)
endif()

install(EXPORT fleetfft NAMESPACE fleetfft:: FILE fleetfft-targets.cmake DESTINATION ${cmake_folder})
write_basic_package_version_file(fleetfft-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/fleetfft-config.cmake ${PROJECT_BINARY_DIR}/fleetfft-config-version.cmake
  DESTINATION ${cmake_folder})

# Paths are relative to the file, so that the prefix can move.
file(RELATIVE_PATH headers_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(file ${pkg_config_files})
  configure_file(cmake/${file}.in ${file} @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${file} DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_VENDOR fleetfft)
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  set(CPACK_SOURCE_GENERATOR "")
  include(CPack)
endif()
