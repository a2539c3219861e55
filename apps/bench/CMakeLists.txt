find_package(nlohmann_json REQUIRED)

add_library(fleetfft_bench STATIC
  case.cpp command.cpp host_rig.cpp report.cpp separable_check.cpp suites.cpp timing.cpp transform_job.cpp)
target_link_libraries(fleetfft_bench PUBLIC fleetfft_cli PRIVATE nlohmann_json::nlohmann_json)

if(FLEETFFT_CUDA)
  # One small file does not repay making CUDA a language of the whole project. Newer GPUs compile the PTX.
  set(kernels ${CMAKE_CURRENT_SOURCE_DIR}/device_kernels.cu)
  add_custom_command(
    OUTPUT device_kernels.o
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++20 -O2 -Xcompiler=-fPIC -ccbin ${CMAKE_CXX_COMPILER}
            -gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=[sm_90,compute_90]
            -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/apps
            -MD -MF device_kernels.d -c ${kernels} -o ${CMAKE_CURRENT_BINARY_DIR}/device_kernels.o
    DEPENDS ${kernels}
    DEPFILE device_kernels.d
    VERBATIM)
  target_sources(fleetfft_bench PRIVATE cuda_rig.cpp cufft_baseline.cpp ${CMAKE_CURRENT_BINARY_DIR}/device_kernels.o)
  target_include_directories(fleetfft_bench SYSTEM PRIVATE ${NCCL_INCLUDE_DIR})
  target_link_libraries(fleetfft_bench PRIVATE CUDA::cufft ${NCCL_LIBRARY})
endif()
