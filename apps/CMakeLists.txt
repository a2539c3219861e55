find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_library(fleetfft_cli STATIC cli/options/common_options.cpp cli/options/machine_options.cpp)
target_include_directories(fleetfft_cli PUBLIC .)
target_link_libraries(fleetfft_cli PUBLIC fleetfft_internal CLI11::CLI11)

add_library(fleetfft_steps STATIC
  cli/steps/expression.cpp
  cli/steps/formula.cpp
  cli/steps/multiplier.cpp
  cli/steps/power_of_modes.cpp
  cli/steps/vector_steps.cpp)
target_include_directories(fleetfft_steps PUBLIC .)
target_link_libraries(fleetfft_steps PUBLIC fleetfft_internal)

add_subdirectory(bench)
add_subdirectory(check)
add_subdirectory(examples)
add_subdirectory(tilings)

add_executable(fleetfft_command
  cli/commands/apply.cpp
  cli/commands/check.cpp
  cli/commands/compare.cpp
  cli/commands/convolve.cpp
  cli/commands/correlation.cpp
  cli/commands/derive.cpp
  cli/commands/filter.cpp
  cli/commands/forward.cpp
  cli/commands/generate.cpp
  cli/commands/info.cpp
  cli/commands/inverse.cpp
  cli/commands/plan.cpp
  cli/commands/poisson.cpp
  cli/commands/resample.cpp
  cli/commands/spectrum.cpp
  cli/commands/tune.cpp
  cli/jobs/conditioning.cpp
  cli/jobs/convolution_conditioning.cpp
  cli/jobs/convolver.cpp
  cli/jobs/file_job.cpp
  cli/jobs/file_operator.cpp
  cli/jobs/file_transform.cpp
  cli/jobs/gaussian_field.cpp
  cli/jobs/input_field.cpp
  cli/jobs/means.cpp
  cli/jobs/patterns.cpp
  cli/jobs/progress.cpp
  cli/jobs/restoration.cpp
  cli/jobs/series.cpp
  cli/jobs/streamed_convolution.cpp
  cli/main.cpp
  cli/options/expression_options.cpp
  cli/options/job_options.cpp
  cli/options/output_options.cpp
  cli/options/problem_options.cpp
  cli/options/text_table.cpp
  cli/statistics/bins.cpp
  cli/statistics/correlation.cpp
  cli/statistics/spectrum.cpp
  cli/statistics/statistic_job.cpp
  cli/statistics/table_builder.cpp)
set_target_properties(fleetfft_command PROPERTIES OUTPUT_NAME fleetfft)
target_link_libraries(fleetfft_command PRIVATE fleetfft_check fleetfft_cli fleetfft_io fleetfft_steps
  nlohmann_json::nlohmann_json)
