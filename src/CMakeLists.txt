add_library(fleetfft STATIC
  api/convolution.cpp
  api/halo.cpp
  api/operator.cpp
  api/plan.cpp
  api/plane_waves.cpp
  api/pointwise.cpp
  api/shells.cpp
  geometry/box.cpp
  geometry/distribution.cpp
  geometry/ghosts.cpp
  host/available_memory.cpp
  host/host_device.cpp
  host/host_passes.cpp
  host/lane_maps.cpp
  host/lane_passes.cpp
  host/lane_tiles.cpp
  host/lone_prepost.cpp
  host/simd.cpp
  host/user_calls.cpp
  plan/algorithm/cufft_sweeps.cpp
  plan/algorithm/four_step.cpp
  plan/algorithm/lengths.cpp
  plan/algorithm/radices.cpp
  plan/algorithm/roots.cpp
  plan/algorithm/sweeps.cpp
  plan/blueprint.cpp
  plan/cost/bank_conflicts.cpp
  plan/cost/links.cpp
  plan/cost/overlap_cost.cpp
  plan/cost/sweep_cost.cpp
  plan/cost/tile_cost.cpp
  plan/front_end/halo.cpp
  plan/front_end/operator.cpp
  plan/front_end/overlap_save.cpp
  plan/front_end/transform.cpp
  plan/fusion/axis_merge.cpp
  plan/fusion/axis_split.cpp
  plan/fusion/cluster_fusion.cpp
  plan/fusion/l2_fusion.cpp
  plan/fusion/op_chain.cpp
  plan/fusion/op_factoring.cpp
  plan/fusion/op_fusion.cpp
  plan/fusion/packing.cpp
  plan/fusion/register_ops.cpp
  plan/fusion/solve_sweeps.cpp
  plan/lowering/fused_lowering.cpp
  plan/lowering/loops.cpp
  plan/lowering/lowering.cpp
  plan/lowering/tables.cpp
  plan/lowering/tile_layout.cpp
  plan/lowering/tiling.cpp
  plan/request/fd2_solve.cpp
  plan/request/layouts.cpp
  plan/request/pipeline.cpp
  plan/request/pointwise_op.cpp
  plan/request/problem.cpp
  plan/request/second_difference.cpp
  plan/request/shell_op.cpp
  plan/request/tridiagonal.cpp
  plan/request/units.cpp
  plan/request/wavenumbers.cpp
  plan/request/wavevectors.cpp
  plan/route/box_route.cpp
  plan/route/partition.cpp
  plan/route/route.cpp
  plan/schedule/array_view.cpp
  plan/schedule/box_copies.cpp
  plan/schedule/buffer_assignment.cpp
  plan/schedule/chunks.cpp
  plan/schedule/dataflow.cpp
  plan/schedule/halo_schedule.cpp
  plan/schedule/interfaces.cpp
  plan/schedule/launches.cpp
  plan/schedule/mapped_layout.cpp
  plan/schedule/memory_plan.cpp
  plan/schedule/nyquist.cpp
  plan/schedule/passes.cpp
  plan/schedule/region.cpp
  plan/schedule/scheduler.cpp
  plan/schedule/scratch.cpp
  plan/schedule/steps.cpp
  plan/schedule/tasks.cpp
  plan/schedule/transpose.cpp
  plan/strategy.cpp
  plan/transports.cpp
  runtime/buffer.cpp
  runtime/checks.cpp
  runtime/connection.cpp
  runtime/emulation.cpp
  runtime/placement.cpp
  runtime/plan_core.cpp
  runtime/program.cpp
  runtime/tuning_file.cpp
  solvers/free_space.cpp
  solvers/green.cpp
  solvers/poisson.cpp
  solvers/resizing.cpp
  support/names.cpp
  transport/communicator.cpp
  transport/context_guard.cpp
  transport/launch_order.cpp
  transport/leftovers.cpp
  transport/mpi_transporter.cpp
  transport/watchdog.cpp)
add_library(fleetfft::fleetfft ALIAS fleetfft)
target_compile_features(fleetfft PUBLIC cxx_std_20)
target_include_directories(fleetfft PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE .)
target_link_libraries(fleetfft PUBLIC MPI::MPI_CXX PRIVATE fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(fleetfft PRIVATE FLEETFFT_VERSION="${PROJECT_VERSION}")
# The CPU's inner loops are compiled alone, so that what is inlined into them does not depend on other files.
set_source_files_properties(host/host_passes.cpp host/simd.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# For the application and the tests, which also use the headers under src/.
add_library(fleetfft_internal INTERFACE)
target_include_directories(fleetfft_internal INTERFACE .)
target_link_libraries(fleetfft_internal INTERFACE fleetfft fmt::fmt)

if(NOT FLEETFFT_CUDA)
  target_sources(fleetfft PRIVATE cuda/no_gpu.cpp)
  return()
endif()

find_package(CUDAToolkit 12.8 REQUIRED)
set(nccl_hints ${NCCL_ROOT} $ENV{NCCL_ROOT} $ENV{NCCL_HOME} ${CUDAToolkit_LIBRARY_ROOT} ${CUDAToolkit_TARGET_DIR})
find_path(NCCL_INCLUDE_DIR nccl.h HINTS ${nccl_hints} ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES include REQUIRED)
find_library(NCCL_LIBRARY nccl HINTS ${nccl_hints} ${CUDAToolkit_LIBRARY_DIR} PATH_SUFFIXES lib REQUIRED)

file(GLOB kernel_files CONFIGURE_DEPENDS kernels/*.cuh)
add_custom_command(
  OUTPUT kernel_sources.cpp
  COMMAND ${CMAKE_COMMAND} "-DFILES=${kernel_files}" -DOUTPUT=kernel_sources.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/embed_kernels.cmake
  DEPENDS ${kernel_files} ${PROJECT_SOURCE_DIR}/cmake/embed_kernels.cmake
  VERBATIM)

target_sources(fleetfft PRIVATE
  cuda/compiler.cpp
  cuda/cubins.cpp
  cuda/cufft_engine.cpp
  cuda/deferred_release.cpp
  cuda/disk_cache.cpp
  cuda/emulated_transporter.cpp
  cuda/gpu_device.cpp
  cuda/l2_halves.cpp
  cuda/loaded_kernels.cpp
  cuda/nccl_cache.cpp
  cuda/nccl_communicator.cpp
  cuda/nccl_transporter.cpp
  cuda/nvlink.cpp
  cuda/peer_flags.cpp
  cuda/peer_transporter.cpp
  cuda/runtime.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/kernel_sources.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/kernel_sources.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(fleetfft SYSTEM PRIVATE ${NCCL_INCLUDE_DIR})
target_link_libraries(fleetfft PRIVATE CUDA::cudart_static CUDA::cufft CUDA::nvrtc ${NCCL_LIBRARY})
target_compile_definitions(fleetfft_internal INTERFACE FLEETFFT_CUDA)
target_link_libraries(fleetfft_internal INTERFACE CUDA::cudart_static)
