add_executable(operators_test
  cutoffs_test.cpp fixture.cpp poisson_test.cpp refusals_test.cpp resizing_test.cpp shells_test.cpp steps_test.cpp)
target_link_libraries(operators_test PRIVATE fleetfft_mpi_test)

# A GPU compiles each operator anew, so the transports share out the suites, and all of them run the nonlinear term.
add_mpi_suite(operators Steps 4 host host_blocks cuda_mpi)
add_mpi_suite(operators Cutoffs 4 host host_blocks cuda_mpi)
add_mpi_suite(operators NonlinearTerm 4 host host_blocks cuda_mpi cuda_nccl cuda_peer)
add_mpi_suite(operators Poisson 4 host host_blocks cuda_peer)
add_mpi_suite(operators Resizing 4 host host_blocks cuda_mpi)
add_mpi_suite(operators ShellSums 4 host host_blocks cuda_nccl)
add_mpi_suite(operators OperatorRefusals 4 host cuda_mpi)
limit_gpu_tests("cuda_(peer|nccl)")
