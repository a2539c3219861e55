// Each pointwise step against its formula, applied to FFTW's spectra.
#include <cmath>

#include "tests/api/operators/fixture.hpp"
#include "tests/support/reference.hpp"

namespace fleetfft::test {
namespace {

BoxLengths box() { return {1.5, 7, 4}; }

class Steps : public OperatorTest {
 protected:
  void expect_multiplies(const Pointwise& step, const std::function<Exact(const Wave&, const Shape&)>& factor) {
    in_each_setting([&](const Setting& setting) {
      const Fields input = setting.random_fields(2);
      const auto on_this_shape = [&](const Wave& wave) { return factor(wave, setting.spec.shape); };
      setting.expect_close(setting.apply({step}, input), multiplied(input, box(), on_this_shape));
    });
  }

  void expect_combines(const Pointwise& step, int fields,
                       const std::function<Values(const Wave&, const Values&)>& rule) {
    in_each_setting([&](const Setting& setting) {
      const Fields input = setting.random_fields(fields);
      setting.expect_close(setting.apply({step}, input), at_each_mode(input, box(), rule));
    });
  }

  // From spectrum to spectrum, so that the product sits between transforms.
  void expect_products(const Pointwise& step, int fields, const std::function<Values(const Values&)>& rule) {
    in_each_setting([&](const Setting& setting) {
      Fields input = setting.random_fields(fields);
      Fields expected = at_each_point(input, [&](const Indices&, const Values& values) { return rule(values); });
      for (Fields* all : {&input, &expected})
        for (Field& field : *all) field = reference_forward(field, setting.spec.domain);
      setting.expect_close(setting.apply({step}, input, kSpectra), expected);
    });
  }
};
INSTANTIATE_FOR_TARGETS(Steps);

long double eigenvalue(const Wave& wave, const Shape& shape, Stencil stencil) {
  if (stencil == Stencil::spectral) return -wave.square();
  long double sum = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const long double spacing = static_cast<long double>(box()[axis]) / shape[axis];
    sum -= std::pow(2 * std::sin(wave.k[axis] * spacing / 2) / spacing, 2);
  }
  return sum;
}

TEST_P(Steps, DerivativesMatch) {
  for (const std::vector<int>& orders : {std::vector{1, 0, 0}, {0, 3, 1}, {2, 1, 4}}) {
    expect_multiplies(derivative(orders, box()), [&](const Wave& wave, const Shape&) {
      Exact factor = 1;
      for (int axis = 0; axis < 3; ++axis)
        for (int done = 0; done < orders[axis]; ++done)
          factor *= Exact(0, (orders[axis] % 2 != 0 ? wave.odd_k : wave.k)[axis]);
      return factor;
    });
  }
}

TEST_P(Steps, AnOddDerivativeOfTheNyquistModeIsZeroAndAnEvenOneIsNot) {
  in_setting(2, {{8, 8, 8}, Domain::real}, [](const Setting& setting) {
    const auto wave = [](long double amplitude) {
      return make_field(
          {8, 8, 8}, [=](const Indices& at) { return amplitude * std::cos(kPi * at[0]) * std::cos(kPi * at[2] / 4); });
    };
    const Fields slope = setting.apply({derivative({1, 0, 0})}, {wave(1)});
    for (const Exact& value : slope[0].values) EXPECT_LT(std::abs(value), 1e-14);
    setting.expect_close(setting.apply({derivative({2, 0, 0})}, {wave(1)}), {wave(-16)});
  });
}

TEST_P(Steps, LaplacianHelmholtzAndTheirInversesMatch) {
  for (const Stencil stencil : {Stencil::spectral, Stencil::fd2}) {
    const auto shifted = [=](long double shift, bool inverts) {
      return [=](const Wave& wave, const Shape& shape) {
        const long double value = eigenvalue(wave, shape, stencil) + shift;
        return Exact(inverts && value != 0 ? 1 / value : value);
      };
    };
    expect_multiplies(laplacian(box(), stencil), shifted(0, false));
    expect_multiplies(inverse_laplacian(box(), stencil), shifted(0, true));
    if (on_gpu() && stencil == Stencil::fd2) continue;
    expect_multiplies(helmholtz(2.5, box(), stencil), shifted(2.5, false));
    expect_multiplies(inverse_helmholtz(-2.5, box(), stencil), shifted(-2.5, true));
  }
}

TEST_P(Steps, FiltersMatch) {
  constexpr double kWidth = 0.6;
  expect_multiplies(filter(Filter::sharp, kWidth, box()),
                    [](const Wave& wave, const Shape&) { return std::sqrt(wave.square()) <= kPi / kWidth ? 1 : 0; });
  expect_multiplies(filter(Filter::gaussian, kWidth, box()),
                    [](const Wave& wave, const Shape&) { return std::exp(-wave.square() * kWidth * kWidth / 24); });
  expect_multiplies(filter(Filter::box, kWidth, box()), [](const Wave& wave, const Shape&) {
    long double factor = 1;
    for (const long double k : wave.k) factor *= k == 0 ? 1 : std::sin(k * kWidth / 2) / (k * kWidth / 2);
    return factor;
  });
}

// The step acts in `basis`, and the operator's ends are in the other.
void expect_multiplies_by(const Setting& setting, Operator& fused, Basis basis, const Field& factors) {
  const Spec& spec = setting.spec;
  const auto to = [&](Basis target, Fields fields) {
    for (Field& field : fields)
      field = target == Basis::spectrum ? reference_forward(field, spec.domain)
                                        : reference_inverse(field, spec.shape, spec.domain);
    return fields;
  };
  const Basis ends = basis == Basis::field ? Basis::spectrum : Basis::field;
  const Fields input = ends == Basis::field ? setting.random_fields(2) : to(ends, setting.random_fields(2));
  const Fields products = at_each_point(to(basis, input), [&](const Indices& at, const Values& in) {
    return Values{in[0] * factors.at(at), in[1] * factors.at(at)};
  });
  setting.expect_close(setting.apply(fused, input), to(ends, products));
  fused.close();
}

TEST_P(Steps, SeparableFactorsMatchInBothBases) {
  for (const Basis basis : {Basis::spectrum, Basis::field}) {
    in_each_setting([&](const Setting& setting) {
      const bool on_field = basis == Basis::field;
      Shape shape = setting.spec.shape;
      if (!on_field && setting.spec.domain == Domain::real) shape[2] = shape[2] / 2 + 1;
      const Field first = random_field({shape[0]}, on_field ? setting.spec.domain : Domain::complex, 8);
      const Field last = random_field({shape[2]}, on_field ? setting.spec.domain : Domain::complex, 9);
      const Pointwise step =
          separable({{first.values.begin(), first.values.end()}, {}, {last.values.begin(), last.values.end()}}, basis);
      Operator fused = setting.plan({step}, 2, on_field ? kSpectra : Ends{});
      expect_multiplies_by(setting, fused, basis, make_field(shape, [&](const Indices& at) {
                             return first.values[at[0]] * last.values[at[2]];
                           }));
    });
  }
}

// The columns are too long for a tile, so the step comes between their four-step factors.
TEST_P(Steps, StoredFactorsMatchAlongLongColumns) {
  for (const Domain domain : {Domain::complex, Domain::real}) {
    in_setting(1, {{4608, 2, 6}, domain, Precision::f64}, [](const Setting& setting) {
      Operator fused = setting.plan({stored()}, 2);
      const Layout& layout = fused.description().stored;
      const Field factors = random_field({layout.shape, layout.shape + 3}, Domain::complex, 7);
      fused.set_stored(setting.as_stored(fused, {factors}));
      expect_multiplies_by(setting, fused, Basis::spectrum, factors);
    });
  }
}

TEST_P(Steps, StoredFactorsMatchInBothBases) {
  enum class Factors { on_field, plain, conjugated, real };
  for (const Factors kind : {Factors::on_field, Factors::plain, Factors::conjugated, Factors::real}) {
    in_each_setting([&](const Setting& setting) {
      const bool on_field = kind == Factors::on_field;
      Pointwise step = stored(on_field ? Basis::field : Basis::spectrum);
      step.conjugates = kind == Factors::conjugated;
      step.real_factors = kind == Factors::real;
      Operator fused = setting.plan({step}, 2, on_field ? kSpectra : Ends{});
      const Layout& layout = fused.description().stored;
      const Domain domain = on_field ? setting.spec.domain : step.real_factors ? Domain::real : Domain::complex;
      Field factors = random_field({layout.shape, layout.shape + 3}, domain, 7);
      fused.set_stored(setting.as_stored(fused, {factors}));
      for (Exact& factor : factors.values) factor = step.conjugates ? std::conj(factor) : factor;
      expect_multiplies_by(setting, fused, step.basis, factors);
    });
  }
}

TEST_P(Steps, VectorCalculusMatches) {
  expect_combines(gradient(box()), 1, [](const Wave& wave, const Values& in) {
    return Values{Exact(0, wave.odd_k[0]) * in[0], Exact(0, wave.odd_k[1]) * in[0], Exact(0, wave.odd_k[2]) * in[0]};
  });
  expect_combines(divergence(box()), 3, [](const Wave& wave, const Values& u) {
    return Values{Exact(0, 1) * (wave.odd_k[0] * u[0] + wave.odd_k[1] * u[1] + wave.odd_k[2] * u[2])};
  });
  expect_combines(curl(box()), 3, curl_at);
  expect_combines(projection(box()), 3, projection_at);
  expect_combines(with_curl(box()), 3, [](const Wave& wave, const Values& u) {
    const Values vorticity = curl_at(wave, u);
    return Values{u[0], u[1], u[2], vorticity[0], vorticity[1], vorticity[2]};
  });
}

TEST_P(Steps, ComponentsMayPointAlongOtherAxes) {
  expect_combines(curl(box(), {2, 1, 0}), 3, [](Wave wave, const Values& u) {
    std::swap(wave.odd_k[0], wave.odd_k[2]);
    return curl_at(wave, u);
  });
  expect_combines(curl(box(), {2, 0}), 2, [](const Wave& wave, const Values& u) {
    return Values{Exact(0, 1) * (wave.odd_k[2] * u[1] - wave.odd_k[0] * u[0])};
  });
}

TEST_P(Steps, ProductsMatch) {
  expect_products(square(), 2, [](const Values& u) { return Values{u[0] * u[0], u[1] * u[1]}; });
  expect_products(cross_product(), 6, [](const Values& in) { return cross(in, {in[3], in[4], in[5]}); });
  expect_products(outer_product(3), 3, [](const Values& u) {
    return Values{u[0] * u[0], u[0] * u[1], u[0] * u[2], u[1] * u[1], u[1] * u[2], u[2] * u[2]};
  });
  expect_products(bilinear({{1, 0, 1, 0.5}, {0, 2, 2, -3}, {1, 2, 0}}), 3, [](const Values& u) {
    return Values{-3.0L * u[2] * u[2], 0.5L * u[0] * u[1] + u[2] * u[0]};
  });
}

TEST_P(Steps, UserCodeRestatesTheInverseLaplacian) {
  const Code code = FLEETFFT_CODE(const Real square = at.k[0] * at.k[0] + at.k[1] * at.k[1] + at.k[2] * at.k[2];
                                  out[0] = square == 0 ? Complex(0) : -in[0] / square;);
  expect_multiplies(user_code(code, 1, 1, box()),
                    [](const Wave& wave, const Shape&) { return wave.square() == 0 ? 0 : -1 / wave.square(); });
}

TEST_P(Steps, NeighboursShareAPass) {
  const std::vector<Pointwise> steps{filter(Filter::gaussian, 0.6, box()), inverse_laplacian(box()),
                                     derivative({0, 2, 0}, box()), gradient(box())};
  in_each_setting([&](const Setting& setting) {
    const Fields input = setting.random_fields(1);
    Operator fused = setting.plan(steps);
    setting.expect_close(setting.apply(fused, input),
                         at_each_mode(input, box(), [](const Wave& wave, const Values& in) {
                           const long double square = wave.square();
                           const Exact potential = square == 0 ? 0 : -in[0] * std::exp(-square * 0.015L) / square;
                           const Exact common = Exact(0, -wave.k[1] * wave.k[1]) * potential;
                           return Values{wave.odd_k[0] * common, wave.odd_k[1] * common, wave.odd_k[2] * common};
                         }));
    Exact total = 0;
    for (const Exact& value : input[0].values) total += value;
    EXPECT_LE(std::abs(Exact(fused.removed_means().at(0)) - total / Exact(std::ssize(input[0].values))),
              tolerance(setting.spec.precision));
    Operator alone = setting.plan({gradient(box())});
    EXPECT_EQ(fused.description().traffic.read_bytes, alone.description().traffic.read_bytes);
    fused.close();
    alone.close();
  });
}

TEST_P(Steps, ALongRunOfStepsChangesItsFieldsOnTheWay) {
  const std::vector<Pointwise> steps{gradient(box()), laplacian(box()),         divergence(box()),
                                     gradient(box()), inverse_laplacian(box()), divergence(box())};
  in_each_setting([&](const Setting& setting) {
    const Fields input = setting.random_fields(1);
    setting.expect_close(setting.apply(steps, input), multiplied(input, box(), [](const Wave& wave) {
                           const auto& [x, y, z] = wave.odd_k;
                           return std::pow(x * x + y * y + z * z, 2);
                         }));
  });
}

TEST_P(Steps, AnOperatorTakesItsPlansArraysAndOutlivesIt) {
  in_each_setting([](const Setting& setting) {
    Plan plan = make_plan(setting.group, setting.spec);
    Operator fused = plan.make_operator(laplacian(box()), {Basis::spectrum, Basis::field});
    const auto lie_alike = [](const Layout& a, const Layout& b) {
      return a.box == b.box && (a.box.points() == 0 || a == b);
    };
    EXPECT_TRUE(lie_alike(fused.description().input, plan.spectrum_layout()));
    EXPECT_TRUE(lie_alike(fused.description().output, plan.field_layout()));
    plan.close();
    const Fields field = setting.random_fields(1);
    setting.expect_close(setting.apply(fused, {reference_forward(field[0], setting.spec.domain)}),
                         multiplied(field, box(), [](const Wave& wave) { return -wave.square(); }));
    fused.close();
  });
}

}  // namespace
}  // namespace fleetfft::test
