// The kernel: each block runs one tile.
#pragma once

#include "gpu_block.cuh"
#include "pass.cuh"

namespace fleetfft::kernels {

template <int Which>
KERNEL_INLINE void run_on_gpu(const PassArguments& arguments, const Tile& tile) {
  using Block = GpuBlock<Which>;
  extern __shared__ __align__(16) char shared[];
  typename Block::Value registers[Block::recipe.points_a_thread()];
  run_tile(Block{reinterpret_cast<typename Block::Value*>(shared), registers}, arguments.sweeps[Which], tile);
}

KERNEL_INLINE void await(const Signal& signal) {
  unsigned value = 0;
  do {
    asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(value) : "l"(signal.counter) : "memory");
  } while (value != signal.value);
}

KERNEL_INLINE void post(const Signal& signal) {
  asm volatile("red.release.gpu.inc.u32 [%0], %1;" ::"l"(signal.counter), "r"(signal.value) : "memory");
}

// One thread acquires and releases for the block; the barriers extend that to the others' loads and stores.
template <int Sweeps>
KERNEL_INLINE void run_pass(const PassArguments& arguments) {
  constexpr PassRecipe kPass = kRecipe;
  if constexpr (Sweeps == 1) {
    run_on_gpu<0>(arguments, lone_tile(kPass.sweeps[0], arguments.sweeps[0], blockIdx.x));
  } else {
    __shared__ Task task;
    if (threadIdx.x == 0) {
      const Task drawn = interleaved_task(kPass, arguments, atomicInc(arguments.counters, last_ticket(arguments)));
      task = drawn;
      if (drawn.awaited.counter != nullptr) await(drawn.awaited);
    }
    __syncthreads();
    if (task.tile.first_line < task.tile.end_line)
      task.sweep == 0 ? run_on_gpu<0>(arguments, task.tile) : run_on_gpu<Sweeps - 1>(arguments, task.tile);
    if (task.posted.counter == nullptr) return;
    __syncthreads();
    if (threadIdx.x == 0) post(task.posted);
  }
}

extern "C" __global__ void __launch_bounds__(kRecipe.threads, kRecipe.blocks_an_sm)
    fleetfft_pass(const __grid_constant__ PassArguments arguments) {
#if __CUDA_ARCH__ >= 900
  // The next pass may be set up while this one's last blocks run, and then waits here for them.
  asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory");
#endif
  __builtin_assume(threadIdx.x < kRecipe.threads);
  run_pass<kRecipe.sweep_count>(arguments);
}

}  // namespace fleetfft::kernels
