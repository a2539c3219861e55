// Times the CPU executor beside one-thread FFTW. FFTW is under the GPL, so this is no part of `fleetfft bench`.
#include <fftw3.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <functional>
#include <limits>
#include <random>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "fleetfft/plan.hpp"
#include "support/names.hpp"
#include "tests/support/reference.hpp"

namespace fleetfft::test {
namespace {

constexpr int kRounds = 7;

// FFTW's two precisions under one name.
template <class T>
struct Fftw;
template <>
struct Fftw<float> {
  using Complex = fftwf_complex;
  static constexpr auto kPlanComplex = fftwf_plan_dft;
  static constexpr auto kPlanFromReal = fftwf_plan_dft_r2c;
  static constexpr auto kPlanToReal = fftwf_plan_dft_c2r;
  static constexpr auto kExecute = fftwf_execute;
  static constexpr auto kDestroy = fftwf_destroy_plan;
};
template <>
struct Fftw<double> {
  using Complex = fftw_complex;
  static constexpr auto kPlanComplex = fftw_plan_dft;
  static constexpr auto kPlanFromReal = fftw_plan_dft_r2c;
  static constexpr auto kPlanToReal = fftw_plan_dft_c2r;
  static constexpr auto kExecute = fftw_execute;
  static constexpr auto kDestroy = fftw_destroy_plan;
};

template <class T>
std::function<void()> plan_fftw(const Shape& shape, Domain domain, Direction direction, void* from, void* to) {
  using Complex = typename Fftw<T>::Complex;
  const std::vector<int> lengths(shape.begin(), shape.end());
  const auto axes = static_cast<int>(lengths.size());
  const bool forward = direction == Direction::forward;
  const auto made =
      domain == Domain::complex
          ? Fftw<T>::kPlanComplex(axes, lengths.data(), static_cast<Complex*>(from), static_cast<Complex*>(to),
                                  forward ? FFTW_FORWARD : FFTW_BACKWARD, FFTW_MEASURE)
      : forward
          ? Fftw<T>::kPlanFromReal(axes, lengths.data(), static_cast<T*>(from), static_cast<Complex*>(to), FFTW_MEASURE)
          : Fftw<T>::kPlanToReal(axes, lengths.data(), static_cast<Complex*>(from), static_cast<T*>(to), FFTW_MEASURE);
  const std::shared_ptr<std::remove_pointer_t<decltype(made)>> plan(made, Fftw<T>::kDestroy);
  return [plan] { Fftw<T>::kExecute(plan.get()); };
}

// The thread's own time, which other processes disturb less than the clock's.
double milliseconds_of(const std::function<void()>& work) {
  const auto now = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return 1e3 * static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_nsec);
  };
  const double start = now();
  work();
  return now() - start;
}

template <class T>
std::span<T> reals_of(const Buffer& buffer) {
  return {static_cast<T*>(buffer.data()), buffer.bytes() / sizeof(T)};
}

template <class T>
double relative_difference(const Buffer& ours, const Buffer& theirs, double scale) {
  double differences = 0;
  double squares = 0;
  const T* our = reals_of<T>(ours).data();
  for (const T their : reals_of<T>(theirs)) {
    differences += std::pow(*our++ - scale * their, 2);
    squares += std::pow(scale * their, 2);
  }
  return std::sqrt(differences / squares);
}

// Prints a row, and says whether the two libraries agree.
template <class T>
bool compare(const Shape& shape, Domain domain) {
  const Precision precision = sizeof(T) == sizeof(float) ? Precision::f32 : Precision::f64;
  Plan plan(shape, domain, precision, {.backend = Backend::host});
  const Buffer field = plan.make_field();
  const std::array spectra{plan.make_spectrum(), plan.make_spectrum()};  // ours, then FFTW's
  const std::array results{plan.make_field(), plan.make_field()};
  // FFTW's real inverse destroys its input, so each round makes the spectrum anew.
  const std::array<std::function<void()>, 4> steps{
      [&] { plan.forward(field.data(), spectra[0].data()); },
      plan_fftw<T>(shape, domain, Direction::forward, field.data(), spectra[1].data()),
      [&] { plan.inverse(spectra[0].data(), results[0].data()); },
      plan_fftw<T>(shape, domain, Direction::inverse, spectra[1].data(), results[1].data())};
  std::mt19937 random(1);
  std::ranges::generate(reals_of<T>(field), [&] { return std::uniform_real_distribution<T>(-1, 1)(random); });

  steps[0]();
  steps[1]();
  double difference = relative_difference<T>(spectra[0], spectra[1], 1);
  std::array<double, steps.size()> least{};
  least.fill(std::numeric_limits<double>::infinity());
  for (int round = 0; round < kRounds; ++round)
    for (std::size_t step = 0; step < steps.size(); ++step)
      least[step] = std::min(least[step], milliseconds_of(steps[step]));
  difference = std::max(difference, relative_difference<T>(results[0], results[1], plan.description().inverse_scale));

  fmt::print("| {} {} {} | {:.1f} | {:.1f} | {:.2f}× | {:.1f} | {:.1f} | {:.2f}× | {:.1e} |\n", name_of(shape),
             domain == Domain::real ? "r2c" : "c2c", name_of(precision), least[1], least[0], least[1] / least[0],
             least[3], least[2], least[3] / least[2], difference);
  std::fflush(stdout);
  return difference <= tolerance(precision, shape, {});
}

}  // namespace
}  // namespace fleetfft::test

int main(int argc, char** argv) {
  using namespace fleetfft;
  std::vector<Shape> shapes{{128, 128, 128}, {192, 192, 192}, {256, 256, 256}};
  if (argc > 1) {
    shapes = {{}};
    for (const char* length : std::span(argv + 1, argc - 1)) shapes[0].push_back(std::strtoll(length, nullptr, 10));
  }
  fmt::print(
      "| Case | FFTW forward ms | fleetfft ms | Speed | FFTW inverse ms | fleetfft ms | Speed | Difference "
      "|\n|---|--:|--:|--:|--:|--:|--:|--:|\n");
  bool agree = true;
  try {
    for (const Shape& shape : shapes) {
      for (const Domain domain : {Domain::complex, Domain::real}) {
        agree &= test::compare<float>(shape, domain);
        agree &= test::compare<double>(shape, domain);
      }
    }
  } catch (const Error& error) {
    fmt::print(stderr, "{}\nUsage: fftw_comparison [LENGTH...]\n", error.what());
    return 2;
  }
  if (!agree) fmt::print(stderr, "the two libraries differ by more than the tolerance\n");
  return agree ? 0 : 1;
}
