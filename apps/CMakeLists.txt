find_package(CLI11 REQUIRED)

add_library(fleetfft_cli STATIC common_options.cpp)
target_include_directories(fleetfft_cli PUBLIC .)
target_link_libraries(fleetfft_cli PUBLIC fleetfft_internal CLI11::CLI11)
