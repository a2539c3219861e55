#include "plan/transpose.hpp"

#include <fmt/core.h>

namespace fleetfft {

Transpose::Transpose(const Problem& problem, const Sweep& from, const Sweep& to, int rank)
    : from_(from),
      to_(to),
      rank_(rank),
      dimension_(from.after.distribution.dimension_of(to.axis)),
      element_bytes_(from.after.element_bytes()),
      name_(fmt::format("exchange {}-{}", problem.callers_axis(from.axis), problem.callers_axis(to.axis))),
      cut_(dense_array(from.after, rank)),
      gathered_(dense_array(to.before, rank)) {}

Index Transpose::send_bytes() const {
  return cut_.bytes - intersect(cut_.box, gathered_.box).points() * element_bytes_;
}

bool Transpose::arrives_whole() const {
  for (int axis = 0; axis < to_.axis; ++axis)
    if (gathered_.box[axis].size() > 1) return false;
  return true;
}

Transpose::Placed Transpose::place(Location send, Location receive) const {
  const Distribution& before = from_.after.distribution;
  const Distribution& after = to_.before.distribution;
  Placed placed{{cut_, {send}}, {name_, {}, {}}, {gathered_, {receive}}};

  const auto piece = [](const LocalArray& array, int axis, const Box& box, Index start, bool is_own) {
    return kernels::Piece{start - box[axis].begin * array.strides[axis], static_cast<int>(box[axis].size()), is_own};
  };
  Index sent = 0;
  Index received = 0;
  for (int part = 0; part < before.parts(dimension_); ++part) {
    const int peer = before.neighbour(rank_, dimension_, part);
    const bool is_own = peer == rank_;
    const Box leaving = intersect(cut_.box, after.box_of(peer));
    const Box arriving = intersect(gathered_.box, before.box_of(peer));
    const Location arrival = receive + received * element_bytes_;
    placed.stored.memory.pieces.push_back(piece(cut_, from_.axis, leaving, is_own ? 0 : sent, is_own));
    if (!arrives_whole()) placed.loaded.memory.pieces.push_back(piece(gathered_, to_.axis, arriving, received, false));
    received += arriving.points();
    if (is_own) {
      placed.stored.memory.own = arrival;
      continue;
    }
    if (leaving.points() > 0)
      placed.exchange.sends.push_back({peer, leaving, send + sent * element_bytes_, leaving.points() * element_bytes_});
    if (arriving.points() > 0)
      placed.exchange.receives.push_back({peer, arriving, arrival, arriving.points() * element_bytes_});
    sent += leaving.points();
  }
  return placed;
}

}  // namespace fleetfft
