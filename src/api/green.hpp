#pragma once

#include <vector>

namespace fleetfft {

// The Green's function of the Laplacian less kappa^2 in one to three free dimensions, times a cell's volume. With
// three, kappa is 0.
class Green {
 public:
  explicit Green(std::vector<double> spacings);

  // `cells` has the distance along each axis, in cells.
  double operator()(const std::vector<double>& cells, double kappa) const;

 private:
  double at_distance(double r, double kappa) const;
  double around_origin(double volume, double kappa) const;

  std::vector<double> spacings_;
  std::vector<int> parts_;  // into which a cell near the origin is cut, to make them about cubic
  double volume_ = 1;
  double near_ = 0;
};

}  // namespace fleetfft
