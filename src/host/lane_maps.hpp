// Applies the load or store map of a sweep on the CPU, between memory and a tile of bundles (see simd.hpp). The points
// of a line are divided into runs, so that most of them can move as vectors.
#pragma once

#include <span>
#include <vector>

#include "host/machine.hpp"
#include "host/simd.hpp"

namespace fleetfft {

template <class T>
using ScalarMaps = kernels::Maps<ScalarMachine<T>>;

// Consecutive bundles, each of which holds the points [first_point, end_point) of its lines.
template <class T>
struct LaneTile {
  T* points;
  kernels::Offset bundle_stride;
  int width;
  int first_point;
  int end_point;

  // The address of a point's real part. Its imaginary part lies `width` reals further on.
  T* at(int line, int point) const {
    return points + line / width * bundle_stride + kernels::Offset{point - first_point} * 2 * width + line % width;
  }
};

template <class T, kernels::Side Which>
class LaneMap {
 public:
  void move(const ScalarMaps<T>& maps, const Simd<T>& simd, std::span<const kernels::Line> lines,
            const LaneTile<T>& tile);

 private:
  enum class Treatment {
    absent,   // the points read as zero, and are not written
    plain,    // the points are evenly spaced in memory and need no conversion, so they can move as vectors
    by_maps,  // the kernels' own map moves the points, one value at a time
  };

  // Consecutive points that the map treats alike.
  struct Run {
    int begin;
    int end;
    Treatment treatment;
  };

  class Mover;

  void find_runs(const ScalarMaps<T>& maps, std::span<const kernels::Line> lines, int begin, int end);

  std::vector<Run> runs_;
  std::vector<T*> starts_;  // where the current run starts in memory, for each line
};

}  // namespace fleetfft
