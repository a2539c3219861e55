// The typed C++ interface: ComplexPlan<T> and RealPlan<T>, for T = float or double.
#pragma once

#include <complex>
#include <concepts>
#include <span>
#include <type_traits>

#include "fleetfft/plan.hpp"

namespace fleetfft {

template <class T>
concept Scalar = std::same_as<T, float> || std::same_as<T, double>;

// A Plan whose calls check the type and size of their arrays. Spans point into the back end's memory.
template <Scalar T, Domain FieldDomain>
class TypedPlan : public Plan {
 public:
  using Mode = std::complex<T>;
  using Point = std::conditional_t<FieldDomain == Domain::real, T, Mode>;

  TypedPlan(MPI_Comm communicator, const Shape& shape, const Options& options = {})
      : Plan(communicator, shape, FieldDomain, kPrecision, options) {}
  explicit TypedPlan(const Shape& shape, const Options& options = {}) : Plan(shape, FieldDomain, kPrecision, options) {}

  Array<Point> make_field() const { return Array<Point>(Plan::make_field()); }
  Array<Mode> make_spectrum() const { return Array<Mode>(Plan::make_spectrum()); }

  // The same memory seen as a spectrum, for an in-place plan.
  static std::span<Mode> as_spectrum(std::span<Point> field) {
    return {reinterpret_cast<Mode*>(field.data()), field.size_bytes() / sizeof(Mode)};
  }

  void forward(std::span<const Point> field, std::span<Mode> spectrum, Stream stream = nullptr) {
    check_sizes(field.size_bytes(), spectrum.size_bytes());
    Plan::forward(field.data(), spectrum.data(), stream);
  }

  void inverse(std::span<const Mode> spectrum, std::span<Point> field, Stream stream = nullptr) {
    check_sizes(field.size_bytes(), spectrum.size_bytes());
    Plan::inverse(spectrum.data(), field.data(), stream);
  }

 private:
  static constexpr Precision kPrecision = std::same_as<T, float> ? Precision::f32 : Precision::f64;
};

template <Scalar T>
using ComplexPlan = TypedPlan<T, Domain::complex>;
template <Scalar T>
using RealPlan = TypedPlan<T, Domain::real>;

}  // namespace fleetfft
