#include "io/pieces.hpp"

#include <algorithm>

#include "kernels/base.cuh"
#include "transport/communicator.hpp"

namespace fleetfft::io {

std::size_t Pieces::usual_bytes() { return std::min(piece_limit(), std::size_t{8} << 20); }

Pieces::Pieces(const Box& box, std::size_t element_bytes, std::size_t most_bytes) : box_(box) {
  auto room = static_cast<Index>(most_bytes / element_bytes);
  for (int axis = kMaxAxes - 1; axis >= 0; --axis) {
    lengths_[axis] = std::max<Index>(1, std::min(room, box[axis].size()));
    room /= lengths_[axis];
    count_ *= kernels::divide_up(box[axis].size(), lengths_[axis]);
  }
}

Box Pieces::operator[](Index piece) const {
  Box box;
  for (int axis = kMaxAxes - 1; axis >= 0; --axis) {
    const Index steps = kernels::divide_up(box_[axis].size(), lengths_[axis]);
    const Index begin = box_[axis].begin + piece % steps * lengths_[axis];
    box[axis] = {begin, std::min(begin + lengths_[axis], box_[axis].end)};
    piece /= steps;
  }
  return box;
}

Box share_of(const Shape& shape, int rank, int ranks) {
  Box box;
  for (int axis = 0; axis < std::ssize(shape); ++axis) box[axis] = {0, shape[axis]};
  // The outermost axis that gives every rank some keeps the runs in the file longest.
  auto split = std::find_if(shape.begin(), shape.end(), [ranks](Index length) { return length >= ranks; });
  if (split == shape.end()) split = std::max_element(shape.begin(), shape.end());
  const auto start = [&](Index part) { return *split / ranks * part + std::min(part, *split % ranks); };
  box[static_cast<int>(split - shape.begin())] = {start(rank), start(rank + 1)};
  return box;
}

}  // namespace fleetfft::io
