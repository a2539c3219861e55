// The kernels are one source for two machines. NVRTC compiles them with the recipe as a constant; the host compiler
// sees the recipe as ordinary data. NVRTC has no standard headers, so these files include only each other.
#pragma once

#ifdef __CUDACC_RTC__
#define KERNEL_INLINE __forceinline__
#define UNROLL _Pragma("unroll")
#define RECIPE_IF if constexpr
#define RECIPE_OF(Block, block) Block::recipe
#else
#define KERNEL_INLINE inline
#define UNROLL
#define RECIPE_IF if
#define RECIPE_OF(Block, block) (block).recipe
#endif

// For a count that no recipe sets. Under the sanitizers, unrolled code takes minutes to compile.
#if defined(__CUDACC_RTC__) || defined(__SANITIZE_ADDRESS__)
#define UNROLL_ON_BOTH UNROLL
#else
#define UNROLL_ON_BOTH _Pragma("GCC unroll 32")
#endif

namespace fleetfft::kernels {

using Offset = long long;

#ifdef __CUDACC_RTC__
KERNEL_INLINE unsigned sm_number() {
  unsigned number = 0;
  asm("mov.u32 %0, %%smid;" : "=r"(number));
  return number;
}
#endif

template <class Integer>
constexpr Integer divide_up(Integer numerator, Integer denominator) {
  return (numerator + denominator - 1) / denominator;
}

template <class Integer>
constexpr Integer round_up(Integer value, Integer multiple) {
  return divide_up(value, multiple) * multiple;
}

// Division by a run-time value as a multiplication. Exact for all 32-bit operands.
struct Divisor {
  unsigned long long reciprocal = ~0ULL;
  unsigned value = 1;

  Divisor() = default;
  constexpr explicit Divisor(unsigned divisor) : reciprocal(~0ULL / divisor), value(divisor) {}

  // The top word of reciprocal * (n + 1).
  KERNEL_INLINE unsigned quotient(unsigned n) const {
    const unsigned long long low = static_cast<unsigned>(reciprocal);
    const unsigned long long high = reciprocal >> 32;
    return (high * n + high + ((low * n + low) >> 32)) >> 32;
  }
};

template <class T>
struct alignas(2 * sizeof(T)) Complex {
  T re, im;

  friend KERNEL_INLINE Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
  friend KERNEL_INLINE Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
  friend KERNEL_INLINE Complex operator*(Complex a, T s) { return {a.re * s, a.im * s}; }
  friend KERNEL_INLINE Complex operator*(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  friend KERNEL_INLINE Complex conjugate(Complex a) { return {a.re, -a.im}; }
  friend KERNEL_INLINE Complex times_i(Complex a) { return {-a.im, a.re}; }
  // The inverse transform is the forward one between two of these, which cost no instruction.
  friend KERNEL_INLINE Complex swapped(Complex a) { return {a.im, a.re}; }
};

// An fp16 number in memory. Only a machine's widen() and to_half() look inside.
struct Half16 {
  unsigned short bits;
};

}  // namespace fleetfft::kernels
