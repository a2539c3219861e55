# Defines fleetfft::fleetfft, for C and C++, and fleetfft::fortran if that was built. Both pass on MPI, in the
# languages that the project has enabled.
include(CMakeFindDependencyMacro)
find_dependency(MPI)

if(NOT TARGET fleetfft::fleetfft)
  include(${CMAKE_CURRENT_LIST_DIR}/fleetfft-targets.cmake)
  target_link_libraries(fleetfft::fleetfft INTERFACE $<TARGET_NAME_IF_EXISTS:MPI::MPI_C> $<TARGET_NAME_IF_EXISTS:MPI::MPI_CXX>)
  if(TARGET fleetfft::fortran)
    target_link_libraries(fleetfft::fortran INTERFACE $<TARGET_NAME_IF_EXISTS:MPI::MPI_Fortran>)
  endif()
endif()
