// Where the direct stores of an exchange land in each receiver's mapped space.
//
// A link carries short or misaligned runs slowly. So rows are padded, and placed so that the runs of a sender's tiles
// start on their boundaries.
#pragma once

#include "plan/cost/link_use.hpp"
#include "plan/schedule/dataflow.hpp"

namespace fleetfft {

// The elements to a multiple of which rows of that length are padded, in a schedule that stores to peers.
Index remote_row_grain(Index length, int element_bytes);

class MappedLayout {
 public:
  MappedLayout(const Dataflow& flow, const Sweep& from, const Sweep& to, const LinkUse& link);

  // Whether the receiver's array lies as one, with a stride for each axis. If not, its messages follow each other.
  bool is_one_array() const { return is_one_array_; }
  int last_axis() const { return last_axis_; }
  LocalArray array(int receiver) const;  // its strides and origin are for is_one_array()
  Index largest_bytes() const;
  // `box` is all that the sender has for the receiver, and `base` is the same on every rank.
  Message message(const Box& box, int sender, int receiver, Location base) const;
  Index pitch_of(Index length) const { return kernels::round_up(length, grain_); }

 private:
  bool has_cut_axis_inside() const;  // whether it lies between the gathered axis and the last, against C order

  const Sweep& from_;
  const Sweep& to_;
  int cut_axis_;
  int gathered_axis_;
  int last_axis_;
  Index grain_ = 1;
  bool is_one_array_ = false;
  Index senders_pitch_ = 0;  // of each message's rows, where the senders cut the rows and those are padded
};

}  // namespace fleetfft
