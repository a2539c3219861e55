add_executable(plan_tests
  footprints.cpp
  geometry_test.cpp
  library_stand_in.cpp
  random_jobs.cpp
  schedule_check.cpp
  schedule_test.cpp
  simulation.cpp
  simulation_test.cpp)
target_link_libraries(plan_tests PRIVATE fleetfft_test_support GTest::gtest_main)
add_test(NAME plan COMMAND plan_tests)
set_tests_properties(plan PROPERTIES LABELS cpu)
