#include "bench/device_kernels.hpp"

namespace fleetfft::bench {
namespace {

constexpr int kBlocks = 2048;
constexpr int kThreads = 256;
constexpr int kWarp = 32;
constexpr Index kGridThreads = Index{kBlocks} * kThreads;

__device__ Index grid_thread() { return Index{blockIdx.x} * kThreads + threadIdx.x; }

template <class Real>
__global__ void fill(Real* field, Layout layout, int scalars_per_point) {
  const Index points = local_points(layout);
  for (Index nth = grid_thread(); nth < points; nth += kGridThreads) fill_point(field, layout, scalars_per_point, nth);
}

__device__ void add_over_warp(double* total, double value) {
  for (int distance = kWarp / 2; distance > 0; distance /= 2) value += __shfl_down_sync(~0U, value, distance);
  if (threadIdx.x % kWarp == 0) atomicAdd(total, value);
}

template <class Real>
__global__ void compare(const Real* spectrum, Layout layout, const Real* whole, ErrorSums* sums) {
  const Index points = local_points(layout);
  ErrorSums mine;
  for (Index nth = grid_thread(); nth < points; nth += kGridThreads) {
    const Point point = locate(layout, nth);
    for (int part = 0; part < 2; ++part) {
      const double expected = whole[2 * point.global + part];
      const double error = spectrum[2 * point.offset + part] - expected;
      mine.error += error * error;
      mine.expected += expected * expected;
    }
  }
  add_over_warp(&sums->error, mine.error);
  add_over_warp(&sums->expected, mine.expected);
}

template <class Launch>
void with_scalar(Precision precision, const Launch& launch) {
  precision == Precision::f32 ? launch(float{}) : launch(double{});
}

}  // namespace

void launch_fill(void* field, const Layout& layout, Precision precision, int scalars_per_point) {
  with_scalar(precision, [&]<class Real>(Real) {
    fill<<<kBlocks, kThreads>>>(static_cast<Real*>(field), layout, scalars_per_point);
  });
}

void launch_compare(const void* spectrum, const Layout& layout, const void* whole, Precision precision,
                    ErrorSums* sums) {
  with_scalar(precision, [&]<class Real>(Real) {
    compare<<<kBlocks, kThreads>>>(static_cast<const Real*>(spectrum), layout, static_cast<const Real*>(whole), sums);
  });
}

}  // namespace fleetfft::bench
