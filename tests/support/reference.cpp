#include "tests/support/reference.hpp"

#include <fftw3.h>

#include <cmath>
#include <numeric>

namespace fleetfft::test {
namespace {

std::vector<int> resolved(std::vector<int> axes, const Shape& shape) {
  if (axes.empty()) {
    axes.resize(shape.size());
    std::iota(axes.begin(), axes.end(), 0);
  }
  for (int& axis : axes)
    if (axis < 0) axis += static_cast<int>(shape.size());
  return axes;
}

void transform_axis(Field& field, int axis, Direction direction, Norm norm) {
  const Index length = field.shape[axis];
  const Index inner = std::accumulate(field.shape.begin() + axis + 1, field.shape.end(), Index{1}, std::multiplies<>());
  const Index outer = static_cast<Index>(field.values.size()) / (length * inner);
  const fftwl_iodim64 line{length, inner, inner};
  const std::array<fftwl_iodim64, 2> loops{{{outer, length * inner, length * inner}, {inner, 1, 1}}};
  auto* data = reinterpret_cast<fftwl_complex*>(field.values.data());
  const bool forward = direction == Direction::forward;
  fftwl_plan plan = fftwl_plan_guru64_dft(1, &line, loops.size(), loops.data(), data, data,
                                          forward ? FFTW_FORWARD : FFTW_BACKWARD, FFTW_ESTIMATE);
  fftwl_execute(plan);
  fftwl_destroy_plan(plan);

  long double divisor = length;
  if (norm == Norm::ortho) {
    divisor = std::sqrt(divisor);
  } else if (norm != (forward ? Norm::forward : Norm::backward)) {
    return;
  }
  for (Exact& value : field.values) value /= divisor;
}

// Mirrors each line of a half spectrum on its own, as a one-dimensional irfft does.
Field completed(const Field& half, const Shape& shape, int axis) {
  return make_field(shape, [&](Indices at) {
    if (at[axis] < half.shape[axis]) return half.at(at);
    at[axis] = shape[axis] - at[axis];
    return std::conj(half.at(at));
  });
}

}  // namespace

Field reference_forward(Field field, Domain domain, const std::vector<int>& axes, Norm norm) {
  const std::vector<int> order = resolved(axes, field.shape);
  for (auto axis = order.rbegin(); axis != order.rend(); ++axis) {
    transform_axis(field, *axis, Direction::forward, norm);
    if (domain == Domain::real && axis == order.rbegin()) {
      Shape halved = field.shape;
      halved[*axis] = halved[*axis] / 2 + 1;
      field = make_field(halved, [&](const Indices& at) { return field.at(at); });
    }
  }
  return field;
}

Field reference_inverse(Field spectrum, const Shape& shape, Domain domain, const std::vector<int>& axes, Norm norm) {
  const std::vector<int> order = resolved(axes, shape);
  for (const int axis : order) {
    if (domain == Domain::real && axis == order.back()) spectrum = completed(spectrum, shape, axis);
    transform_axis(spectrum, axis, Direction::inverse, norm);
  }
  // This drops the imaginary parts of the zero and Nyquist modes, as irfft does.
  if (domain == Domain::real)
    for (Exact& value : spectrum.values) value.imag(0);
  return spectrum;
}

}  // namespace fleetfft::test
