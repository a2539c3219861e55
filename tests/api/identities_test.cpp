// Closed forms and the identities of Ergün's self-test, which need no other FFT.
#include <numbers>

#include "fleetfft/fleetfft.hpp"
#include "tests/api/harness/fixture.hpp"
#include "tests/support/reference.hpp"

namespace fleetfft::test {
namespace {

const Shape kShape{10, 6, 4};
constexpr long double kPoints = 10 * 6 * 4;

// exp(2 pi i n.x / N)
Exact wave(const Indices& wavenumbers, const Indices& at) {
  long double turns = 0;
  for (std::size_t axis = 0; axis < kShape.size(); ++axis)
    turns += static_cast<long double>(wavenumbers[axis] * at[axis] % kShape[axis]) / kShape[axis];
  return std::polar(1.0L, 2 * std::numbers::pi_v<long double> * turns);
}

Field impulse(const Indices& place, long double height) {
  return make_field(kShape, [&](const Indices& at) { return at == place ? height : 0; });
}

Field rolled(const Field& field, int axis) {
  return make_field(kShape, [&](Indices at) {
    at[axis] = (at[axis] + kShape[axis] - 1) % kShape[axis];
    return field.at(at);
  });
}

Field modulated(const Field& field, int axis, Index wavenumber) {
  Indices wavenumbers{};
  wavenumbers[axis] = wavenumber;
  return make_field(kShape, [&](const Indices& at) { return field.at(at) * wave(wavenumbers, at); });
}

Field combined(const Field& first, const Field& second) {
  return make_field(kShape,
                    [&](const Indices& at) { return Exact(2, -1) * first.at(at) + Exact(0, 3) * second.at(at); });
}

void on_each_grid(Spec spec, const std::function<void(Runner&)>& test) {
  spec.shape = kShape;
  for (const Grid grid : {Grid{1, 1}, {4, 1}, {2, 2}}) {
    spec.options.grid = grid;
    on_ranks(grid.rows * grid.columns, [&](MPI_Comm group) {
      Runner runner(group, spec);
      test(runner);
    });
  }
}

API_SUITE(Identities);

TEST_P(Identities, WavesAndImpulsesBecomeEachOther) {
  on_each_grid(targeted({}), [](Runner& runner) {
    for (const Indices& n : {Indices{0, 0, 0}, {1, 2, 3}, {9, 0, 1}, {5, 3, 2}}) {
      const Field plane_wave = make_field(kShape, [&](const Indices& at) { return wave(n, at); });
      const Field conjugate = make_field(kShape, [&](const Indices& at) { return std::conj(wave(n, at)); });
      runner.expect_output(Direction::forward, plane_wave, impulse(n, kPoints));
      runner.expect_output(Direction::forward, impulse(n, 1), conjugate);
      runner.expect_output(Direction::inverse, impulse(n, kPoints), plane_wave);
    }
  });
}

TEST_P(Identities, TransformIsLinear) {
  on_each_grid(targeted({}), [](Runner& runner) {
    const Field a = random_field(kShape, Domain::complex, 4);
    const Field b = random_field(kShape, Domain::complex, 5);
    for (const Direction direction : {Direction::forward, Direction::inverse}) {
      const Field of_a = runner.transform(direction, a);
      runner.expect_output(direction, combined(a, b), combined(of_a, runner.transform(direction, b)));
    }
  });
}

TEST_P(Identities, ShiftsAndPhaseRampsBecomeEachOther) {
  on_each_grid(targeted({}), [](Runner& runner) {
    const Field field = random_field(kShape, Domain::complex, 6);
    const Field spectrum = runner.transform(Direction::forward, field);
    for (const int axis : {0, 1, 2}) {
      runner.expect_output(Direction::forward, rolled(field, axis), modulated(spectrum, axis, -1));
      runner.expect_output(Direction::forward, modulated(field, axis, 1), rolled(spectrum, axis));
    }
  });
}

TEST_P(Identities, WavenumbersFindAWaveInTheTransposedSpectrum) {
  on_ranks(4, [&](MPI_Comm group) {
    ComplexPlan<double> plan(group, kShape, targeted({.shape = {}, .options = {.grid = {2, 2}}}).options);
    const Box box = plan.field_layout().box;
    const Field mine = make_field({box[0].size(), box[1].size(), box[2].size()}, [&](const Indices& at) {
      return wave({1, 2, 3}, {box[0].begin + at[0], box[1].begin + at[1], box[2].begin + at[2]});
    });
    auto field = plan.make_field();
    auto spectrum = plan.make_spectrum();
    field.upload(std::vector<std::complex<double>>(mine.values.begin(), mine.values.end()));
    plan.forward(field, spectrum);

    const Layout layout = plan.spectrum_layout();
    const std::vector<std::complex<double>> modes = spectrum.download();
    int peaks = 0;
    for (Index i = 0; i < layout.box[0].size(); ++i)
      for (Index j = 0; j < layout.box[1].size(); ++j)
        for (Index k = 0; k < layout.box[2].size(); ++k) {
          // Index 3 of 4 is the wavenumber -1.
          const bool peak =
              layout.wavenumber(0, i) == 1 && layout.wavenumber(1, j) == 2 && layout.wavenumber(2, k) == -1;
          peaks += peak ? 1 : 0;
          EXPECT_LT(std::abs(modes[layout.offset(i, j, k)] - (peak ? 240.0 : 0.0)), 1e-12);
        }
    MPI_Allreduce(MPI_IN_PLACE, &peaks, 1, MPI_INT, MPI_SUM, group);
    EXPECT_EQ(peaks, 1);
  });
}

// Ties the library, the field R and the reference to values that were computed elsewhere.
TEST_P(Identities, KnownModesOfRMatch) {
  const Exact expected(-0.565012204L, 65.917113595L);
  on_ranks(1, [&](MPI_Comm group) {
    const Field r = field_r({4, 6, 10});
    const Field ours = Runner(group, targeted({r.shape})).transform(Direction::forward, r);
    for (const Field& spectrum : {ours, reference_forward(r, Domain::complex)}) {
      EXPECT_LT(std::abs(spectrum.at({0, 0, 0}) + 2.0L), 1e-12);
      EXPECT_LT(std::abs(spectrum.at({1, 1, 1}) - expected), 1e-9);
    }
  });
}

}  // namespace
}  // namespace fleetfft::test
