// What user code can read and add to: its place, parameters, tables, stored arrays and sums.
#include <algorithm>
#include <cmath>

#include "tests/api/operators/fixture.hpp"
#include "tests/support/reference.hpp"

namespace fleetfft::test {
namespace {

OPERATOR_SUITE(UserCode);

TEST_P(UserCode, SeesEachCallsParametersAndItsPlace) {
  const Code code =
      FLEETFFT_CODE(out[0] = in[0] * Real(at.parameters[0] * (at.field + 1) +
                                          at.parameters[31] * (at.index[0] - 2 * at.index[1] + 3 * at.index[2])););
  in_each_setting([&](const Setting& setting) {
    Operator fused = setting.plan({user_code(code, 1, 1, {}, Basis::field)}, 2);
    const Fields input = setting.random_fields(2);
    for (const double slope : {0.0, 0.25}) {
      std::array<double, kMostParameters> parameters{1.5};
      parameters.back() = slope;
      fused.set_parameters(parameters);
      setting.expect_close(setting.apply(fused, input), at_each_point(input, [&](const Indices& at, const Values& in) {
                             const long double ramp = slope * static_cast<double>(at[0] - 2 * at[1] + 3 * at[2]);
                             return Values{in[0] * (1.5L + ramp), in[1] * (3.0L + ramp)};
                           }));
    }
    fused.close();
  });
}

TEST_P(UserCode, TheExponentialHoldsForLargeAngles) {
  const Code code = FLEETFFT_CODE(out[0] = in[0] * exp(Complex(at.index[0] % 2, 4099 * at.index[1] - at.index[2])););
  in_each_setting([&](const Setting& setting) {
    const Fields input = setting.random_fields(1);
    setting.expect_close(setting.apply({user_code(code, 1, 1, {}, Basis::field)}, input),
                         at_each_point(input, [&](const Indices& at, const Values& in) {
                           const Exact turned = in[0] * std::exp(Exact(at[0] % 2, 4099 * at[1] - at[2]));
                           return Values{setting.spec.domain == Domain::real ? turned.real() : turned};
                         }));
  });
}

TEST_P(UserCode, CoordinatesFollowTheKindOfEachAxis) {
  const Code code = FLEETFFT_CODE(out[0] = in[0] + Real(at.x[0] + 10 * at.x[1] + 100 * at.x[2] + at.k[1]););
  // The first point and the spacing along an axis of 4 points in a box of length 1.
  const std::vector<std::tuple<Kind, double, double>> grids{
      {Kind::none, 0, 0.25},  {Kind::dct1, 0, 1. / 3},  {Kind::dct2, 0.125, 0.25}, {Kind::dct3, 0, 0.25},
      {Kind::dst1, 0.2, 0.2}, {Kind::dst3, 0.25, 0.25}, {Kind::dst4, 0.125, 0.25}};
  for (const auto& grid : std::span(grids).last(on_gpu() ? 1 : grids.size())) {
    Spec spec{{5, 4, 6}, Domain::real, Precision::f64};
    spec.options.kinds = {Kind::dft, std::get<0>(grid), Kind::dft};
    in_setting(2, spec, [&](const Setting& setting) {
      const Fields input = setting.random_fields(1);
      setting.expect_close(setting.apply({user_code(code, 1, 1, {10, 1, 3}, Basis::field)}, input),
                           at_each_point(input, [&](const Indices& at, const Values& in) {
                             const long double y = std::get<1>(grid) + std::get<2>(grid) * 1.0L * at[1];
                             return Values{in[0] + 2.0L * at[0] + 10 * y + 50.0L * at[2]};
                           }));
    });
  }
}

// The same statements as a function for batches.
Code in_batches(Code code, int inputs, int outputs) {
  code.batch = [=, each = code.callable](std::span<const Site> at, const auto* in, auto* out) {
    for (std::ptrdiff_t site = 0; site < std::ssize(at); ++site) {
      EXPECT_EQ(at[site].stored, at[0].stored + site * std::ssize(code.stored));
      each(at[site], in + site * inputs, out + site * outputs);
    }
  };
  code.callable = nullptr;
  return code;
}

TEST_P(UserCode, ReadsTablesAndSeveralStoredArrays) {
  Code code = FLEETFFT_CODE(out[0] = in[0] * at.stored[0] + in[1] * at.stored[1].real();
                            out[1] = in[1] * Real(at.tables[0][at.index[2] % 2] + at.tables[2][at.index[0] % 3]););
  code.tables = {{0.5, -2}, {}, {1, 3, 7}};
  in_each_setting([&](const Setting& setting) {
    const Spec& spec = setting.spec;
    code.stored = {spec.domain, Domain::real};
    const bool takes_batches = spec.shape[0] % 2 == 0;
    const Pointwise step = user_code(takes_batches ? in_batches(code, 2, 2) : code, 2, 2, {}, Basis::field);
    Operator fused = setting.plan({stored(Basis::field), step}, 2, {.output = Basis::spectrum});
    const Fields arrays{random_field(spec.shape, spec.domain, 5), random_field(spec.shape, spec.domain, 6),
                        random_field(spec.shape, Domain::real, 7)};
    ASSERT_EQ(fused.description().stored_arrays.size(), arrays.size());
    for (int array = 0; array < 3; ++array) fused.set_stored(setting.as_stored(fused, {arrays[array]}, array), array);
    const Fields input = setting.random_fields(2);
    Fields expected = at_each_point(input, [&](const Indices& at, const Values& in) {
      const long double entries = code.tables[0][at[2] % 2] + code.tables[2][at[0] % 3];
      return Values{arrays[0].at(at) * (in[0] * arrays[1].at(at) + in[1] * arrays[2].at(at)),
                    arrays[0].at(at) * in[1] * entries};
    });
    for (Field& field : expected) field = reference_forward(field, spec.domain);
    setting.expect_close(setting.apply(fused, input), expected);
    fused.close();
  });
}

// By Parseval's theorem, the sum over the points gives that over the modes.
TEST_P(UserCode, SumsCountEachPointAndModeOnce) {
  Code on_points = FLEETFFT_CODE(out[0] = in[0]; at.sums[0] += at.weight; at.sums[1] += norm(in[0]););
  Code on_modes = FLEETFFT_CODE(out[0] = in[0]; at.sums[0] += at.weight; at.sums[1] += at.weight * norm(in[0]););
  on_points.sums = on_modes.sums = 2;
  // A gradient that loads its own input evaluates the code once for each of its outputs.
  for (const bool ends_in_gradient : {false, true}) {
    in_each_setting([&](const Setting& setting) {
      const bool takes_batches = (setting.spec.shape[0] % 2 == 0) == ends_in_gradient;
      const Pointwise modes = user_code(takes_batches ? in_batches(on_modes, 1, 1) : on_modes);
      const Pointwise points = user_code(on_points, 1, 1, {}, Basis::field);
      Fields input = setting.random_fields(ends_in_gradient ? 1 : 2);
      const auto count = static_cast<double>(count_points(setting.spec.shape));
      double squares = 0;
      for (const Field& field : input)
        for (const Exact& value : field.values) squares += static_cast<double>(std::norm(value));
      if (ends_in_gradient) input = {reference_forward(input[0], setting.spec.domain)};
      Operator fused = ends_in_gradient ? setting.plan({modes, gradient()}, 1, {.input = Basis::spectrum})
                                        : setting.plan({modes, points}, 2);
      setting.apply(fused, input);  // none of this call's sums may stay
      setting.apply(fused, input);
      const std::vector<double> sums = fused.sums();
      ASSERT_EQ(sums.size(), ends_in_gradient ? 2 : 4);
      for (std::size_t first = 0; first < sums.size(); first += 2) {
        EXPECT_EQ(sums[first], count * static_cast<double>(input.size()));
        EXPECT_NEAR(sums[first + 1] / (first == 0 ? count : 1), squares,
                    std::max(1e-12, 8 * tolerance(setting.spec.precision)) * squares);
      }
      fused.close();
    });
  }
}

TEST_P(UserCode, RefusesWhatIsPastItsLimits) {
  in_setting(2, {{4, 6}, Domain::real, Precision::f64}, [](const Setting& setting) {
    const Code plain = FLEETFFT_CODE(out[0] = in[0];);
    Code code = plain;
    code.sums = 9;
    expect_refused("more than 16 sums", [&] { setting.plan({user_code(code), user_code(code)}); });
    code.tables.resize(kMostTables + 1);
    expect_refused("9 tables", [&] { setting.plan({user_code(code)}); });
    code = in_batches(plain, 1, 1);
    code.callable = plain.callable;
    expect_refused("both a callable and a batch", [&] { setting.plan({user_code(code)}); });
    code = plain;
    code.stored = {Domain::real, Domain::complex};
    Operator fused = setting.plan({user_code(code)});
    fused.set_stored(fused.make_buffer(fused.description().stored_bytes));
    expect_refused("no stored array 2", [&] { fused.set_stored(nullptr, 2); });
    expect_refused("no stored array 1 yet", [&] { setting.apply(fused, setting.random_fields(1)); });
    fused.close();
  });
}

}  // namespace
}  // namespace fleetfft::test
