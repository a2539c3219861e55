add_library(fleetfft_streaming STATIC
  context.cpp
  host_array.cpp
  layout_axes.cpp
  mode_pass.cpp
  pieces.cpp
  slab_pass.cpp
  staging.cpp
  streamed_transform.cpp
  strided_copy.cpp)
target_link_libraries(fleetfft_streaming PUBLIC fleetfft_internal Threads::Threads)
