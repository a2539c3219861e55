#pragma once

#include <array>

#include "fleetfft/options.hpp"
#include "geometry/box.hpp"

namespace fleetfft {

// How a global array is spread over a process grid. A slab is a grid with one column.
struct Distribution {
  static constexpr int kWhole = -1;

  Extents shape{1, 1, 1, 1};
  Grid grid{1, 1};
  std::array<int, 2> split_axes{kWhole, kWhole};  // the axis that the grid's rows cut, and its columns

  int parts(int dimension) const { return dimension == 0 ? grid.rows : grid.columns; }
  int part_of(int rank, int dimension) const { return dimension == 0 ? rank / grid.columns : rank % grid.columns; }

  // The rank that differs from `rank` only in holding `part` along a dimension of the grid.
  int neighbour(int rank, int dimension, int part) const {
    return rank + (part - part_of(rank, dimension)) * (dimension == 0 ? grid.columns : 1);
  }

  // The dimension of the grid that cuts an axis, or kWhole.
  int dimension_of(int axis) const { return split_axes[0] == axis ? 0 : split_axes[1] == axis ? 1 : kWhole; }

  bool operator==(const Distribution&) const = default;

  Box box_of(int rank) const {
    Box box = whole_box(shape);
    for (int dimension : {0, 1})
      if (const int axis = split_axes[dimension]; axis != kWhole)
        box[axis] = split(shape[axis], parts(dimension), part_of(rank, dimension));
    return box;
  }
};

}  // namespace fleetfft
