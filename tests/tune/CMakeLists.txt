find_package(nlohmann_json REQUIRED)

add_executable(tune_tests dry_run_test.cpp tuning_test.cpp)
target_link_libraries(tune_tests PRIVATE fleetfft_test_command nlohmann_json::nlohmann_json GTest::gtest_main)
gtest_discover_tests(tune_tests TEST_PREFIX tune. DISCOVERY_MODE PRE_TEST)

if(TARGET tilings)
  add_test(NAME tune.fit_tilings
    COMMAND ${FLEETFFT_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/fit_tilings_test.py $<TARGET_FILE:tilings>)
endif()
