#include "tests/support/reference.hpp"

#include <fftw3.h>

#include <algorithm>
#include <cmath>

namespace fleetfft::test {
namespace {

struct AxisTransform {
  int axis;
  Kind kind;
  Index length;
  Index stored_modes;
  bool halved;

  Index modes() const { return halved ? length / 2 + 1 : length; }
  Index logical_length() const {
    if (kind == Kind::dft) return length;
    return 2 * (length + (kind == Kind::dst1 ? 1 : 0) - (kind == Kind::dct1 ? 1 : 0));
  }
};

// In the order of a forward transform, which starts with the halved axis.
std::vector<AxisTransform> transforms_of(const Shape& shape, Domain domain, const Options& options) {
  std::vector<AxisTransform> transforms;
  bool to_halve = domain == Domain::real;
  for (std::size_t entry = options.axes.empty() ? shape.size() : options.axes.size(); entry-- > 0;) {
    int axis = options.axes.empty() ? static_cast<int>(entry) : options.axes[entry];
    if (axis < 0) axis += static_cast<int>(shape.size());
    const Kind kind = options.kinds.empty() ? Kind::dft : options.kinds.at(entry);
    if (kind == Kind::none) continue;
    const Index length = options.lengths.empty() ? shape.at(axis) : options.lengths.at(entry);
    AxisTransform transform{axis, kind, length, 0, to_halve && kind == Kind::dft};
    transform.stored_modes = options.spectrum_lengths.empty() ? transform.modes() : options.spectrum_lengths.at(entry);
    transforms.insert(transform.halved ? transforms.begin() : transforms.end(), transform);
    if (transform.halved) to_halve = false;
  }
  return transforms;
}

// Crops, or pads with zeros.
void resize(Field& field, int axis, Index length) {
  if (field.shape[axis] == length) return;
  Shape shape = field.shape;
  shape[axis] = length;
  field = make_field(shape, [&](const Indices& at) { return at[axis] < field.shape[axis] ? field.at(at) : Exact{}; });
}

// Mirrors each line of a half spectrum on its own, as a one-dimensional irfft does.
void complete(Field& half, int axis, Index length) {
  Shape shape = half.shape;
  shape[axis] = length;
  half = make_field(shape, [&](Indices at) {
    if (at[axis] < half.shape[axis]) return half.at(at);
    at[axis] = length - at[axis];
    return std::conj(half.at(at));
  });
}

Index stride_of(const Field& field, int axis) {
  return count_points({field.shape.begin() + axis + 1, field.shape.end()});
}

Kind inverse_of(Kind kind) {
  if (kind == Kind::dct2 || kind == Kind::dct3) return kind == Kind::dct2 ? Kind::dct3 : Kind::dct2;
  if (kind == Kind::dst2 || kind == Kind::dst3) return kind == Kind::dst2 ? Kind::dst3 : Kind::dst2;
  return kind;
}

void run_fftw(Field& field, int axis, Kind kind, Direction direction) {
  constexpr fftwl_r2r_kind kRealKinds[] = {FFTW_REDFT00, FFTW_REDFT10, FFTW_REDFT01, FFTW_REDFT11,
                                           FFTW_RODFT00, FFTW_RODFT10, FFTW_RODFT01, FFTW_RODFT11};
  // To a cosine or sine kind, the two parts of a value are one more inner axis.
  const Index parts = kind == Kind::dft ? 1 : 2;
  const Index length = field.shape[axis];
  const Index inner = parts * stride_of(field, axis);
  const Index outer = parts * static_cast<Index>(field.values.size()) / (length * inner);
  const fftwl_iodim64 line{length, inner, inner};
  const std::array<fftwl_iodim64, 2> loops{{{outer, length * inner, length * inner}, {inner, 1, 1}}};
  auto* values = reinterpret_cast<fftwl_complex*>(field.values.data());
  auto* scalars = reinterpret_cast<long double*>(values);
  fftwl_plan plan =
      kind == Kind::dft
          ? fftwl_plan_guru64_dft(1, &line, loops.size(), loops.data(), values, values,
                                  direction == Direction::forward ? FFTW_FORWARD : FFTW_BACKWARD, FFTW_ESTIMATE)
          : fftwl_plan_guru64_r2r(1, &line, loops.size(), loops.data(), scalars, scalars,
                                  &kRealKinds[static_cast<int>(kind) - 1], FFTW_ESTIMATE);
  fftwl_execute(plan);
  fftwl_destroy_plan(plan);
}

// Scales the outputs of `kind` that lie on a mirror of its symmetry. They are also its inverse's inputs that do.
void scale_mirror_points(Field& field, int axis, Kind kind, long double factor) {
  const bool first = kind == Kind::dct1 || kind == Kind::dct2;
  const bool last = kind == Kind::dct1 || kind == Kind::dst2;
  const Index stride = stride_of(field, axis);
  for (Index point = 0; point < std::ssize(field.values); ++point) {
    const Index index = point / stride % field.shape[axis];
    if ((first && index == 0) || (last && index == field.shape[axis] - 1)) field.values[point] *= factor;
  }
}

void transform_axis(Field& field, const AxisTransform& transform, Direction direction, Norm norm) {
  const bool forward = direction == Direction::forward;
  const Kind kind = forward ? transform.kind : inverse_of(transform.kind);
  const bool orthogonalise = norm == Norm::ortho && kind != Kind::dft;
  if (orthogonalise) scale_mirror_points(field, transform.axis, inverse_of(kind), std::sqrt(2.0L));
  run_fftw(field, transform.axis, kind, direction);
  if (orthogonalise) scale_mirror_points(field, transform.axis, kind, std::sqrt(0.5L));

  long double divisor = transform.logical_length();
  if (norm == Norm::ortho) {
    divisor = std::sqrt(divisor);
  } else if (norm != (forward ? Norm::forward : Norm::backward)) {
    return;
  }
  for (Exact& value : field.values) value /= divisor;
}

bool has_large_prime(Index length) {
  for (Index factor = 2; factor <= 31; ++factor)
    while (length % factor == 0) length /= factor;
  return length > 1;
}

}  // namespace

Field reference_forward(Field field, Domain domain, const Options& options) {
  for (const AxisTransform& transform : transforms_of(field.shape, domain, options)) {
    resize(field, transform.axis, transform.length);
    transform_axis(field, transform, Direction::forward, options.norm);
    resize(field, transform.axis, transform.modes());
    resize(field, transform.axis, transform.stored_modes);
  }
  return field;
}

Field reference_inverse(Field spectrum, const Shape& field_shape, Domain domain, const Options& options) {
  std::vector<AxisTransform> transforms = transforms_of(field_shape, domain, options);
  std::reverse(transforms.begin(), transforms.end());
  for (const AxisTransform& transform : transforms) {
    resize(spectrum, transform.axis, transform.modes());
    if (transform.halved) complete(spectrum, transform.axis, transform.length);
    transform_axis(spectrum, transform, Direction::inverse, options.norm);
    resize(spectrum, transform.axis, field_shape[transform.axis]);
  }
  // This drops the imaginary parts of the zero and Nyquist modes, as irfft does.
  if (domain == Domain::real)
    for (Exact& value : spectrum.values) value.imag(0);
  return spectrum;
}

Field reference_forward(Field field, Domain domain, const std::vector<int>& axes, Norm norm) {
  return reference_forward(std::move(field), domain, Options{.axes = axes, .norm = norm});
}

Field reference_inverse(Field spectrum, const Shape& field_shape, Domain domain, const std::vector<int>& axes,
                        Norm norm) {
  return reference_inverse(std::move(spectrum), field_shape, domain, Options{.axes = axes, .norm = norm});
}

Domain spectrum_domain(Domain field_domain, const Options& options) {
  const bool has_dft = options.kinds.empty() || std::count(options.kinds.begin(), options.kinds.end(), Kind::dft) > 0;
  return has_dft ? Domain::complex : field_domain;
}

double tolerance(Precision precision, const Shape& field_shape, const Options& options) {
  if (precision == Precision::f16) return options.tensor_cores ? 1e-2 : tolerance(precision);
  for (const AxisTransform& transform : transforms_of(field_shape, Domain::complex, options))
    if (has_large_prime(transform.logical_length())) return 2 * tolerance(precision);
  return tolerance(precision);
}

}  // namespace fleetfft::test
