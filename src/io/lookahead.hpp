// Work on the pieces of a box, on several threads at once.
#pragma once

#include <cstddef>
#include <functional>
#include <future>
#include <memory>
#include <vector>

#include "io/pieces.hpp"

namespace fleetfft::io {

// Fills dense host memory with one of the Pieces of a box. Several threads may call it at once.
using PieceSource = std::function<void(const Box& piece, void* dense)>;

// Hands out the pieces in order, while other threads fill those that come next.
class Lookahead {
 public:
  // Each piece gets `element_bytes` of memory a point.
  Lookahead(const Pieces& pieces, std::size_t element_bytes, PieceSource source);

  // Waits for the next piece, and throws what its source threw. The memory lasts until the next call.
  void* next();

 private:
  struct Slot {
    std::unique_ptr<std::byte[]> dense;
    std::future<void> filling;  // whose destructor waits, and so comes before the memory's
  };

  void start(Index piece);

  Pieces pieces_;
  std::size_t bytes_;
  PieceSource source_;
  std::vector<Slot> slots_;
  Index taken_ = 0;
};

// For `work` that needs no order, and takes the dense memory as scratch.
void for_each_piece(const Box& box, std::size_t element_bytes, const PieceSource& work);

}  // namespace fleetfft::io
