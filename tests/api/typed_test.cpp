// The typed wrappers, on transforms small enough to do by hand.
#include <gmock/gmock.h>

#include "fleetfft/fleetfft.hpp"
#include "tests/api/harness/fixture.hpp"

namespace fleetfft::test {
namespace {

template <class T>
void expect_holds(const Array<T>& array, const std::vector<double>& expected) {
  const std::vector<T> values = array.download();
  EXPECT_THAT(std::vector<double>(values.begin(), values.end()),
              testing::Pointwise(testing::DoubleNear(1e-5), expected));
}

API_SUITE(Typed);

TEST_P(Typed, RealToRealPlanHasARealSpectrum) {
  RealToRealPlan<double> plan({3}, {.kinds = {Kind::dct1}, .backend = GetParam().backend});
  auto field = plan.make_field();
  auto spectrum = plan.make_spectrum();
  field.upload(std::vector{1.0, 2.0, 4.0});
  plan.forward(field, spectrum);
  expect_holds(spectrum, {9, -3, 1});
}

TEST_P(Typed, PlanOfTheWrongSpectrumTypeIsRefused) {
  expect_refused("spectrum", [] { RealToRealPlan<float>({8}, {.backend = GetParam().backend}); });
  expect_refused("spectrum", [] { RealPlan<float>({8}, {.kinds = {Kind::dst2}, .backend = GetParam().backend}); });
}

TEST_P(Typed, SplitSpectrumIsAPairOfArrays) {
  RealPlan<float> plan({4}, {.spectrum = {.split = true}, .backend = GetParam().backend});
  auto field = plan.make_field();
  auto real = plan.make_spectrum_part();
  auto imaginary = plan.make_spectrum_part();
  field.upload(std::vector<float>{1, 2, 4, 8});
  plan.forward(field, {real, imaginary});
  expect_holds(real, {15, -3, -5});
  expect_holds(imaginary, {0, 6, 0});

  const auto back = plan.make_field();
  plan.inverse({real, imaginary}, back);
  expect_holds(back, {1, 2, 4, 8});
  expect_refused("spectrum", [&] { plan.forward(field, {real, std::span(imaginary.data(), 2)}); });
  expect_refused("spectrum", [&] { plan.Plan::forward(field.data(), real.data()); });
}

TEST_P(Typed, SplitFieldIsAPairOfArrays) {
  ComplexPlan<float> plan({4}, {.field = {.split = true}, .backend = GetParam().backend});
  auto real = plan.make_field_part();
  auto imaginary = plan.make_field_part();
  auto spectrum = plan.make_spectrum();
  real.upload(std::vector<float>{1, 2, 4, 8});
  imaginary.upload(std::vector<float>{1, 0, 0, 0});
  plan.forward({real, imaginary}, spectrum);
  std::vector<float> parts;
  for (const std::complex<float> mode : spectrum.download()) parts.insert(parts.end(), {mode.real(), mode.imag()});
  EXPECT_THAT(parts, testing::Pointwise(testing::FloatNear(1e-5F), {15, 1, -3, 7, -5, 1, -3, -5}));
}

TEST_P(Typed, InPlaceFieldIsSeenAsItsSpectrum) {
  RealPlan<double> plan({4}, {.in_place = true, .backend = GetParam().backend});
  auto field = plan.make_field();
  field.upload(std::vector<double>{1, 2, 4, 8, 0, 0});
  plan.forward(field, plan.as_spectrum(field));
  expect_holds(field, {15, 0, -3, 6, -5, 0});
}

TEST_P(Typed, HalfPlanTakesHalves) {
  RealPlan<Half> plan({4}, {.backend = GetParam().backend});
  auto field = plan.make_field();
  auto spectrum = plan.make_spectrum();
  field.upload(std::vector{Half(1), Half(2), Half(4), Half(8)});
  plan.forward(field, spectrum);
  std::vector<float> parts;
  for (const ComplexHalf mode : spectrum.download()) parts.insert(parts.end(), {mode.re, mode.im});
  EXPECT_THAT(parts, testing::Pointwise(testing::FloatNear(1e-3F), {15, 0, -3, 6, -5, 0}));
}

TEST_P(Typed, ConvolutionMultipliesPolynomialsAndChecksSizes) {
  RealConvolution<double> convolution({3}, 2, {.backend = GetParam().backend});
  auto signal = convolution.make_signals();
  auto filter = convolution.make_filters();
  auto result = convolution.make_result();
  signal.upload(std::vector{1.0, 2.0, 3.0});
  filter.upload(std::vector{10.0, 1.0});
  convolution.set_filters(filter);
  convolution.apply(signal, result);
  expect_holds(result, {10, 21, 32, 3});
  expect_refused("filter", [&] { convolution.set_filters({filter.data(), 1}); });
  expect_refused("signal", [&] { convolution.apply(filter, result); });
  expect_refused("result", [&] { convolution.apply(result, signal); });
}

}  // namespace
}  // namespace fleetfft::test
