#include "plan/schedule/mapped_layout.hpp"

#include <algorithm>

#include "plan/cost/tuning.hpp"
#include "plan/lowering/tile_layout.hpp"

namespace fleetfft {

Index remote_row_grain(Index length, int element_bytes) {
  const auto grows_by_at_most = [&](Index grain, Index fraction) {
    return (kernels::round_up(length, grain) - length) * fraction <= length;
  };
  const Index line = kLineBytes / element_bytes;
  const Index run = tuning::kShortestRemoteRun / element_bytes;
  return grows_by_at_most(line, 24) ? line : grows_by_at_most(run, 4) ? run : 1;
}

MappedLayout::MappedLayout(const Dataflow& flow, const Sweep& from, const Sweep& to, const LinkUse& link)
    : from_(from), to_(to), cut_axis_(link.cut_axis), gathered_axis_(link.gathered_axis), last_axis_(flow.axes - 1) {
  // cuFFT and the copies by boxes take dense arrays.
  if (flow.has_plain_exchanges || cut_axis_ == kByBoxes || gathered_axis_ == kByBoxes) return;
  is_one_array_ = gathered_axis_ != last_axis_;
  if (!link.aligns_runs || (from.after.distribution.given && !is_one_array_)) return;
  const Index length = (is_one_array_ ? to.before : from.after).distribution.box_of(0)[last_axis_].size();
  grain_ = remote_row_grain(length, from.after.element_bytes());
  if (!is_one_array_ && grain_ > 1) senders_pitch_ = pitch_of(length);
}

// A tile stores a run for each point of its lines. If those lie a whole plane apart, each is on a page of its own, and
// a link carries them at less than half its rate.
bool MappedLayout::has_cut_axis_inside() const {
  return is_one_array_ && cut_axis_ + 1 == gathered_axis_ && gathered_axis_ + 1 == last_axis_ &&
         !to_.before.distribution.given && !from_.after.distribution.given;
}

LocalArray MappedLayout::array(int receiver) const {
  LocalArray array = dense_array(to_.before, receiver);
  Extents padded = extents_of(array.box);
  const Distribution& senders = from_.after.distribution;
  if (senders_pitch_ != 0) padded[last_axis_] = senders_pitch_ * senders.parts(senders.dimension_of(last_axis_));
  if (is_one_array_ && array.bytes > 0) {
    // A sender's rows are aligned from their start, which may be another rank's point. Rows need no room for
    // that shift, as each may end in the padding before the next.
    if (cut_axis_ == last_axis_) array.origin = array.box[last_axis_].begin % grain_;
    padded[last_axis_] = pitch_of(padded[last_axis_]);
    const Index row = array.box[last_axis_].size();
    if (array.origin == 0 && padded[last_axis_] != row && row > 1) array.padded_row = padded[last_axis_];
    array.strides = dense_strides(padded);
    if (has_cut_axis_inside()) {
      padded[cut_axis_] = to_.before.distribution.box_of(0)[cut_axis_].size();  // so that all receivers' strides agree
      std::swap(padded[cut_axis_], padded[gathered_axis_]);
      array.strides = dense_strides(padded);
      std::swap(array.strides[cut_axis_], array.strides[gathered_axis_]);
    }
  }
  array.bytes = (array.origin + whole_box(padded).points()) * array.element_bytes();
  return array;
}

// On a grid, rank 0's box is the largest along every axis, but another rank's rows may have more padding.
Index MappedLayout::largest_bytes() const {
  const Distribution& receivers = to_.before.distribution;
  const int dimension = receivers.given ? Distribution::kWhole : receivers.dimension_of(last_axis_);
  Index most = array(0).bytes;
  for (int rank = 1; receivers.given && rank < receivers.ranks(); ++rank) most = std::max(most, array(rank).bytes);
  for (int part = 1; dimension != Distribution::kWhole && part < receivers.parts(dimension); ++part)
    most = std::max(most, array(receivers.neighbour(0, dimension, part)).bytes);
  return most;
}

Message MappedLayout::message(const Box& box, int sender, int receiver, Location base) const {
  const int element_bytes = to_.before.element_bytes();
  const Distribution& senders = from_.after.distribution;
  Extents extents = extents_of(box);
  Strides strides = dense_strides(extents);
  Index offset = 0;
  if (is_one_array_) {
    const LocalArray whole = array(receiver);
    strides = whole.strides;
    offset = whole.origin + offset_in(whole.box, strides, box);
  } else if (senders_pitch_ != 0) {
    extents[last_axis_] = senders_pitch_;
    strides = dense_strides(extents);
    offset = senders.part_of(sender, senders.dimension_of(last_axis_)) * whole_box(extents).points();
  } else if (gathered_axis_ != kByBoxes) {
    extents[gathered_axis_] = box[gathered_axis_].begin;
    offset = whole_box(extents).points();
  } else {
    for (int other = 0; other < sender; ++other)
      offset += intersect(senders.box_of(other), to_.before.distribution.box_of(receiver)).points();
  }
  return {0, box, base + offset * element_bytes, box.points() * element_bytes, strides};
}

}  // namespace fleetfft
