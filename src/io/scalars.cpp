#include "io/scalars.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace fleetfft::io {

void convert(const Scalars& source, void* target, Precision precision) {
  with_scalar_type(source.precision, source.data, [&](const auto* from) {
    with_scalar_type(precision, target, [&]<class Scalar>(Scalar* to) {
      for (std::size_t index = 0; index < source.count; ++index) to[index] = static_cast<Scalar>(from[index]);
    });
  });
}

void Peak::include(const Peak& other) {
  largest = std::max(largest, other.largest);
  all_finite = all_finite && other.all_finite;
}

Peak peak_of(const Scalars& scalars) {
  Peak peak;
  with_scalar_type(scalars.precision, scalars.data, [&](const auto* values) {
    for (std::size_t index = 0; index < scalars.count; ++index) {
      const double magnitude = std::abs(static_cast<double>(values[index]));
      if (magnitude <= peak.largest) continue;  // nearly always, and never for NaN
      if (std::isfinite(magnitude))
        peak.largest = magnitude;
      else
        peak.all_finite = false;
    }
  });
  return peak;
}

NormalRange normal_range(Precision precision) {
  if (precision == Precision::f16) return {0x1p-14, 65504};
  if (precision == Precision::f32) return {FLT_MIN, FLT_MAX};
  return {DBL_MIN, DBL_MAX};
}

}  // namespace fleetfft::io
