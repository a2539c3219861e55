#pragma once

#include <bit>
#include <cstdint>

namespace fleetfft {

// An IEEE binary16 number, with the bits of CUDA's __half. It converts to and from float on the host.
struct Half {
  std::uint16_t bits;

  Half() = default;

  // Rounds to nearest, ties to even; from 65520 up that is infinity.
  explicit Half(float value) {
    const auto word = std::bit_cast<std::uint32_t>(value);
    const std::uint32_t magnitude = word & 0x7fffffffU;
    std::uint32_t rounded = magnitude > 0x7f800000U ? 0x7e00U : 0x7c00U;
    if (magnitude < 0x38800000U) {  // adding 0.5 leaves a subnormal's digits at the bottom of a float
      rounded = std::bit_cast<std::uint32_t>(std::bit_cast<float>(magnitude) + 0.5F) - 0x3f000000U;
    } else if (magnitude < 0x477ff000U) {
      rounded = (magnitude - 0x38000000U + 0xfffU + (magnitude >> 13 & 1U)) >> 13;
    }
    bits = static_cast<std::uint16_t>((word >> 16 & 0x8000U) | rounded);
  }

  operator float() const {
    const std::uint32_t digits = (bits & 0x7fffU) << 13;
    float magnitude = std::bit_cast<float>(digits + 0x38000000U);
    if (digits < 0x00800000U) magnitude = static_cast<float>(bits & 0x3ffU) * 0x1p-24F;
    if (digits >= 0x0f800000U) magnitude = std::bit_cast<float>(digits | 0x7f800000U);
    return (bits & 0x8000U) != 0 ? -magnitude : magnitude;
  }
};

// Laid out as CUDA's __half2.
struct alignas(4) ComplexHalf {
  Half re;
  Half im;
};

}  // namespace fleetfft
