// GPU instructions that have no intrinsic, and the types that loads and stores move. The stub defines kRecipe before it
// includes this file.
#pragma once

#include "base.cuh"

namespace fleetfft::kernels {

template <int Value>
struct Constant {
  constexpr operator int() const { return Value; }
};

// Tables from a size in bytes to a type, for decltype: the type that one instruction moves, and the real number.
unsigned short word_of_size(Constant<2>);
unsigned word_of_size(Constant<4>);
uint2 word_of_size(Constant<8>);
uint4 word_of_size(Constant<16>);
float real_of_size(Constant<4>);
double real_of_size(Constant<8>);

template <class Stored>
using Word = decltype(word_of_size(Constant<sizeof(Stored)>{}));

// A load that prefetches 256 bytes into L2. No intrinsic takes the prefetch size, and this is a macro because the text
// of an asm statement must be a literal.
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

// The result is within one ulp. Denormals are flushed to zero.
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

// exp(i angle). The angle is reduced in fp64, because sincosf() has a long branch for large angles, which a kernel
// would repeat for each point of its butterflies.
KERNEL_INLINE Complex<float> unit_at(float angle) {
  constexpr double kHalfTurnsPerRadian = 0.31830988618379067154;
  constexpr double kRoundsToEven = 0x3p52;
  const double half_turns = angle * kHalfTurnsPerRadian;
  Complex<float> unit{};
  sincospif(static_cast<float>(half_turns - (half_turns + kRoundsToEven - kRoundsToEven)), &unit.im, &unit.re);
  return unit;
}

KERNEL_INLINE Complex<double> unit_at(double angle) {
  Complex<double> unit{};
  sincos(angle, &unit.im, &unit.re);
  return unit;
}

using RecipeReal = decltype(real_of_size(Constant<kRecipe.real_bytes>{}));

}  // namespace fleetfft::kernels
