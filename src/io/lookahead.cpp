#include "io/lookahead.hpp"

#include <algorithm>
#include <atomic>
#include <thread>

namespace fleetfft::io {
namespace {

constexpr Index kMostThreads = 16;
constexpr Index kMostAhead = 8;                                  // which is enough to keep one consumer busy
constexpr std::size_t kCachedPieceBytes = std::size_t{1} << 20;  // stays in a core's cache from one step to the next

// Two let a copy overlap a wait even on one core.
Index thread_count(Index pieces, Index most) {
  return std::min(pieces, std::clamp<Index>(std::thread::hardware_concurrency(), 2, most));
}

}  // namespace

Lookahead::Lookahead(const Pieces& pieces, std::size_t element_bytes, PieceSource source)
    : pieces_(pieces),
      bytes_(pieces.count() == 0 ? 0 : pieces[0].points() * element_bytes),
      source_(std::move(source)),
      slots_(thread_count(pieces.count(), kMostAhead)) {
  for (Index piece = 0; piece < std::ssize(slots_); ++piece) start(piece);
}

void Lookahead::start(Index piece) {
  if (piece >= pieces_.count()) return;
  Slot& slot = slots_[piece % slots_.size()];
  if (!slot.dense) slot.dense = std::make_unique_for_overwrite<std::byte[]>(bytes_);
  slot.filling = std::async(std::launch::async, std::cref(source_), pieces_[piece], slot.dense.get());
}

void* Lookahead::next() {
  if (taken_ > 0) start(taken_ - 1 + std::ssize(slots_));
  Slot& slot = slots_[taken_++ % slots_.size()];
  slot.filling.get();
  return slot.dense.get();
}

void for_each_piece(const Box& box, std::size_t element_bytes, const PieceSource& work) {
  const Pieces pieces(box, element_bytes, std::min(kCachedPieceBytes, Pieces::usual_bytes()));
  std::atomic<Index> next = 0;
  const auto take_pieces = [&] {
    const auto dense = std::make_unique_for_overwrite<std::byte[]>(pieces[0].points() * element_bytes);
    try {
      for (Index piece = next++; piece < pieces.count(); piece = next++) work(pieces[piece], dense.get());
    } catch (...) {
      next = pieces.count();
      throw;
    }
  };
  std::vector<std::future<void>> threads(thread_count(pieces.count(), kMostThreads));
  for (std::future<void>& thread : threads) thread = std::async(std::launch::async, take_pieces);
  for (std::future<void>& thread : threads) thread.get();
}

}  // namespace fleetfft::io
