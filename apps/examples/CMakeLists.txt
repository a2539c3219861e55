# The examples use the public interface alone.
foreach(example derivative nas_ft navier_stokes smoothing)
  add_executable(example_${example} ${example}.cpp)
  target_link_libraries(example_${example} PRIVATE fleetfft::fleetfft)
endforeach()

find_package(HDF5 1.10 REQUIRED COMPONENTS C)
target_sources(example_navier_stokes PRIVATE velocity_file.cpp)
target_link_libraries(example_navier_stokes PRIVATE CLI11::CLI11 HDF5::HDF5)
