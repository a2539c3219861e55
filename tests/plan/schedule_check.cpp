#include "tests/plan/schedule_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <tuple>

#include "kernels/ports.cuh"
#include "plan/layouts.hpp"
#include "plan/planner.hpp"
#include "plan/tile_layout.hpp"

namespace fleetfft::test {
namespace {

using kernels::kIn;
using kernels::kOut;

void require(bool holds, const char* fault) {
  if (!holds) throw std::logic_error(fault);
}

struct Interval {
  Space space;
  Index begin;
  Index end;

  auto operator<=>(const Interval&) const = default;
};
using Footprint = std::vector<Interval>;

// Sorted, with neighbours joined. No byte may be named twice.
Footprint tidy(Footprint parts) {
  std::sort(parts.begin(), parts.end());
  Footprint joined;
  for (const Interval& part : parts) {
    if (part.begin == part.end) continue;
    const bool same_space = !joined.empty() && joined.back().space == part.space;
    require(!same_space || joined.back().end <= part.begin, "two accesses overlap");
    if (same_space && joined.back().end == part.begin) {
      joined.back().end = part.end;
    } else {
      joined.push_back(part);
    }
  }
  return joined;
}

Footprint operator+(Footprint a, const Footprint& b) {
  a.insert(a.end(), b.begin(), b.end());
  return tidy(a);
}

// From the first to the last element that the kernel's own address arithmetic reaches, piece by piece.
Footprint footprint_of(const Pass& pass, int sweep, kernels::Side side) {
  const kernels::SweepRecipe& recipe = pass.recipe.sweeps[sweep];
  const kernels::SweepArguments& arguments = pass.arguments.sweeps[sweep];
  const kernels::PortRecipe& port = recipe.ports[side];
  const PortMemory& memory = pass.memory[sweep][side];
  Index lines = arguments.lines;
  if (pass.recipe.ring != 0 && sweep != side)
    lines = std::min<Index>(lines, Index{pass.arguments.order.slots.value} * pass.arguments.order.group_lines[sweep]);
  const kernels::Line last = kernels::find_line(recipe, arguments, side, lines - 1);
  const Index bytes = access_bytes(port, pass.recipe.real_bytes);
  const Index stride = arguments.ports[side].point_stride / port.point_step;
  // The last line's offset includes its place along the axis, where that takes several sweeps.
  const Index digits = recipe.operation == kernels::Operation::pointwise || recipe.points == recipe.dft_length
                           ? 0
                           : (port.length - 1 - Index{recipe.points - 1} * port.point_step) * stride;

  Footprint footprint;
  for (int part = 0; part < std::max(1, port.pieces); ++part) {
    const kernels::Piece piece = port.pieces == 0 ? kernels::Piece{} : memory.pieces.at(part);
    const Range points = split(port.length, std::max(1, port.pieces), part);
    if (points.size() == 0) continue;
    const Location base = piece.is_own != 0 ? memory.own : memory.base;
    const Index end = piece.origin + piece.points * last.outer + last.offset - digits + (points.end - 1) * stride + 1;
    footprint.push_back(
        {base.space, base.offset + (piece.origin + points.begin * stride) * bytes, base.offset + end * bytes});
  }
  return tidy(footprint);
}

Footprint footprint_of(const std::vector<Message>& messages) {
  Footprint footprint;
  for (const Message& message : messages)
    footprint.push_back({message.location.space, message.location.offset, message.location.offset + message.bytes});
  return tidy(footprint);
}

Footprint without(const Footprint& whole, const Footprint& parts) {
  Footprint rest;
  auto part = parts.begin();
  for (Interval interval : whole) {
    for (; part != parts.end() && part->space == interval.space && part->begin < interval.end; ++part) {
      require(part->begin >= interval.begin && part->end <= interval.end, "a send holds bytes that nothing wrote");
      rest.push_back({interval.space, interval.begin, part->begin});
      interval.begin = part->end;
    }
    rest.push_back(interval);
  }
  require(part == parts.end(), "a send holds bytes that nothing wrote");
  return tidy(rest);
}

std::uint64_t fingerprint(int exchange, int from, int to, const Message& message) {
  std::uint64_t hash = 0;
  const auto mix = [&](Index value) {
    hash = (hash ^ static_cast<std::uint64_t>(value)) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 29;
  };
  for (const Index value : {Index{exchange} + 1, Index{from}, Index{to}, message.bytes}) mix(value);
  for (const Range& range : message.box.ranges) mix(range.begin << 31 | range.end);
  return hash;
}

class RankCheck {
 public:
  RankCheck(const Problem& problem, const LocalArray& input, const LocalArray& output, const Schedule& schedule)
      : problem_(problem),
        sizes_{input.bytes, output.bytes, schedule.workspace_bytes},
        live_(of(Space::input, input)) {}

  void check(const Pass& pass) {
    const int last = pass.recipe.sweep_count - 1;
    const Footprint read = footprint_of(pass, 0, kIn);
    const Footprint written = writable(footprint_of(pass, last, kOut));
    require(read == live_, "a pass does not read exactly what the step before left");
    apart_or_in_place(read, written);
    if (last == 1) {
      const Footprint between = writable(footprint_of(pass, 0, kOut));
      require(between == footprint_of(pass, 1, kIn), "the sweeps of a pass do not meet");
      apart_or_in_place(read, between);
      apart_or_in_place(between, written);
    }
    live_ = written;
  }

  void check(const Exchange& exchange) {
    const Footprint received = writable(footprint_of(exchange.receives));
    std::ignore = aliased(live_) + aliased(received);
    live_ = without(live_, footprint_of(exchange.sends)) + received;
  }

  void finish(const LocalArray& output) const {
    require(live_ == of(Space::output, output), "the result does not fill the output");
  }

 private:
  static Footprint of(Space space, const LocalArray& array) {
    return tidy({{space, 0, span_of(extents_of(array.box), array.strides) * array.element_bytes()}});
  }

  Footprint writable(const Footprint& footprint) const {
    for (const Interval& interval : footprint) {
      require(interval.begin >= 0 && interval.end <= sizes_[static_cast<int>(interval.space)],
              "a write is out of bounds");
      require(interval.space != Space::input || problem_.overwrite_input, "the input is overwritten");
    }
    return footprint;
  }

  Footprint aliased(Footprint footprint) const {
    for (Interval& interval : footprint)
      if (problem_.in_place && interval.space == Space::input) interval.space = Space::output;
    return footprint;
  }

  // A sweep may replace an array where it lies. A padded real array ends up to one complex number before its spectrum.
  void apart_or_in_place(const Footprint& read, const Footprint& written) const {
    const Footprint from = aliased(read);
    const Footprint to = aliased(written);
    if (from.size() == 1 && to.size() == 1 && from[0].space == to[0].space && from[0].begin == to[0].begin &&
        std::abs(from[0].end - to[0].end) <=
            (problem_.in_place && problem_.real ? 2 * scalar_bytes(problem_.precision) : 0))
      return;
    std::ignore = from + to;
  }

  const Problem& problem_;
  std::array<Index, 3> sizes_;
  Footprint live_;
};

void check_cover(const std::vector<Box>& boxes, const Box& whole) {
  Index points = 0;
  for (auto box = boxes.begin(); box != boxes.end(); ++box) {
    require(intersect(*box, whole).points() == box->points(), "a box leaves the array");
    require(std::none_of(boxes.begin(), box, [&](const Box& other) { return intersect(*box, other).points() > 0; }),
            "two ranks own one point");
    points += box->points();
  }
  require(points == whole.points(), "no rank owns some point");
}

}  // namespace

std::string find_fault(const Job& job, Direction direction, const std::function<void(int, Schedule&)>& tamper) try {
  const Problem problem = make_problem(job.shape, job.domain, job.precision, job.options, job.ranks);
  const Strategy strategy{choose_grid(problem, job.ranks, job.options.decomposition, job.options.grid), job.limits};
  const bool forward = direction == Direction::forward;
  std::vector<Box> field_boxes;
  std::vector<Box> spectrum_boxes;
  std::uint64_t unmatched = 0;  // sums stand in for the lists, which hold 16 million messages at 4,096 ranks
  for (int rank = 0; rank < job.ranks; ++rank) {
    const CallerArrays arrays = caller_arrays(problem, strategy.grid, rank);
    field_boxes.push_back(arrays.field.box);
    spectrum_boxes.push_back(arrays.spectrum.box);
    Schedule schedule = make_schedule(problem, strategy, direction, rank);
    if (tamper) tamper(rank, schedule);

    const LocalArray& output = forward ? arrays.spectrum : arrays.field;
    RankCheck check(problem, forward ? arrays.field : arrays.spectrum, output, schedule);
    int exchanges = 0;
    for (const Step& step : schedule.steps) {
      std::visit([&](const auto& work) { check.check(work); }, step);
      if (const auto* exchange = std::get_if<Exchange>(&step)) {
        for (const Message& sent : exchange->sends) unmatched += fingerprint(exchanges, rank, sent.peer, sent);
        for (const Message& got : exchange->receives) unmatched -= fingerprint(exchanges, got.peer, rank, got);
        ++exchanges;
      }
    }
    check.finish(output);
  }
  require(unmatched == 0, "sends and receives do not match");

  check_cover(field_boxes, whole_box(problem.shape));
  check_cover(spectrum_boxes, whole_box(problem.spectrum_shape));
  return "";
} catch (const std::logic_error& fault) {
  return fmt::format("{}: {}", job.name(), fault.what());
}

}  // namespace fleetfft::test
