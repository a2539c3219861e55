# The examples use the public interface alone.
add_executable(example_derivative derivative.cpp)
target_link_libraries(example_derivative PRIVATE fleetfft::fleetfft)
