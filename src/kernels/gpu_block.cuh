// The GPU as a machine for sweeps. The stub defines kRecipe before it includes this file.
#pragma once

#include "sweep.cuh"

namespace fleetfft::kernels {

// What one instruction moves, and the real number, of a size.
template <int Bytes>
struct Sized;
template <>
struct Sized<2> {
  using Word = unsigned short;
};
template <>
struct Sized<4> {
  using Word = unsigned;
  using Real = float;
};
template <>
struct Sized<8> {
  using Word = uint2;
  using Real = double;
};
template <>
struct Sized<16> {
  using Word = uint4;
};
template <class Stored>
using Word = typename Sized<sizeof(Stored)>::Word;

// No intrinsic has the prefetch size, and an instruction's text must be a literal.
#define FLEETFFT_LOAD_WIDE(type, operands, ...)                                 \
  if constexpr (Streams)                                                        \
    asm volatile("ld.global.cs.L2::256B." type " " operands ";" : __VA_ARGS__); \
  else                                                                          \
    asm volatile("ld.global.cg.L2::256B." type " " operands ";" : __VA_ARGS__)

template <bool Streams, class Bits>
KERNEL_INLINE Bits load_wide(const Bits* address) {
  Bits word{};
  if constexpr (sizeof word == 2) {
    FLEETFFT_LOAD_WIDE("u16", "%0, [%1]", "=h"(word) : "l"(address));
  } else if constexpr (sizeof word == 4) {
    FLEETFFT_LOAD_WIDE("u32", "%0, [%1]", "=r"(word) : "l"(address));
  } else if constexpr (sizeof word == 8) {
    FLEETFFT_LOAD_WIDE("v2.u32", "{%0, %1}, [%2]", "=r"(word.x), "=r"(word.y) : "l"(address));
  } else {
    FLEETFFT_LOAD_WIDE("v4.u32", "{%0, %1, %2, %3}, [%4]", "=r"(word.x), "=r"(word.y), "=r"(word.z), "=r"(word.w)
                       : "l"(address));
  }
  return word;
}

template <int Value>
struct Constant {
  constexpr operator int() const { return Value; }
};

template <int Which>
struct GpuBlock {
  using Real = typename Sized<kRecipe.real_bytes>::Real;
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

  // Every thread comes here. An instruction takes two rounds; rows are independent, so idle registers do no harm.
  KERNEL_INLINE void multiply_by_matrix(const Complex<Half16>* matrix, int quarters, int rounds, float gain) const {
    unsigned right[4][4] = {};
    UNROLL
    for (int i = 0; i < quarters; ++i) {
      const uint4 row = __ldg(reinterpret_cast<const uint4*>(matrix + matrix_entry(i, threadIdx.x % 32, 0)));
      right[i][0] = row.x, right[i][1] = row.y, right[i][2] = row.z, right[i][3] = row.w;
    }
    const float loss = 1 / gain;
    UNROLL
    for (int round = 0; round < rounds; round += 2) {
      Value* const v = registers + round * quarters;
      const int count = round + 1 < rounds ? 2 * quarters : quarters;
      unsigned left[2][4] = {};
      UNROLL
      for (int i = 0; i < count; ++i)
        left[i / quarters][i % quarters] = __builtin_bit_cast(unsigned, to_half(v[i] * gain));
      UNROLL
      for (int o = 0; o < quarters; ++o) {
        Complex<float> sums[2] = {};
        UNROLL
        for (int i = 0; i < quarters; i += 2) {
          asm volatile(
              "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
              : "+f"(sums[0].re), "+f"(sums[0].im), "+f"(sums[1].re), "+f"(sums[1].im)
              : "r"(left[0][i]), "r"(left[1][i]), "r"(left[0][i + 1]), "r"(left[1][i + 1]), "r"(right[i][o]),
                "r"(right[i + 1][o]));
        }
        v[o] = {sums[0].re * loss, sums[0].im * loss};
        if (count > quarters) v[quarters + o] = {sums[1].re * loss, sums[1].im * loss};
      }
    }
  }

  KERNEL_INLINE void barrier() const { recipe.warp_local != 0 ? __syncwarp() : __syncthreads(); }

  // Spelt out, since the compiler would fold the step into the index and multiply in 64 bits.
  template <class Stored>
  static KERNEL_INLINE Stored* advance(Stored* first, unsigned stride, unsigned step) {
    asm("mad.wide.u32 %0, %1, %2, %0;" : "+l"(first) : "r"(stride), "r"(step * unsigned{sizeof(Stored)}));
    return first;
  }

  template <class Stored>
  static KERNEL_INLINE Stored read(const Stored* address) {
    const auto* word = reinterpret_cast<const Word<Stored>*>(address);
    constexpr bool kStreams = recipe.ports[kIn].streams != 0;
    if constexpr (recipe.ports[kIn].fetches_wide != 0) return __builtin_bit_cast(Stored, load_wide<kStreams>(word));
    return __builtin_bit_cast(Stored, kStreams ? __ldcs(word) : __ldcg(word));
  }

  template <class Stored>
  static KERNEL_INLINE void write(Stored* address, Stored value) {
    auto* target = reinterpret_cast<Word<Stored>*>(address);
    const auto word = __builtin_bit_cast(Word<Stored>, value);
    recipe.ports[kOut].streams != 0 ? __stcs(target, word) : __stcg(target, word);
  }

  // For what no kernel of this launch writes.
  template <class Stored>
  static KERNEL_INLINE Stored constant(const Stored* address) {
    return __builtin_bit_cast(Stored, __ldg(reinterpret_cast<const Word<Stored>*>(address)));
  }

  static KERNEL_INLINE float widen(Half16 value) {
    float wide = 0;
    asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(value.bits));
    return wide;
  }
  static KERNEL_INLINE Complex<Half16> to_half(Value value) {
    unsigned both = 0;
    asm("cvt.rn.f16x2.f32 %0, %1, %2;"
        : "=r"(both)
        : "f"(static_cast<float>(value.im)), "f"(static_cast<float>(value.re)));
    return __builtin_bit_cast(Complex<Half16>, both);
  }
};

}  // namespace fleetfft::kernels
