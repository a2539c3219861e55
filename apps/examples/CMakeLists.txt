# The examples use the public interface alone.
foreach(example derivative smoothing)
  add_executable(example_${example} ${example}.cpp)
  target_link_libraries(example_${example} PRIVATE fleetfft::fleetfft)
endforeach()
