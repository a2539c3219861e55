// Arrays stored in fp16, whose narrow range no intermediate may leave, with and without tensor cores.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "fleetfft/half.hpp"
#include "tests/api/harness/fixture.hpp"
#include "tests/support/reference.hpp"

namespace fleetfft::test {
namespace {

constexpr long double kNearOverflow = 64000;  // short of 65504 by more than any tolerance

long double largest_part(const Field& field) {
  long double largest = 0;
  for (const Exact& value : field.values) largest = std::max({largest, std::abs(value.real()), std::abs(value.imag())});
  return largest;
}

// Arrays whose partial transforms are as large as can be: a constant, an impulse, and lines through the origin. Along
// a square wave both parts are at their largest, and a sum turns them into one that is larger than either.
std::vector<Field> extremes(const Shape& shape, Domain domain) {
  std::vector<Field> fields{random_field(shape, domain, 5), make_field(shape, [](const Indices&) { return Exact(1); }),
                            make_field(shape, [](const Indices& at) { return Exact(at == Indices{} ? 1 : 0); })};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    for (const int turns : {0, 1}) {
      fields.push_back(make_field(shape, [&](Indices at) {
        const double angle = 2 * std::numbers::pi * turns * (static_cast<double>(std::exchange(at[axis], 0)) + 0.25) /
                             static_cast<double>(shape[axis]);
        if (at != Indices{}) return Exact(0);
        return Exact(std::copysign(1, std::cos(angle)), domain == Domain::real ? 0 : std::copysign(1, std::sin(angle)));
      }));
    }
  }
  return fields;
}

// Takes the extremes as inputs and as results, each scaled until its input or its result nearly overflows.
void expect_extremes_match(Runner& runner, const Spec& spec, Direction direction) {
  const auto transform = [&](bool forward, const Field& input) {
    return forward ? reference_forward(input, spec.domain, spec.options)
                   : reference_inverse(input, spec.shape, spec.domain, spec.options);
  };
  const bool forward = direction == Direction::forward;
  std::vector<Field> inputs = extremes(spec.shape, spec.domain);
  std::vector<Field> results =
      extremes(transform(true, inputs.front()).shape, spectrum_domain(spec.domain, spec.options));
  if (!forward) std::swap(inputs, results);
  for (const Field& result : results) inputs.push_back(transform(!forward, result));

  for (std::size_t number = 0; number < inputs.size(); ++number) {
    SCOPED_TRACE(testing::Message() << "extreme " << number);
    Field& input = inputs[number];
    const long double factor = kNearOverflow / std::max(largest_part(input), largest_part(transform(forward, input)));
    const auto stored = [&](long double part) -> float { return Half(static_cast<float>(factor * part)); };
    for (Exact& value : input.values) value = {stored(value.real()), stored(value.imag())};
    runner.expect_output(direction, input, transform(forward, input));
  }
}

Spec half(const Shape& shape, Domain domain, const Options& options = {}) {
  return {shape, domain, Precision::f16, options};
}

class HalfPrecision : public ApiTest {
 protected:
  static void expect_no_overflow(int ranks, const Spec& spec) {
    on_ranks(ranks, [&](MPI_Comm group) {
      Runner runner(group, targeted(spec));
      for (const Direction direction : {Direction::forward, Direction::inverse})
        expect_extremes_match(runner, spec, direction);
    });
  }
};
INSTANTIATE_FOR_TARGETS(HalfPrecision);

TEST_P(HalfPrecision, EachAlgorithmMatches) {
  expect_matches(1, half({37, 26, 100}, Domain::complex, {.in_place = true}));
  expect_matches(2, half({12, 127, 45}, Domain::real));
  expect_matches(1, half({2, 65536}, Domain::real, {.in_place = true}));
  expect_matches(1, half({20011}, Domain::complex));
}

TEST_P(HalfPrecision, ResultsNearOverflowMatchInEveryNorm) {
  for (const Norm norm : {Norm::backward, Norm::forward, Norm::ortho, Norm::none}) {
    expect_no_overflow(1, half({12, 16, 20}, Domain::complex, {.norm = norm}));
    expect_no_overflow(2, half({12, 16, 20}, Domain::real, {.norm = norm}));
  }
}

TEST_P(HalfPrecision, ResultsNearOverflowMatchForLongLinesCosinesAndTensorCores) {
  expect_no_overflow(1, half({20480}, Domain::complex));
  expect_no_overflow(2, half({4096}, Domain::complex, {.norm = Norm::ortho}));
  expect_no_overflow(1, half({24, 20}, Domain::real, {.kinds = {Kind::dct2, Kind::dst3}}));
  expect_no_overflow(1, half({16, 256}, Domain::complex, {.tensor_cores = true}));
}

// Scaled by 1/N too soon, these would pass through numbers that fp16 holds with few digits or none.
TEST_P(HalfPrecision, SmallResultsStayAccurate) {
  for (const Spec& spec : {half({48, 64, 64}, Domain::real), half({131072}, Domain::complex),
                           half({48, 4096}, Domain::complex, {.tensor_cores = true})}) {
    on_ranks(1, [&](MPI_Comm group) {
      const Field faint = scaled(random_field(spec.shape, spec.domain, 6, Precision::f16), -11);
      Runner(group, targeted(spec)).expect_matches(example_of(faint, spec));
    });
  }
}

TEST_P(HalfPrecision, TensorCoresMatchInEachPosition) {
  expect_matches(1, half({16, 96, 144}, Domain::complex, {.tensor_cores = true}));
  expect_matches(2, half({32, 12, 512}, Domain::real, {.tensor_cores = true}));
  expect_matches(1, half({1024, 4, 8}, Domain::complex, {.tensor_cores = true, .in_place = true}));
  expect_matches(1, half({5, 1728}, Domain::complex, {.axes = {1}, .tensor_cores = true}));
}

}  // namespace
}  // namespace fleetfft::test
