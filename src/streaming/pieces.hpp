// Divides a box into pieces that are small enough to move one at a time, and processes them on several threads.
#pragma once

#include <functional>
#include <future>
#include <memory>
#include <numeric>

#include "fleetfft/options.hpp"

namespace fleetfft {

inline constexpr Box kNoPoints{{{0, 0}, {}, {}, {}}};

// A box divided into pieces of bounded size. Each piece is a contiguous run of the box's points in C order, and the
// pieces are numbered in that order.
class Pieces {
 public:
  Pieces(const Box& box, std::size_t element_bytes, std::size_t most_bytes = usual_bytes());

  Index count() const { return count_; }
  Box operator[](Index piece) const;

  // The default size of a piece: large enough to hide the cost of a call, tiny next to a field, and within
  // piece_limit().
  static std::size_t usual_bytes();

 private:
  Box box_;
  Index lengths_[kMaxAxes] = {};  // the shape of a full piece; one at the box's end may be shorter
  Index count_ = 1;
};

// A rank's slab of an array, for work that needs no plan. It may be empty.
Box share_of(const Shape& shape, int rank, int ranks);

// The product of a list of lengths.
template <class Lengths>
Index points_of(const Lengths& lengths) {
  return std::reduce(lengths.begin(), lengths.end(), Index{1}, std::multiplies<Index>());
}

// The points that this rank holds, over all the layout's fields.
inline Index points_in(const Layout& layout) { return layout.box.points() * layout.fields; }

// Called with the number of points that were finished since the last call.
using ProgressReport = std::function<void(Index points)>;

// Fills dense host memory with one piece of a box. Several threads may call it at once.
using PieceSource = std::function<void(const Box& piece, void* dense)>;

// Hands out the pieces in order, while other threads fill those that come next.
class Lookahead {
 public:
  // Each piece gets `element_bytes` of memory per point.
  Lookahead(const Pieces& pieces, std::size_t element_bytes, PieceSource source);

  // Waits for the next piece, and throws what its source threw. The memory lasts until the next call.
  void* next();

 private:
  struct Slot {
    std::unique_ptr<std::byte[]> dense;
    std::future<void> filling;  // its destructor waits for the thread, so it must be destroyed before `dense`
  };

  void start(Index piece);

  Pieces pieces_;
  std::size_t bytes_;
  PieceSource source_;
  std::vector<Slot> slots_;
  Index taken_ = 0;
};

// Calls `work` on every piece, on several threads and in no particular order. The dense memory is scratch for `work` to
// use.
void for_each_piece(const Box& box, std::size_t element_bytes, const PieceSource& work);

}  // namespace fleetfft
