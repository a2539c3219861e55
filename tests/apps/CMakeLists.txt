add_executable(command_tests
  bad_input_test.cpp
  command.cpp
  convolve_test.cpp
  kinds_test.cpp
  large_test.cpp
  lengths_test.cpp
  options_test.cpp
  range_test.cpp
  samples_test.cpp
  tools_test.cpp
  transform_test.cpp)
target_link_libraries(command_tests PRIVATE fleetfft_cli fleetfft_test_files GTest::gtest_main)
add_dependencies(command_tests fleetfft_command)
gtest_discover_tests(command_tests TEST_PREFIX command. DISCOVERY_MODE PRE_TEST)
