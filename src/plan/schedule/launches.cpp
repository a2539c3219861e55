#include "plan/schedule/launches.hpp"

#include <algorithm>
#include <bitset>
#include <numeric>

#include "plan/cost/tuning.hpp"
#include "plan/lowering/tile_layout.hpp"

namespace fleetfft {
namespace {

using kernels::kIn;
using kernels::kOut;
using kernels::Side;

using AxisSet = std::bitset<kMaxAxes>;

// The axes that no launch of a pass can cut. `first` is the pass's first sweep.
AxisSet whole_axes(const Passes& passes, int first) {
  const Sweep& sweep = passes.flow.sweeps[first];
  const Sweep& last = passes.flow.sweeps[passes.last_of_pass(first)];
  int slowest = std::min(sweep.axis, last.axis);
  for (const Sweep& part : sweep.parts) slowest = std::min(slowest, part.axis);
  const bool takes_planes = &sweep != &last || sweep.kind == PassKind::cluster_fused;
  AxisSet axes;
  for (int axis = 0; axis < kMaxAxes; ++axis)
    axes[axis] =
        axis == slowest || (takes_planes && axis > slowest) || sweep.kind == PassKind::cufft || sweep.is_in_parts();
  if (sweep.needs_all_fields() || last.needs_all_fields()) axes.set(0);
  // A sweep that works across pieces takes all of them.
  const auto keep_whole = [&](int link, int LinkUse::*axis) {
    if (link >= 0 && passes.links[link].transpose && passes.links[link].transpose->link().is_on_grid)
      axes.set(passes.links[link].transpose->link().*axis);
  };
  keep_whole(first - 1, &LinkUse::gathered_axis);
  keep_whole(passes.last_of_pass(first), &LinkUse::cut_axis);
  return axes;
}

class PassCutter {
 public:
  PassCutter(const Passes& passes, const MemoryPlan& memory, int first)
      : passes_(passes),
        memory_(memory),
        first_(first),
        last_(passes.last_of_pass(first)),
        is_whole_(whole_axes(passes, first)) {}

  std::vector<Launch> run() const {
    if (!passes_.has_exchange()) return as_one_launch();
    std::vector<Launch> launches;
    for (const Box& cut : cuts())
      for (const ArrayView& in : views(first_, kIn))
        for (const ArrayView& out : views(last_, kOut))
          if (const Box box = intersect(cut, intersect(lines_of(in.array.box), lines_of(out.array.box)));
              box.points() > 0 && in.array.box.points() > 0)
            launches.push_back(launch_on(box));
    return launches;
  }

 private:
  const std::vector<ArrayView>& views(int sweep, Side side) const { return memory_.sweeps[sweep].views[side]; }

  // Its views need not number their lines alike: a convolution's filters count from 0 only in their temporary arrays.
  std::vector<Launch> as_one_launch() const {
    if (views(first_, kIn)[0].array.box.points() == 0) return {};
    Launch launch{{}, memory_.sweeps[first_].groups};
    for (int sweep = first_; sweep <= last_; ++sweep)
      launch.jobs.push_back({&passes_.flow.sweeps[sweep], {views(sweep, kIn)[0], views(sweep, kOut)[0]}});
    return {launch};
  }

  // The box without the axes that the pass must take whole.
  Box lines_of(Box box) const {
    for (int axis = 0; axis < kMaxAxes; ++axis)
      if (is_whole_[axis]) box[axis] = {0, 1};
    return box;
  }

  // The finest boxes that the chunks of the next exchange (kOut) or the last (kIn) allow. A band spans all the lines of
  // a pass that transforms the band's axis, so that pass, and any beyond it, follows the head alone, or the tail.
  std::vector<Box> cuts_by(Side side) const {
    AxisSet uncut;
    int link = side == kOut ? last_ : first_ - 1;
    for (; link >= 0 && link < passes_.last() && !passes_.links[link].transpose; link += side == kOut ? 1 : -1)
      uncut |= whole_axes(passes_, side == kOut ? link + 1 : link);
    if (link < 0 || link == passes_.last()) return {};
    const LinkUse& use = passes_.links[link].transpose->link();
    uncut.set(std::max(0, side == kOut ? use.cut_axis : use.gathered_axis));
    std::vector<Chunk> chunks = passes_.links[link].transpose->chunks();
    if (side == kIn) std::ranges::reverse(chunks);
    std::vector<Box> cuts;
    for (Chunk& chunk : chunks) {
      std::erase_if(chunk, [&](const Slice& slice) { return uncut[slice.axis]; });
      const Box box = lines_of(sliced(all_lines(), chunk));
      if (std::ranges::none_of(cuts, [&](const Box& cut) { return intersect(cut, box).points() > 0; }))
        cuts.push_back(box);
    }
    if (side == kIn) std::ranges::reverse(cuts);
    return cuts;
  }

  Box all_lines() const { return lines_of(dense_array(passes_.flow.sweeps[first_].before, passes_.rank).box); }

  // A pass follows the exchange that it is next to. Between two, it follows the one that cuts it into more views.
  std::vector<Box> cuts() const {
    const std::vector<Box> arriving = cuts_by(kIn);
    const std::vector<Box> leaving = cuts_by(kOut);
    const bool only_receives = first_ > 0 && passes_.links[first_ - 1].transpose && !passes_.links[last_].transpose;
    const bool arrival_leads =
        only_receives || views(first_, kIn).size() > views(last_, kOut).size() || leaving.size() < 2;
    return arrival_leads && arriving.size() > 1 ? arriving : leaving.size() > 1 ? leaving : std::vector{all_lines()};
  }

  ArrayView view_on(const Box& lines, int sweep, Side side) const {
    const std::vector<ArrayView>& all = views(sweep, side);
    ArrayView view = *std::ranges::find_if(
        all, [&](const ArrayView& one) { return intersect(lines_of(one.array.box), lines) == lines; });
    Box box = view.array.box;
    for (int axis = 0; axis < kMaxAxes; ++axis)
      if (!is_whole_[axis]) box[axis] = lines[axis];
    // The planes of every launch follow each other from the beginning of the ring.
    const bool is_between = first_ != last_ && (sweep == first_) == (side == kOut);
    if (is_between && memory_.sweeps[first_].groups.ring_slots != 0) {
      view.array.box = box;
      for (int axis = kMaxAxes - 1; axis > 0; --axis)
        if (!is_whole_[axis]) view.array.strides[axis - 1] = view.array.strides[axis] * box[axis].size();
    }
    return view.part(box);
  }

  // The last pass of a real forward transform stores its bands into the caller's ragged rows. If the bands have arrived
  // in one array, each can start a few columns early, and leave as many to the next.
  SweepJob::Skew skew_of(const Box& lines) const {
    const Sweep& sweep = passes_.flow.sweeps[first_];
    const LocalArray& out = passes_.flow.output();
    const int axis = passes_.flow.axes - 1;
    Box band = all_lines();
    band[axis] = lines[axis];
    if (first_ != passes_.last() || first_ == 0 || !passes_.stores_directly(first_ - 1) ||
        !views(first_, kIn)[0].memory.pieces.empty() || band != lines || band == all_lines() ||
        sweep.kind != PassKind::single || sweep.op || sweep.before.real || out.real || !out.is_dense() ||
        sweep.axis == kByBoxes || sweep.axis >= axis - 1 || !sweep.factor_loops.empty() ||
        sweep.axis_twiddles[axis] != 0)
      return {};
    const auto grain = static_cast<int>(
        std::gcd(out.strides[sweep.axis], kLineBytes / std::max(out.element_bytes(), sweep.before.element_bytes())));
    const bool helps = out.box[axis].size() * out.element_bytes() % tuning::kShortestRun != 0 &&
                       grain * out.element_bytes() >= tuning::kShortestRun;
    if (!helps) return {};
    return {grain, lines[axis].begin == out.box[axis].begin ? 0 : grain, lines[axis].end == out.box[axis].end};
  }

  Launch launch_on(Box lines) const {
    Launch launch{{}, memory_.sweeps[first_].groups};
    const SweepJob::Skew skew = skew_of(lines);
    lines[passes_.flow.axes - 1].begin -= skew.lead;
    for (int sweep = first_; sweep <= last_; ++sweep)
      launch.jobs.push_back(
          {&passes_.flow.sweeps[sweep], {view_on(lines, sweep, kIn), view_on(lines, sweep, kOut)}, skew});
    PlaneGroups& groups = launch.groups;
    groups.planes = groups.planes / all_lines().points() * lines.points();
    // The second queue's slots follow the first's, and must not lie beyond the launch's view of the ring.
    if (groups.ring_slots != 0)
      groups.ring_slots =
          std::min(groups.ring_slots, kernels::divide_up(groups.planes, groups.planes_per_group * groups.queues));
    return launch;
  }

  const Passes& passes_;
  const MemoryPlan& memory_;
  int first_;
  int last_;
  AxisSet is_whole_;
};

}  // namespace

std::vector<Launch> launches_of(const Passes& passes, const MemoryPlan& memory, int first) {
  return PassCutter(passes, memory, first).run();
}

}  // namespace fleetfft
