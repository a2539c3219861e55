// The GPU as a machine for sweeps, and the kernel itself. The stub defines kRecipe before it includes this file.
#pragma once

#include "pass.cuh"
#include "sweep.cuh"

namespace fleetfft::kernels {

template <int Bytes>
struct RealOfSize;
template <>
struct RealOfSize<4> {
  using Type = float;
};
template <>
struct RealOfSize<8> {
  using Type = double;
};

template <int Value>
struct Constant {
  constexpr operator int() const { return Value; }
};

#define HINTED(op, hint, args, ...) asm volatile(op hint args __VA_ARGS__)
KERNEL_INLINE unsigned long long policy_last() { unsigned long long p; asm("createpolicy.fractional.L2::evict_last.b64 %0, 1.0;" : "=l"(p)); return p; }
KERNEL_INLINE float raw_read(const float* p, Caching c) { return c == Caching::stream ? __ldcs(p) : __ldcg(p); }
KERNEL_INLINE double raw_read(const double* p, Caching c) { return c == Caching::stream ? __ldcs(p) : __ldcg(p); }
KERNEL_INLINE void raw_write(float* p, float v, Caching c) { c == Caching::stream ? __stcs(p, v) : __stcg(p, v); }
KERNEL_INLINE void raw_write(double* p, double v, Caching c) { c == Caching::stream ? __stcs(p, v) : __stcg(p, v); }
#define RW(T, S, C) \
KERNEL_INLINE Complex<T> raw_read(const Complex<T>* p, Caching c) { Complex<T> v; \
  if (c == Caching::stream) asm volatile("ld.global.cs.v2." S " {%0,%1}, [%2];" : "=" C(v.re), "=" C(v.im) : "l"(p)); \
  else if (c == Caching::wide) asm volatile("ld.global.cg.L2::256B.v2." S " {%0,%1}, [%2];" : "=" C(v.re), "=" C(v.im) : "l"(p)); \
  else if (c == Caching::wide_stream) asm volatile("ld.global.cs.L2::256B.v2." S " {%0,%1}, [%2];" : "=" C(v.re), "=" C(v.im) : "l"(p)); \
  else if (c == Caching::keep) asm volatile("ld.global.lu.v2." S " {%0,%1}, [%2];" : "=" C(v.re), "=" C(v.im) : "l"(p)); \
  else asm volatile("ld.global.cg.v2." S " {%0,%1}, [%2];" : "=" C(v.re), "=" C(v.im) : "l"(p)); \
  return v; } \
KERNEL_INLINE void raw_write(Complex<T>* p, Complex<T> v, Caching c) { \
  if (c == Caching::stream) asm volatile("st.global.cs.v2." S " [%2], {%0,%1};" :: C(v.re), C(v.im), "l"(p)); \
  else if (c == Caching::keep) asm volatile("st.global.L2::cache_hint.v2." S " [%2], {%0,%1}, %3;" :: C(v.re), C(v.im), "l"(p), "l"(policy_last())); \
  else asm volatile("st.global.cg.v2." S " [%2], {%0,%1};" :: C(v.re), C(v.im), "l"(p)); }
RW(float, "f32", "f")
RW(double, "f64", "d")

template <int Which, class Chores>
struct GpuBlock {
  using Real = typename RealOfSize<kRecipe.real_bytes>::Type;
  static constexpr SweepRecipe recipe = kRecipe.sweeps[Which];

  Complex<Real>* shared;
  Complex<Real>* registers;
  Chores chores;

  template <class Body>
  KERNEL_INLINE void each_thread(unsigned count, Body body) const {
    if (count == kRecipe.threads || threadIdx.x < count) body(threadIdx.x, registers);
  }

  template <int Stage = 0, class Body>
  KERNEL_INLINE void each_stage(Body body) const {
    body(Constant<Stage>{});
    if constexpr (Stage + 1 < recipe.stages) each_stage<Stage + 1>(body);
  }

  template <int Stage>
  KERNEL_INLINE void apply_butterfly(Constant<Stage>, Complex<Real>* v) const {
    butterfly<recipe.radices[Stage]>(v);
  }

  KERNEL_INLINE void barrier() const { recipe.warp_local != 0 ? __syncwarp() : __syncthreads(); }
  KERNEL_INLINE void while_loading() const { chores(); }

  // Spelt out, since the compiler would fold the step into the index and spend four instructions.
  template <class Stored>
  static KERNEL_INLINE Stored* advance(Stored* first, unsigned stride, unsigned step) {
    asm("mad.wide.u32 %0, %1, %2, %0;" : "+l"(first) : "r"(stride), "r"(step * unsigned{sizeof(Stored)}));
    return first;
  }
  template <class Stored>
  static KERNEL_INLINE Stored read(const Stored* address, Caching caching) { return raw_read(address, caching); }
  template <class Stored>
  static KERNEL_INLINE void write(Stored* address, Stored value, Caching caching) { raw_write(address, value, caching); }
  static KERNEL_INLINE Complex<float> constant(const Complex<float>* p) { return __builtin_bit_cast(Complex<float>, __ldg((const float2*)p)); }
  static KERNEL_INLINE Complex<double> constant(const Complex<double>* p) { return __builtin_bit_cast(Complex<double>, __ldg((const double2*)p)); }
  static KERNEL_INLINE Piece constant(const Piece* p) { return __builtin_bit_cast(Piece, __ldg((const int4*)p)); }
};

template <int Which, class Chores>
KERNEL_INLINE void run_on_gpu(const PassArguments& arguments, const Tile& tile, Chores chores) {
  using Block = GpuBlock<Which, Chores>;
  using Value = Complex<typename Block::Real>;
  extern __shared__ __align__(16) char shared[];
  Value registers[Block::recipe.points_a_thread()];
  run_tile(Block{reinterpret_cast<Value*>(shared), registers, chores}, arguments.sweeps[Which], tile);
}

constexpr bool kPersistent = kRecipe.variant & 1, kRelaxed = kRecipe.variant & 2, kDeferred = kRecipe.variant & 4, kByIndex = kRecipe.variant & 8, kPrefetch = kRecipe.variant & 16;

KERNEL_INLINE unsigned peek(const unsigned* counter) {
  unsigned value;
  if (kRelaxed) asm volatile("ld.relaxed.gpu.u32 %0, [%1];" : "=r"(value) : "l"(counter) : "memory");
  else asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(value) : "l"(counter) : "memory");
  return value;
}
KERNEL_INLINE void post(unsigned* counter) { asm volatile("red.release.gpu.add.u32 [%0], 1;" ::"l"(counter) : "memory"); }

template <int Which>
KERNEL_INLINE void prefetch_tile(const PassArguments& arguments, const Tile& tile) {
  constexpr SweepRecipe r = kRecipe.sweeps[Which];
  constexpr int bytes = kRecipe.real_bytes * 2, per = 128 / bytes;
  const Port& port = arguments.sweeps[Which].ports[kIn];
  if constexpr (r.ports[kIn].unit_stride) {
    constexpr int segs = divide_up(r.points, per);
    UNROLL for (int i = 0; i < divide_up(segs * r.lines, kRecipe.threads); ++i) {
      unsigned t = threadIdx.x + i * kRecipe.threads, line = tile.first_line + t / segs;
      if (t < segs * r.lines && line < tile.end_line) asm volatile("prefetch.global.L2 [%0];" :: "l"((char*)port.base + (find_line(r, arguments.sweeps[Which], kIn, line).offset + t % segs * per) * bytes));
    }
  } else {
    constexpr int segs = divide_up(r.lines, per);
    UNROLL for (int i = 0; i < divide_up(segs * r.points, kRecipe.threads); ++i) {
      unsigned t = threadIdx.x + i * kRecipe.threads, line = tile.first_line + t % segs * per;
      if (t < segs * r.points && line < tile.end_line) asm volatile("prefetch.global.L2 [%0];" :: "l"((char*)port.base + (find_line(r, arguments.sweeps[Which], kIn, line).offset + t / segs * port.point_stride) * bytes));
    }
  }
}

template <int Second = 1>
KERNEL_INLINE void run_interleaved(const PassArguments& arguments) {
  unsigned* const counters = arguments.counters;
  __shared__ Task tasks[2];
  constexpr PassRecipe recipe = kRecipe;
  const auto run = [&](const Task& task, auto chores) {
    if (task.tile.first_line >= task.tile.end_line) chores();
    else if (task.sweep == 0) run_on_gpu<0>(arguments, task.tile, chores);
    else run_on_gpu<Second>(arguments, task.tile, chores);
  };
  if constexpr (!kPersistent) {
    if (threadIdx.x == 0) {
      const Task task = interleaved_task(recipe, arguments, kByIndex ? blockIdx.x : atomicAdd(counters + kNextTicket, 1));
      tasks[0] = task;
      if (task.awaited_tiles) while (peek(counters + task.awaited) < task.awaited_tiles) {}
    }
    __syncthreads();
    run(tasks[0], [] {});
    if (tasks[0].posted) {
      __syncthreads();
      if (threadIdx.x == 0) post(counters + tasks[0].posted);
    }
  } else {
    constexpr unsigned kPoster = kRecipe.threads > 32 ? 32 : 0;
    unsigned ticket = 0;
    if (threadIdx.x == 0) {
      tasks[0] = interleaved_task(recipe, arguments, atomicAdd(counters + kNextTicket, 1));
      if (kDeferred) ticket = atomicAdd(counters + kNextTicket, 1);
    }
    unsigned unposted = 0;
    for (int turn = 0;; turn ^= 1) {
      __syncthreads();
      const Task& task = tasks[turn];
      const auto post_last = [&] { if (threadIdx.x == kPoster && unposted) post(counters + unposted); unposted = 0; };
      if (!kDeferred || task.sweep < 0 || task.awaited_tiles) post_last();
      if (task.sweep < 0) break;
      if (task.awaited_tiles) {
        if (threadIdx.x == 0) while (peek(counters + task.awaited) < task.awaited_tiles) {}
        __syncthreads();
      }
      if (!kDeferred && threadIdx.x == 0) ticket = atomicAdd(counters + kNextTicket, 1);
      run(task, [&] {
        if (kDeferred) post_last();
        if (threadIdx.x == 0) {
          Task next = interleaved_task(recipe, arguments, ticket);
          if (kDeferred) ticket = atomicAdd(counters + kNextTicket, 1);
          if (next.awaited_tiles && peek(counters + next.awaited) >= next.awaited_tiles) next.awaited_tiles = 0;
          tasks[turn ^ 1] = next;
        }
      });
      unposted = task.posted;
    }
  }
}

}  // namespace fleetfft::kernels

extern "C" __global__ void __launch_bounds__(fleetfft::kernels::kRecipe.threads, fleetfft::kernels::kRecipe.blocks_an_sm)
    fleetfft_pass(const __grid_constant__ fleetfft::kernels::PassArguments arguments) {
  using namespace fleetfft::kernels;
  constexpr SweepRecipe recipe = kRecipe.sweeps[0];
  if constexpr (kRecipe.sweep_count == 1) {
    run_on_gpu<0>(arguments, lone_tile(recipe, arguments.sweeps[0], blockIdx.x), [&] {
      if constexpr (kPrefetch) prefetch_tile<0>(arguments, lone_tile(recipe, arguments.sweeps[0], blockIdx.x + arguments.order.lead));
    });
  } else {
    run_interleaved<kRecipe.sweep_count - 1>(arguments);
  }
}
