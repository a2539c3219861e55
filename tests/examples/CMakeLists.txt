add_executable(examples_test examples_test.cpp)
target_compile_definitions(examples_test PRIVATE FLEETFFT_PYTHON="${FLEETFFT_PYTHON}")
# Of the API tests' harness it takes only has_gpu(), so GoogleTest's own main() comes first.
target_link_libraries(examples_test PRIVATE GTest::gtest_main fleetfft_test_command fleetfft_mpi_test)
add_dependencies(examples_test example_nas_ft example_navier_stokes)

function(add_example_test name target)
  add_test(NAME example.${name}.${target} COMMAND examples_test --gtest_filter=Examples.${name}/${target})
  label_for_target(example.${name}.${target} ${target})
  set_tests_properties(example.${name}.${target} PROPERTIES
    SKIP_REGULAR_EXPRESSION "\\[  SKIPPED \\]" FAIL_REGULAR_EXPRESSION "Running 0 tests")
endfunction()

foreach(name NasFtVerifies TaylorGreenFollowsTheReference RestartOnOtherRanksContinuesTheRun ShearWaveDecaysExactly)
  add_example_test(${name} host)
  add_example_test(${name} cuda)
endforeach()
foreach(name BadInputIsNamedAndNothingIsLost PlotScriptMeasuresEnergyAndPeak)
  add_example_test(${name} host)
endforeach()
