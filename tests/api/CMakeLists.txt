add_executable(api_test
  harness/fixture.cpp harness/main.cpp harness/runner.cpp
  buffers_test.cpp describe_test.cpp grids_test.cpp identities_test.cpp large_test.cpp lengths_test.cpp
  lifetime_test.cpp options_test.cpp refusals_test.cpp smoke_test.cpp transports_test.cpp)
target_link_libraries(api_test PRIVATE fleetfft_test_support GTest::gmock)

function(label_api_test name target)
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 LABELS gpu)
  if(target STREQUAL "host")
    set_tests_properties(${name} PROPERTIES LABELS cpu ENVIRONMENT CUDA_VISIBLE_DEVICES=-1)
  endif()
endfunction()

# One launch for each target: all of a suite's tests share the ranks' start-up, kernels and NCCL communicators.
function(add_api_suite suite ranks)
  cmake_parse_arguments(PARSE_ARGV 2 given "" "FLAG" "")
  foreach(target ${given_UNPARSED_ARGUMENTS})
    add_test(NAME api.${suite}.${target}
      COMMAND ${FLEETFFT_LAUNCH} ${ranks} $<TARGET_FILE:api_test> --gtest_filter=${suite}.*/${target} ${given_FLAG})
    label_api_test(api.${suite}.${target} ${target})
  endforeach()
endfunction()

# The slowest come first, as ctest starts them in this order.
add_api_suite(EveryGrid 8 host cuda_nccl cuda_mpi)
add_api_suite(Grids 7 host cuda_nccl)
add_api_suite(RandomOptions 6 host cuda_mpi)
add_api_suite(Lengths 1 host cuda_mpi)
add_api_suite(PlanOptions 4 host cuda_mpi)
add_api_suite(LargeFields 1 host cuda_mpi)
add_api_suite(LargeExchanges 4 host cuda_nccl cuda_mpi)
add_api_suite(Buffers 6 host cuda_nccl)
add_api_suite(Transports 7 host cuda_nccl cuda_mpi)
add_api_suite(Lifetime 4 host cuda_nccl)
add_api_suite(TwelveRanks 12 host cuda_nccl)
add_api_suite(Identities 4 host cuda_mpi)
add_api_suite(Refusals 4 host cuda_mpi)
add_api_suite(OutsideMpi 2 host cuda_nccl FLAG --no-mpi-init)
add_api_suite(Smoke 2 host cuda_nccl)
add_api_suite(Describe 4 host)

add_test(NAME api.KernelCache.cuda_mpi
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/kernel_cache_test.sh ${FLEETFFT_LAUNCH} 8 $<TARGET_FILE:api_test>
          --gtest_filter=Smoke.SmallField*/cuda_mpi)
label_api_test(api.KernelCache.cuda_mpi cuda_mpi)
