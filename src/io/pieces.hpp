// Cutting arrays into the blocks that go to and from a file one at a time.
#pragma once

#include <cstddef>

#include "fleetfft/options.hpp"

namespace fleetfft::io {

// A box cut into pieces of bounded size. Each is one run of the box's points in C order, and they come in that order.
class Pieces {
 public:
  Pieces(const Box& box, std::size_t element_bytes, std::size_t most_bytes = usual_bytes());

  Index count() const { return count_; }
  Box operator[](Index piece) const;

  // Large enough to hide the cost of a call, small enough to be nothing beside a field, and within piece_limit().
  static std::size_t usual_bytes();

 private:
  Box box_;
  Index lengths_[kMaxAxes] = {};  // of a piece that is not cut short by the box's end
  Index count_ = 1;
};

// A rank's slab of an array, for work that needs no plan. It may be empty.
Box share_of(const Shape& shape, int rank, int ranks);

}  // namespace fleetfft::io
