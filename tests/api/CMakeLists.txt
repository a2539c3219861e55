add_subdirectory(harness)

add_executable(api_test
  buffers_test.cpp describe_test.cpp grids_test.cpp identities_test.cpp large_test.cpp lengths_test.cpp
  lifetime_test.cpp options_test.cpp refusals_test.cpp smoke_test.cpp transports_test.cpp
  ../plan/random_jobs.cpp)
target_link_libraries(api_test PRIVATE fleetfft_mpi_test)

# The slowest come first, as ctest starts them in this order.
add_mpi_suite(api EveryGrid 8 host cuda_nccl cuda_mpi)
add_mpi_suite(api Grids 7 host cuda_nccl)
add_mpi_suite(api RandomOptions 6 host cuda_mpi)
add_mpi_suite(api Lengths 1 host cuda_mpi)
add_mpi_suite(api PlanOptions 4 host cuda_mpi)
add_mpi_suite(api LargeFields 1 host cuda_mpi)
add_mpi_suite(api LargeExchanges 4 host cuda_nccl cuda_mpi)
add_mpi_suite(api Buffers 6 host cuda_nccl)
add_mpi_suite(api Transports 7 host cuda_nccl cuda_mpi)
add_mpi_suite(api Lifetime 4 host cuda_nccl)
add_mpi_suite(api TwelveRanks 12 host cuda_nccl)
add_mpi_suite(api Identities 4 host cuda_mpi)
add_mpi_suite(api Refusals 4 host cuda_mpi)
add_mpi_suite(api OutsideMpi 2 host cuda_nccl FLAG --no-mpi-init)
add_mpi_suite(api Smoke 2 host cuda_nccl)
add_mpi_suite(api Describe 4 host)

add_test(NAME api.KernelCache.cuda_mpi
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/kernel_cache_test.sh ${FLEETFFT_LAUNCH} 8 $<TARGET_FILE:api_test>
          --gtest_filter=Smoke.SmallField*/cuda_mpi)
label_for_target(api.KernelCache.cuda_mpi cuda_mpi)

if(FLEETFFT_APPS)
  add_test(NAME example.derivative COMMAND ${FLEETFFT_LAUNCH} 3 $<TARGET_FILE:example_derivative>)
endif()
