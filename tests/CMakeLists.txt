find_package(GTest REQUIRED)
include(GoogleTest)

# `${FLEETFFT_LAUNCH} RANKS program arguments...` starts every test that needs MPI.
set(FLEETFFT_LAUNCH ${CMAKE_CURRENT_SOURCE_DIR}/launch.sh)

add_subdirectory(support)
foreach(folder api bench plan kernels io apps)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
