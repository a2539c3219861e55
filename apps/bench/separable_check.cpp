#include "bench/separable_check.hpp"

#include <array>
#include <complex>
#include <numbers>

namespace fleetfft::bench {
namespace {

using Exact = std::complex<long double>;
using Line = std::vector<Exact>;

struct OuterProduct {
  Line fields;  // a factor for each field of the batch
  std::vector<Line> axes;
};
using SeparableField = std::array<OuterProduct, 2>;

SeparableField random_separable_field(const Case& which) {
  std::uint64_t counter = 0;
  const auto random_line = [&](Index length) {
    Line line(length);
    for (Exact& value : line) {
      value.real(random_value(counter++));
      if (which.domain == Domain::complex) value.imag(random_value(counter++));
    }
    return line;
  };
  SeparableField field;
  for (OuterProduct& term : field) {
    term.fields = random_line(which.batch);
    for (const Index length : which.shape) term.axes.push_back(random_line(length));
  }
  return field;
}

Line direct_dft(const Line& line) {
  const std::size_t length = line.size();
  Line roots(length);
  for (std::size_t k = 0; k < length; ++k)
    roots[k] = std::polar(1.0L, -2 * std::numbers::pi_v<long double> * k / length);
  Line spectrum(length);
  for (std::size_t k = 0; k < length; ++k)
    for (std::size_t j = 0; j < length; ++j) spectrum[k] += line[j] * roots[j * k % length];
  return spectrum;
}

// Calls visit(offset, value) for each of a rank's points.
template <class Visit>
void for_each_value(const SeparableField& field, const Layout& layout, const Visit& visit) {
  const int last = layout.axes - 1;
  const Index row_length = layout.box[last].size();
  const Index points = local_points(layout);
  for (Index first = 0; first < points; first += row_length) {
    const Point start = locate(layout, first);
    Line row(row_length);
    for (const OuterProduct& term : field) {
      Exact factor = term.fields[start.field];
      for (int axis = 0; axis < last; ++axis) factor *= term.axes[axis][start.indices[axis]];
      for (Index k = 0; k < row_length; ++k) row[k] += factor * term.axes[last][start.indices[last] + k];
    }
    for (Index k = 0; k < row_length; ++k) visit(start.offset + k * layout.strides[last], row[k]);
  }
}

template <class Real>
ErrorSums check(const Case& which, Plan& plan) {
  SeparableField separable = random_separable_field(which);
  Buffer field = plan.make_field();
  const Buffer separate_spectrum = which.in_place ? Buffer() : plan.make_spectrum();
  const Buffer& spectrum = which.in_place ? field : separate_spectrum;

  std::vector<Real> scalars(field.bytes() / sizeof(Real));
  const int parts = which.scalars_per_point();
  for_each_value(separable, plan.field_layout(), [&](Index offset, Exact value) {
    scalars[parts * offset] = static_cast<Real>(value.real());
    if (parts == 2) scalars[parts * offset + 1] = static_cast<Real>(value.imag());
  });
  field.upload(scalars.data(), field.bytes());
  plan.forward(field.data(), spectrum.data());
  plan.synchronize();
  scalars.resize(spectrum.bytes() / sizeof(Real));
  spectrum.download(scalars.data(), spectrum.bytes());

  for (OuterProduct& term : separable)
    for (Line& line : term.axes) line = direct_dft(line);
  ErrorSums sums;
  for_each_value(separable, plan.spectrum_layout(), [&](Index offset, Exact expected) {
    sums.error += static_cast<double>(std::norm(Exact(scalars[2 * offset], scalars[2 * offset + 1]) - expected));
    sums.expected += static_cast<double>(std::norm(expected));
  });
  return sums;
}

}  // namespace

ErrorSums check_with_separable_field(const Case& which, Plan& plan) {
  return which.precision == Precision::f32 ? check<float>(which, plan) : check<double>(which, plan);
}

}  // namespace fleetfft::bench
