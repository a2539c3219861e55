if(FLEETFFT_CUDA)
  add_executable(tilings jobs.cpp tilings.cpp)
  target_link_libraries(tilings PRIVATE fleetfft_cli)
endif()
