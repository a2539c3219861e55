add_library(fleetfft STATIC
  support/names.cpp
  transport/communicator.cpp)
add_library(fleetfft::fleetfft ALIAS fleetfft)
target_compile_features(fleetfft PUBLIC cxx_std_20)
target_include_directories(fleetfft PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE .)
target_link_libraries(fleetfft PUBLIC MPI::MPI_CXX PRIVATE fmt::fmt Threads::Threads)

# For the application and the tests, which also use the headers under src/.
add_library(fleetfft_internal INTERFACE)
target_include_directories(fleetfft_internal INTERFACE .)
target_link_libraries(fleetfft_internal INTERFACE fleetfft fmt::fmt)
if(FLEETFFT_CUDA)
  target_compile_definitions(fleetfft_internal INTERFACE FLEETFFT_CUDA)
  target_link_libraries(fleetfft_internal INTERFACE CUDA::cudart_static)
endif()
