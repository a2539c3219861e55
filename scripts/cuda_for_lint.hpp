// Declares what nvcc and NVRTC declare implicitly, so that clang-tidy can parse the GPU code. Only lint.sh uses it.
#pragma once

#ifdef __CUDA__
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __CUDACC__
#include <cstdlib>
struct dim3 {
  dim3(unsigned first, unsigned second = 1, unsigned third = 1) : x(first), y(second), z(third) {}
  unsigned x, y, z;
};
// Clang calls one or the other for a launch, depending on whether it finds a Toolkit.
extern "C" int cudaConfigureCall(dim3 blocks, dim3 threads);
extern "C" int __cudaPushCallConfiguration(dim3 blocks, dim3 threads);
extern "C" int cudaMemsetAsync(void* memory, int value, std::size_t bytes);
#else
#define __global__
#define __device__
#endif
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __forceinline__ inline
#define __grid_constant__
#define __launch_bounds__(...)
#define __shared__

struct uint2 {
  unsigned x, y;
};
struct uint4 {
  unsigned x, y, z, w;
};
struct uint3 {
  unsigned x, y, z;
};
extern __device__ const uint3 threadIdx, blockIdx, gridDim;

__device__ void __syncthreads();
__device__ void __syncwarp();
__device__ unsigned __activemask();
__device__ unsigned __match_all_sync(unsigned, unsigned long long, int*);
__device__ unsigned long __cvta_generic_to_shared(const void*);
__device__ unsigned atomicMax(unsigned*, unsigned);
__device__ unsigned long long atomicMax(unsigned long long*, unsigned long long);
__device__ unsigned long long atomicAdd(unsigned long long*, unsigned long long);
__device__ unsigned long long atomicExch(unsigned long long*, unsigned long long);
__device__ double atomicAdd(double*, double);
__device__ double __shfl_down_sync(unsigned, double, int);

template <class T>
T __ldg(const T*);
template <class T>
T __ldcg(const T*);
template <class T>
T __ldcs(const T*);
template <class T>
void __stcg(T*, T);
template <class T>
void __stcs(T*, T);

#ifdef __CUDACC_RTC__
// The host's <math.h> does not compile for this target.
using OfOne = double(double);
using OfTwo = double(double, double);
OfOne abs, cos, cosh, erf, exp, fabs, floor, log, sin, sinh, sqrt, tan, tanh;
OfTwo atan2, fmax, fmin, hypot, pow;
void sincos(double, double*, double*);
void sincospif(float, float*, float*);

#include "kernels/recipe.cuh"

// Stands in for the generated stub, with the recipe of an L2-fused pass.
namespace fleetfft::kernels {
constexpr SweepRecipe kSweep{
    .operation = Operation::dft, .length = 16, .points = 16, .stages = 2, .radices = {4, 4}, .lines = 1};
constexpr PassRecipe kRecipe{.threads = 32, .kind = PassKind::l2_fused, .sweeps = {kSweep, kSweep}};
}  // namespace fleetfft::kernels
#endif
