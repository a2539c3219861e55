find_package(nlohmann_json REQUIRED)

add_executable(bench_test bench_test.cpp)
target_link_libraries(bench_test PRIVATE fleetfft_bench fleetfft_mpi_test nlohmann_json::nlohmann_json)
add_mpi_suite(bench Bench 4 host cuda_mpi)
add_mpi_suite(bench RankFigures 4 host cuda_peer cuda_mpi)
limit_gpu_tests(RankFigures.cuda)
