// Runs a sweep in the CPU's own tiles: loads a tile into bundles (see simd.hpp), transforms each bundle, and stores the
// tile.
#pragma once

#include <array>
#include <vector>

#include "host/lane_maps.hpp"
#include "plan/schedule/schedule.hpp"

namespace fleetfft {

template <class T>
class LaneTiles {
 public:
  // The tile for one call of run(). A map that is on chip on the GPU finds line l at op_values + l * chunk_points().
  struct Work {
    unsigned first_line;
    int lines;
    int first_point;                 // where the chunk starts, if lines are copied in chunks
    std::array<unsigned, 2> shifts;  // by Side: added to the line number
    kernels::Complex<T>* op_values;
  };

  LaneTiles(const Pass& pass, int index);

  int most_lines() const { return static_cast<int>(lines_[0].size()); }
  void run(const kernels::PassArguments& arguments, const Work& work);

 private:
  struct alignas(2 * kWidestSimdBytes) Aligned {
    T reals[2 * kWidestSimdBytes / sizeof(T)];
  };

  template <kernels::Side Which>
  void move(LaneMap<T, Which>& map, const ScalarMaps<T>& maps, const Work& work);
  void find_lines(const kernels::SweepArguments& arguments, kernels::Side side, const Work& work);
  void transform(const ScalarMaps<T>& maps, const Work& work);

  int index_;
  LaneRecipe recipe_;
  kernels::OpRecipe op_recipe_;
  HostOp op_;
  Simd<T> simd_;
  std::array<bool, 2> is_on_chip_{};  // indexed by Side, as are the next two
  std::array<int, 2> point_counts_{};
  std::array<std::vector<kernels::Line>, 2> lines_;
  int chunk_points_;
  kernels::Offset bundle_stride_ = 0;
  std::vector<kernels::Complex<T>> twiddles_;
  std::vector<Aligned> bundles_;
  std::vector<Aligned> spare_;
  std::vector<kernels::OpLine<T>> op_lines_;  // one for each lane of the current bundle
  LaneMap<T, kernels::kIn> source_;
  LaneMap<T, kernels::kOut> destination_;
};

// The points per line that a pass copies or applies a pointwise op to. It is 1 for a pass that only transforms.
int points_per_line(const kernels::PassRecipe& recipe);
// How many of those points one tile takes: all of them, unless the pass transforms nothing. A solve takes one part.
int chunk_points(const kernels::PassRecipe& recipe);

}  // namespace fleetfft
