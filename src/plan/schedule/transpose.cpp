#include "plan/schedule/transpose.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace fleetfft {
namespace {

using kernels::kIn;
using kernels::kOut;
using kernels::Side;

bool is_slowest(const Box& box, int axis) {
  return axis != kByBoxes && std::all_of(box.ranges, box.ranges + axis, [](Range range) { return range.size() <= 1; });
}

Chunk unit_of(Chunk chunk) {
  std::erase_if(chunk, [](const Slice& slice) { return !slice.lies_apart; });
  return chunk;
}

// Kernels compute which piece a position lies in if the pieces are even. Otherwise they look it up in this list.
std::vector<int> list_owners(const std::vector<Message*>& messages, int axis, Index length) {
  const auto count = static_cast<int>(messages.size());
  bool even = true;
  for (int part = 0; part < count; ++part)
    even &= messages[part]->box[axis].size() == split(length, count, part).size();
  std::vector<int> owners;
  for (int part = 0; part < count && !even; ++part) owners.insert(owners.end(), messages[part]->box[axis].size(), part);
  return owners;
}

template <class Item>
void start_from(int turn, std::vector<Item>& items) {
  if (!items.empty()) std::rotate(items.begin(), items.begin() + turn % std::ssize(items), items.end());
}

}  // namespace

Transpose::Transpose(const Dataflow& flow, const Strategy& strategy, const Sweep& from, const Sweep& to, int rank,
                     std::vector<Chunk> chunks)
    : from_(from),
      to_(to),
      rank_(rank),
      link_(link_between(from, to, strategy)),
      name_(fmt::format("exchange {}-{}", flow.axis_name(link_.cut_axis), flow.axis_name(link_.gathered_axis))),
      cut_(dense_array(from.after, rank)),
      gathered_(dense_array(to.before, rank)),
      mapped_(flow, from, to, link_),
      chunks_(std::move(chunks)),
      moves_own_(from.kind == PassKind::cufft) {
  for (const Chunk& chunk : chunks_)
    if (units_.empty() || units_.back() != unit_of(chunk)) units_.push_back(unit_of(chunk));
}

Index Transpose::send_bytes() const {
  if (stores_directly()) return 0;
  return cut_.bytes - (moves_own_ ? 0 : intersect(cut_.box, gathered_.box).points() * cut_.element_bytes());
}

bool Transpose::leaves_whole() const { return !stores_directly() && is_slowest(cut_.box, link_.cut_axis); }

bool Transpose::arrives_whole() const {
  if (!stores_directly()) return units_.size() == 1 && is_slowest(gathered_.box, link_.gathered_axis);
  return mapped_.is_one_array() ||
         (is_slowest(gathered_.box, link_.gathered_axis) && mapped_.array(rank_).bytes == gathered_.bytes);
}

std::vector<Box> Transpose::chunk_boxes(Side side) const {
  std::vector<Box> boxes;
  boxes.reserve(chunks_.size());
  for (const Chunk& chunk : chunks_)
    boxes.push_back(side == kOut ? sliced(cut_.box, chunk, link_.cut_axis)
                                 : sliced(gathered_.box, chunk, link_.gathered_axis));
  return boxes;
}

// The parts of `mine` that each peer holds in `theirs`, in their order along the axis. On a grid there is one for each
// rank of the row or column. Between given boxes, the empty ones are left out.
std::vector<Transpose::Part> Transpose::parts(const LocalArray& mine, const Distribution& theirs, int axis) const {
  const int dimension = link_.dimension;
  std::vector<Part> found;
  for (int part = 0; part < (theirs.given ? theirs.ranks() : theirs.parts(dimension)); ++part) {
    const int peer = theirs.given ? part : theirs.neighbour(rank_, dimension, part);
    const Box box = intersect(mine.box, theirs.box_of(peer));
    if (!theirs.given || box.points() > 0) found.push_back({peer, box});
  }
  if (theirs.given && axis != kByBoxes)
    std::sort(found.begin(), found.end(), [&](auto& a, auto& b) { return a.box[axis].begin < b.box[axis].begin; });
  return found;
}

// Ranks that send to the same peers each start with a different one, or they would all queue for one peer's link.
int Transpose::turn_among_senders(int receiver) const {
  const Distribution& senders = from_.after.distribution;
  if (!senders.given) return senders.part_of(rank_, link_.dimension);
  const Box wanted = to_.before.distribution.box_of(receiver);
  int earlier = 0;
  for (int other = 0; other < rank_; ++other) earlier += intersect(senders.box_of(other), wanted).points() > 0;
  return earlier;
}

// Groups the messages that a sweep along `axis` must take in one launch, in their order along that axis.
std::vector<std::vector<Message*>> Transpose::by_view(Messages& messages, int axis) const {
  const auto across = [&](std::size_t unit) {
    Chunk slices = units_[unit];
    std::erase_if(slices, [&](const Slice& slice) { return slice.axis == axis; });
    return slices;
  };
  std::vector<std::vector<Message*>> views;
  for (std::size_t first = 0, end = 0; first < units_.size(); first = end) {
    while (end < units_.size() && across(end) == across(first)) ++end;
    views.emplace_back();
    for (std::size_t part = 0; part < messages[first].size(); ++part)
      for (std::size_t unit = first; unit < end; ++unit) views.back().push_back(&messages[unit][part]);
  }
  return views;
}

// The messages that the sweep before stores (kOut), or that the sweep after loads (kIn), one after another from
// `buffer` on. What stays on this rank gets no place among those that are sent.
Transpose::Messages Transpose::lay_out(const std::vector<Part>& parts, Side side, Location buffer) const {
  Messages messages(units_.size());
  for (std::size_t unit = 0; unit < units_.size(); ++unit) {
    for (const Part& part : parts) {
      const Box box = sliced(part.box, units_[unit]);
      Message& message = messages[unit].emplace_back(
          stores_directly()
              ? mapped_.message(box, side == kOut ? rank_ : part.peer, side == kOut ? part.peer : rank_, buffer)
              : Message{0, box, {}, box.points() * cut_.element_bytes(), dense_strides(extents_of(box))});
      message.peer = part.peer;
    }
  }
  if (stores_directly()) return messages;
  for (const std::vector<Message*>& view : by_view(messages, side == kOut ? link_.cut_axis : link_.gathered_axis)) {
    for (Message* message : view) {
      message->location = buffer;
      if (side == kIn || message->peer != rank_ || moves_own_) buffer = buffer + message->bytes;
    }
  }
  return messages;
}

void Transpose::add_views(std::vector<ArrayView>& views, const std::vector<Message*>& messages, Side side) const {
  const int axis = side == kOut ? link_.cut_axis : link_.gathered_axis;
  const bool is_remote = side == kOut && stores_directly();
  const auto view_of = [&](const Message& message) {
    ArrayView view{side == kOut ? cut_ : gathered_, {message.location}};
    view.array.box = message.box;
    view.array.strides = message.strides;
    view.array.origin = message.location.offset / cut_.element_bytes();  // reals pair up only from an even one
    return view;
  };
  if (axis == kByBoxes) {
    for (const Message* message : messages) {
      views.push_back(view_of(*message));
      if (is_remote) views.back().memory.peers = {message->peer};
    }
    return;
  }
  const auto filled = std::ranges::find_if(messages, [](const Message* message) { return message->bytes > 0; });
  if (filled == messages.end()) return;
  ArrayView& view = views.emplace_back(view_of(**filled));
  const Range line = view.array.box[axis] = (side == kOut ? cut_ : gathered_).box[axis];
  const Strides& strides = (*filled)->strides;
  // How far a message's slower axes step, in points of the line. It is more than its own points where rows are padded.
  const auto pitch_of = [&](const Message& message) {
    return axis == 0 ? message.box[axis].size() : message.strides[axis - 1] / strides[axis];
  };
  for (int slower = 0; slower < axis; ++slower)
    view.array.strides[slower] = strides[slower] / pitch_of(**filled) * line.size();
  if (side == kIn && !stores_directly() && is_slowest(view.array.box, axis)) return;

  const int last = mapped_.last_axis();
  const Index row = view.array.box[last].size();
  if (is_remote && axis < last && row > 1)
    if (const Index pitch = std::min(strides[axis], strides[last - 1]); pitch != row) view.array.padded_row = pitch;
  // Receivers place their parts of a row for tiles that count from its start.
  if (is_remote && axis == last && from_.axis != last && mapped_.pitch_of(row) != row)
    view.array.padded_row = mapped_.pitch_of(row);
  view.cut_axis = axis;
  MapMemory& memory = view.memory;
  const auto is_own = [&](const Message* message) { return side == kOut && !is_remote && message->peer == rank_; };
  if (const auto sent = std::ranges::find_if_not(messages, is_own); sent != messages.end())
    memory.base = (*sent)->location;
  if (const auto own = std::ranges::find_if(messages, is_own); own != messages.end()) memory.own = (*own)->location;
  for (const Message* message : messages) {
    const Location base = is_own(message) ? memory.own : memory.base;
    const Index start = (message->location.offset - base.offset) / cut_.element_bytes();
    memory.pieces.push_back(
        {start - message->box[axis].begin * strides[axis], static_cast<int>(pitch_of(*message)), is_own(message)});
    if (is_remote) memory.peers.push_back(message->peer);
    if (!is_remote && !is_own(message) && message->bytes > 0)
      view.span_bytes = (start + span_of(extents_of(message->box), message->strides)) * cut_.element_bytes();
  }
  memory.owners = list_owners(messages, axis, line.size());
}

Transpose::Placed Transpose::place(Location send, const ArrayView& gathered) const {
  const Location receive =
      gathered.memory.base + (stores_directly() ? -gathered.array.origin * cut_.element_bytes() : 0);
  const std::vector<Part> outgoing = parts(cut_, to_.before.distribution, link_.cut_axis);
  Messages sent = lay_out(outgoing, kOut, stores_directly() ? receive : send);
  Messages received = lay_out(parts(gathered_, from_.after.distribution, link_.gathered_axis), kIn, receive);
  for (std::size_t unit = 0; unit < units_.size() && !moves_own_; ++unit)
    if (const auto own = std::ranges::find(sent[unit], rank_, &Message::peer); own != sent[unit].end())
      own->location = std::ranges::find(received[unit], rank_, &Message::peer)->location;

  Placed placed;
  if (moves_own_) placed.stored = {{cut_, {send}}};
  if (arrives_whole()) placed.loaded = {gathered};
  for (const std::vector<Message*>& view : by_view(sent, link_.cut_axis))
    if (!moves_own_) add_views(placed.stored, view, kOut);
  for (const std::vector<Message*>& view : by_view(received, link_.gathered_axis))
    if (!arrives_whole()) add_views(placed.loaded, view, kIn);
  const int turn = outgoing.empty() ? 0 : turn_among_senders(outgoing.front().peer);
  if (link_.cut_axis == kByBoxes) start_from(turn, placed.stored);

  const auto exchange_of = [&](const Chunk& chunk) {
    const std::size_t unit = std::ranges::find(units_, unit_of(chunk)) - units_.begin();
    Chunk within = chunk;
    std::erase_if(within, [](const Slice& slice) { return slice.lies_apart; });
    Exchange exchange{name_, sent[unit], received[unit], link_.transport};
    for (std::vector<Message>* messages : {&exchange.sends, &exchange.receives}) {
      for (Message& message : *messages) {
        const Box box = sliced(message.box, within);
        message.location = message.location + offset_in(message.box, message.strides, box) * cut_.element_bytes();
        message.box = box;
        message.bytes = box.points() * cut_.element_bytes();
      }
      std::erase_if(*messages,
                    [&](const Message& one) { return one.bytes == 0 || (one.peer == rank_ && !moves_own_); });
    }
    start_from(turn, exchange.sends);
    return exchange;
  };
  for (const Chunk& chunk : chunks_) placed.chunks.push_back(exchange_of(chunk));
  if (stores_directly()) placed.claim = exchange_of({});
  return placed;
}

}  // namespace fleetfft
