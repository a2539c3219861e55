#include "plan/wavenumbers.hpp"

#include <cmath>
#include <numbers>

#include "support/fail.hpp"

namespace fleetfft {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;

// Half waves in the first mode of a cosine or sine kind.
double first_mode(Kind kind) {
  if (kind == Kind::dft || kind == Kind::dct1 || kind == Kind::dct2) return 0;
  return kind == Kind::dst1 || kind == Kind::dst2 ? 1 : 0.5;
}

}  // namespace

BoxLengths checked_box(const BoxLengths& box, int axes) {
  if (box.empty()) return BoxLengths(axes, kTurn);  // NOLINT(modernize-return-braced-init-list): a count, not a list
  if (std::ssize(box) != axes) refuse("the box has {} lengths; give one for each of the {} axes", box.size(), axes);
  for (const double length : box)
    if (!(length > 0) || !std::isfinite(length)) refuse("a box length is {}; each must be positive and finite", length);
  return box;
}

Wavenumbers::Wavenumbers(const Problem& problem, int axis, double box_length)
    : periodic_(problem.kinds[axis] == Kind::dft),
      length_(problem.lengths[axis]),
      count_(problem.spectrum_shape[axis]),
      period_(!periodic_ || axis == problem.real_axis ? 0
              : problem.cutoffs[axis] >= 0            ? count_
                                                      : length_),
      unit_(kTurn / (periodic_ ? box_length : 2 * box_length)),
      offset_(first_mode(problem.kinds[axis].value())),
      spacing_(box_length * (periodic_ ? 1 : 2) / static_cast<double>(problem.logical_length(axis))) {}

double Wavenumbers::eigenvalue(Index index, Stencil stencil) const {
  const double root = stencil == Stencil::spectral ? k(index) : 2 * std::sin(k(index) * spacing_ / 2) / spacing_;
  return -root * root;
}

}  // namespace fleetfft
