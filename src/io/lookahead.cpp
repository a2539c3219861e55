#include "io/lookahead.hpp"

#include <algorithm>
#include <thread>

namespace fleetfft::io {
namespace {

// Two let a copy overlap a wait even on one core. More than eight only contend for the memory bus.
Index thread_count() { return std::clamp<Index>(std::thread::hardware_concurrency(), 2, 8); }

}  // namespace

Lookahead::Lookahead(const Pieces& pieces, std::size_t element_bytes, PieceSource source)
    : pieces_(pieces),
      bytes_(pieces.count() == 0 ? 0 : pieces[0].points() * element_bytes),
      source_(std::move(source)),
      slots_(std::min(pieces.count(), thread_count())) {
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
  const Pieces pieces(box, element_bytes);
  Lookahead lookahead(pieces, element_bytes, work);
  for (Index piece = 0; piece < pieces.count(); ++piece) lookahead.next();
}

}  // namespace fleetfft::io
