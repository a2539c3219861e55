// Per-point arithmetic that the host and the GPU share.
#pragma once

#include <cstdint>

#include "fleetfft/layout.hpp"

namespace fleetfft::bench {

struct Point {
  Index indices[kMaxAxes];  // in the whole array
  Index field;
  Index offset;  // in this rank's buffer
  Index global;  // in all fields of the whole array, stored densely in C order
};

FLEETFFT_HOST_DEVICE inline Index local_points(const Layout& layout) { return layout.fields * layout.box.points(); }

// The nth of a rank's points, in C order.
FLEETFFT_HOST_DEVICE inline Point locate(const Layout& layout, Index nth) {
  Point point{};
  Index global_stride = 1;
  for (int axis = kMaxAxes - 1; axis >= 0; --axis) {
    if (axis >= layout.axes) continue;
    const Index size = layout.box[axis].size();
    const Index local = nth % size;
    nth /= size;
    point.indices[axis] = layout.box[axis].begin + local;
    point.offset += local * layout.strides[axis];
    point.global += point.indices[axis] * global_stride;
    global_stride *= layout.shape[axis];
  }
  point.field = nth;
  point.offset += nth * layout.field_stride;
  point.global += nth * global_stride;
  return point;
}

// Uniform in [-1, 1), by SplitMix64's hash.
FLEETFFT_HOST_DEVICE inline double random_value(std::uint64_t counter) {
  std::uint64_t bits = (counter + 1) * 0x9e3779b97f4a7c15ULL;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9ULL;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebULL;
  return static_cast<double>(static_cast<std::int64_t>(bits ^ (bits >> 31))) * 0x1p-63;
}

// The value depends on the global position alone, so every decomposition holds the same field.
template <class Real>
FLEETFFT_HOST_DEVICE void fill_point(Real* field, const Layout& layout, int scalars_per_point, Index nth) {
  const Point point = locate(layout, nth);
  for (int part = 0; part < scalars_per_point; ++part) {
    field[point.offset * scalars_per_point + part] =
        static_cast<Real>(random_value(point.global * scalars_per_point + part));
  }
}

// The squared L2 norms, over one rank's modes, of the error and of the expected spectrum.
struct ErrorSums {
  double error = 0;
  double expected = 0;
};

}  // namespace fleetfft::bench
