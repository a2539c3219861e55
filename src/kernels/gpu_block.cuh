// The GPU as a machine for sweeps. The stub defines kRecipe before it includes this file.
#pragma once

#include "sweep.cuh"

namespace fleetfft::kernels {

template <bool Single>
struct Types {
  using Real = double;
  using Pair = double2;
};
template <>
struct Types<true> {
  using Real = float;
  using Pair = float2;
};

template <int Value>
struct Constant {
  constexpr operator int() const { return Value; }
};

template <int Which>
struct GpuBlock {
  using Real = typename Types<kRecipe.real_bytes == 4>::Real;
  using Pair = typename Types<kRecipe.real_bytes == 4>::Pair;
  using Value = Complex<Real>;
  static constexpr SweepRecipe recipe = kRecipe.sweeps[Which];

  Value* shared;
  Value* registers;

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
  KERNEL_INLINE void apply_butterfly(Constant<Stage> /*stage*/, Value* v) const {
    butterfly<recipe.radices[Stage]>(v);
  }

  KERNEL_INLINE void barrier() const { recipe.warp_local != 0 ? __syncwarp() : __syncthreads(); }

  // Spelt out, since the compiler would fold the step into the index and multiply in 64 bits.
  template <class Stored>
  static KERNEL_INLINE Stored* advance(Stored* first, unsigned stride, unsigned step) {
    asm("mad.wide.u32 %0, %1, %2, %0;" : "+l"(first) : "r"(stride), "r"(step * unsigned{sizeof(Stored)}));
    return first;
  }

  template <class Stored>
  static KERNEL_INLINE Stored read(const Stored* address, Caching caching) {
    return caching == Caching::stream ? __ldcs(address) : __ldcg(address);
  }
  static KERNEL_INLINE Value read(const Value* address, Caching caching) {
    if (caching != Caching::wide) return __builtin_bit_cast(Value, read(reinterpret_cast<const Pair*>(address), caching));
    return read_wide(address);
  }
  static KERNEL_INLINE Complex<float> read_wide(const Complex<float>* address) {
    Complex<float> v;
    asm volatile("ld.global.cg.L2::256B.v2.f32 {%0, %1}, [%2];" : "=f"(v.re), "=f"(v.im) : "l"(address));
    return v;
  }
  static KERNEL_INLINE Complex<double> read_wide(const Complex<double>* address) {
    Complex<double> v;
    asm volatile("ld.global.cg.L2::256B.v2.f64 {%0, %1}, [%2];" : "=d"(v.re), "=d"(v.im) : "l"(address));
    return v;
  }

  template <class Stored>
  static KERNEL_INLINE void write(Stored* address, Stored value, Caching caching) {
    caching == Caching::stream ? __stcs(address, value) : __stcg(address, value);
  }
  static KERNEL_INLINE void write(Value* address, Value value, Caching caching) {
    write(reinterpret_cast<Pair*>(address), Pair{value.re, value.im}, caching);
  }

  static KERNEL_INLINE Value constant(const Value* address) {
    return __builtin_bit_cast(Value, __ldg(reinterpret_cast<const Pair*>(address)));
  }
  static KERNEL_INLINE Piece constant(const Piece* address) {
    return __builtin_bit_cast(Piece, __ldg(reinterpret_cast<const int4*>(address)));
  }
};

}  // namespace fleetfft::kernels
