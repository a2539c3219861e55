// The GPU instructions that have no intrinsic. The stub defines kRecipe before it includes this file.
#pragma once

#include "base.cuh"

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

// Within an ulp, and with no care for denormals.
KERNEL_INLINE float fast_reciprocal(float value) {
  float result = 0;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(value));
  return result;
}

KERNEL_INLINE double fast_reciprocal(double value) {
  double guess = 0;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(value));
  const double error = 1 - guess * value;
  return guess + guess * (error + error * error);
}

using RecipeReal = Sized<kRecipe.real_bytes>::Real;

}  // namespace fleetfft::kernels
