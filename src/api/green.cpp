#include "api/green.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace fleetfft {

using std::numbers::pi;

Green::Green(std::vector<double> spacings) : spacings_(std::move(spacings)) {
  constexpr double kMostParts = 63;
  const auto [least, most] = std::ranges::minmax(spacings_);
  for (const double spacing : spacings_) {
    parts_.push_back(static_cast<int>(std::min(spacing / least, kMostParts) / 2) * 2 + 1);
    volume_ *= spacing;
  }
  near_ = 4 * most;
}

double Green::at_distance(double r, double kappa) const {
  constexpr double kNegligible = 40;  // where exp(-kappa r) is below rounding
  if (spacings_.size() == 3) return -1 / (4 * pi * r);
  if (kappa == 0) return std::log(r) / (2 * pi);
  return kappa * r > kNegligible ? 0 : -std::cyl_bessel_k(0, kappa * r) / (2 * pi);
}

// The integral over a cube, or over a disc, of that size.
double Green::around_origin(double volume, double kappa) const {
  constexpr double kCubeMean = 2.380077363979553;  // of 1/r over the unit cube
  if (spacings_.size() == 3) return -kCubeMean / (4 * pi) * volume / std::cbrt(volume);
  const double radius = std::sqrt(volume / pi);
  if (kappa == 0) return volume * (std::log(radius) - 0.5) / (2 * pi);
  return -(1 - kappa * radius * std::cyl_bessel_k(1, std::min(kappa * radius, 100.0))) / (kappa * kappa);
}

double Green::operator()(const std::vector<double>& cells, double kappa) const {
  if (spacings_.size() == 1) {
    const double h = spacings_[0];
    if (kappa == 0) return h * h * (cells[0] == 0 ? 0.125 : cells[0] / 2);
    if (cells[0] == 0) return std::expm1(-kappa * h / 2) / (kappa * kappa);
    return std::exp(-kappa * h * (cells[0] - 0.5)) * std::expm1(-kappa * h) / (2 * kappa * kappa);
  }
  const auto distance = [&](int part, bool whole) {
    double square = 0;
    for (std::size_t axis = 0; axis < cells.size(); part /= parts_[axis++]) {
      const double shift = whole ? 0 : (part % parts_[axis] - (parts_[axis] - 1) / 2.0) / parts_[axis];
      const double x = (cells[axis] + shift) * spacings_[axis];
      square += x * x;
    }
    return std::sqrt(square);
  };
  if (const double r = distance(0, true); r > near_) return volume_ * at_distance(r, kappa);
  int count = 1;
  for (const int parts : parts_) count *= parts;
  double sum = 0;
  for (int part = 0; part < count; ++part) {
    const double r = distance(part, false);
    sum += r == 0 ? around_origin(volume_ / count, kappa) : volume_ / count * at_distance(r, kappa);
  }
  return sum;
}

}  // namespace fleetfft
