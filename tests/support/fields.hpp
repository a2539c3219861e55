// Whole arrays in long double, as the inputs and expected outputs of tests.
#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <functional>
#include <vector>

#include "fleetfft/options.hpp"

namespace fleetfft::test {

using Exact = std::complex<long double>;
using Indices = std::array<Index, kMaxAxes>;  // 0 on the axes that an array lacks

// A real field has zero imaginary parts.
struct Field {
  Shape shape;
  std::vector<Exact> values;  // in C order

  Index offset(const Indices& indices) const;
  const Exact& at(const Indices& indices) const { return values[offset(indices)]; }
};

Index count_points(const Shape& shape);

Field make_field(const Shape& shape, const std::function<Exact(const Indices&)>& value_at);

// Uniform in [-1, 1). Every value is exact in fp32, and in fp16 too if that is the precision.
Field random_field(const Shape& shape, Domain domain, std::uint64_t seed, Precision precision = Precision::f32);

// R[i,j,k] = ((7i + 3j^2 + 5k + ijk + ik^2) mod 11) - 5: small integers with no symmetry.
Field field_r(const Shape& shape);

// Times 2^exponent.
Field scaled(Field field, int exponent);

// |actual - expected| / |expected| in the L2 norm. Infinite where the shapes differ or a value is not finite.
double relative_error(const Field& actual, const Field& expected);

// The most relative L2 error that a transform may have, if its lengths have no prime factor above 31.
double tolerance(Precision precision);

}  // namespace fleetfft::test
