find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_library(fleetfft_cli STATIC common_options.cpp)
target_include_directories(fleetfft_cli PUBLIC .)
target_link_libraries(fleetfft_cli PUBLIC fleetfft_internal CLI11::CLI11)

add_subdirectory(bench)
add_subdirectory(examples)

add_executable(fleetfft_command
  compare.cpp
  convolve.cpp
  file_job.cpp
  file_transform.cpp
  forward.cpp
  generate.cpp
  info.cpp
  inverse.cpp
  main.cpp
  output_options.cpp
  patterns.cpp
  plan.cpp
  problem_options.cpp
  tune.cpp)
set_target_properties(fleetfft_command PROPERTIES OUTPUT_NAME fleetfft)
target_link_libraries(fleetfft_command PRIVATE fleetfft_bench fleetfft_cli fleetfft_io nlohmann_json::nlohmann_json)
