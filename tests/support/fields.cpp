#include "tests/support/fields.hpp"

#include <cmath>
#include <limits>
#include <numeric>
#include <random>

namespace fleetfft::test {

Index Field::offset(const Indices& indices) const {
  Index result = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) result = result * shape[axis] + indices[axis];
  return result;
}

Index count_points(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), Index{1}, std::multiplies<>());
}

Field make_field(const Shape& shape, const std::function<Exact(const Indices&)>& value_at) {
  Field field{shape, std::vector<Exact>(count_points(shape))};
  Indices indices{};
  for (Exact& value : field.values) {
    value = value_at(indices);
    for (std::size_t axis = shape.size(); axis-- > 0 && ++indices[axis] == shape[axis];) indices[axis] = 0;
  }
  return field;
}

Field random_field(const Shape& shape, Domain domain, std::uint64_t seed, Precision precision) {
  const int digits = precision == Precision::f16 ? 11 : 24;
  std::mt19937_64 engine(seed);
  const auto draw = [&] { return static_cast<long double>(engine() >> (64 - digits)) / (1 << (digits - 1)) - 1; };
  return make_field(shape, [&](const Indices&) { return Exact{draw(), domain == Domain::real ? 0 : draw()}; });
}

Field field_r(const Shape& shape) {
  return make_field(shape, [](const Indices& at) {
    const Index i = at[0];
    const Index j = at[1];
    const Index k = at[2];
    return Exact((7 * i + 3 * j * j + 5 * k + i * j * k + i * k * k) % 11 - 5);
  });
}

Field scaled(Field field, int exponent) {
  for (Exact& value : field.values) value *= std::ldexp(1.0L, exponent);
  return field;
}

double relative_error(const Field& actual, const Field& expected) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (actual.shape != expected.shape) return kInfinity;
  long double difference = 0;
  long double size = 0;
  for (std::size_t point = 0; point < expected.values.size(); ++point) {
    difference += std::norm(actual.values[point] - expected.values[point]);
    size += std::norm(expected.values[point]);
  }
  if (!std::isfinite(difference)) return kInfinity;
  return difference == 0 ? 0 : static_cast<double>(std::sqrt(difference / size));
}

double tolerance(Precision precision) {
  if (precision == Precision::f16) return 2e-3;
  return precision == Precision::f32 ? 1e-6 : 2e-15;
}

}  // namespace fleetfft::test
