#include "plan/lowering.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "plan/tile_layout.hpp"
#include "plan/tiling.hpp"
#include "support/fail.hpp"

namespace fleetfft {
namespace {

using kernels::divide_up;
using kernels::Element;
using kernels::kIn;
using kernels::kOut;
using kernels::Operation;
using kernels::Side;

constexpr Index kMostLines = (Index{1} << 32) - (1 << 16);  // line numbers have 32 bits, a last partial tile's too

struct Loop {
  Index count = 1;
  std::array<Index, 2> strides{};
  bool outer = false;  // over an axis slower than the line's
};

// With pieces, the strides of slower axes are those of a piece with one point a line.
Strides port_strides(const View& view, int axis) {
  if (view.memory.pieces.empty()) return view.array.strides;
  Extents extents = extents_of(view.array.box);
  extents[axis] = 1;
  return dense_strides(extents);
}

// The axes other than the line's, merged wherever both sides are contiguous.
std::vector<Loop> loops_of(const SweepJob& job, const std::array<Strides, 2>& strides) {
  const bool has_pieces = !job.views[kIn].memory.pieces.empty() || !job.views[kOut].memory.pieces.empty();
  std::vector<Loop> loops;
  for (int axis = 0; axis < kMaxAxes; ++axis) {
    const Loop loop{job.views[kIn].array.box[axis].size(), {strides[kIn][axis], strides[kOut][axis]}, axis < job.axis};
    if (axis == job.axis || loop.count == 1) continue;
    if (!loops.empty() && (!has_pieces || loops.back().outer == loop.outer) &&
        loops.back().strides == std::array{loop.strides[kIn] * loop.count, loop.strides[kOut] * loop.count}) {
      loops.back() = {loops.back().count * loop.count, loop.strides, loop.outer};
    } else {
      loops.push_back(loop);
    }
  }
  if (loops.empty()) loops.push_back({1, {0, 0}, true});
  return loops;
}

void lower_port(const SweepJob& job, Side side, Index point_stride, const std::vector<Loop>& loops,
                kernels::SweepRecipe& sweep, kernels::Port& port) {
  const View& view = job.views[side];
  kernels::PortRecipe& recipe = sweep.ports[side];
  recipe.length = static_cast<int>(view.array.box[job.axis].size());
  recipe.pieces = static_cast<int>(view.memory.pieces.size());
  recipe.unit_stride = point_stride == 1;
  const Loop& fastest = loops.back();
  recipe.mapping.along_points =
      fastest.count == 1 || (recipe.pieces != 0 ? fastest.outer : point_stride < fastest.strides[side]);

  const bool paired = view.array.real && sweep.is_halved() && point_stride == 1 && recipe.pieces == 0 &&
                      std::all_of(loops.begin(), loops.end(), [&](const Loop& l) { return l.strides[side] % 2 == 0; });
  recipe.element = view.array.real && !paired ? Element::real : Element::complex;
  if (paired) recipe.length /= 2;
  port.point_stride = point_stride;
  for (std::size_t loop = 0; loop < loops.size(); ++loop) {
    port.strides[loop] = loops[loop].strides[side] / (paired ? 2 : 1);
    if (recipe.pieces != 0 && loops[loop].outer) ++recipe.outer_loops;
  }
}

void lower_sweep(const Problem& problem, const SweepJob& job, kernels::SweepRecipe& recipe,
                 kernels::SweepArguments& arguments) {
  const std::array strides{port_strides(job.views[kIn], job.axis), port_strides(job.views[kOut], job.axis)};
  const std::vector<Loop> loops = loops_of(job, strides);
  const Side whole_side = job.operation == Operation::real_inverse ? kOut : kIn;
  const Box& box = job.views[whole_side].array.box;
  const Index lines = box.points() / box[job.axis].size();
  if (lines > kMostLines)
    fail(Status::out_of_memory, "{} has {} lines along axis {} on one rank; the limit is 2^32. Use more ranks.",
         problem.name(), lines, job.axis - problem.first_axis);

  recipe.operation = job.operation;
  recipe.inverse = job.inverse && job.operation != Operation::copy;
  recipe.length = static_cast<int>(box[job.axis].size());
  recipe.points = recipe.is_halved() ? recipe.length / 2 : recipe.length;
  recipe.loops = static_cast<int>(loops.size());
  recipe.scaled = job.scale != 1;
  arguments.lines = lines;
  arguments.scale = job.scale;
  for (std::size_t loop = 0; loop < loops.size(); ++loop) arguments.counts[loop] = kernels::Divisor(loops[loop].count);
  for (const Side side : {kIn, kOut})
    lower_port(job, side, strides[side][job.axis], loops, recipe, arguments.ports[side]);
}

SweepFacts facts_of(const Pass& pass, int index) {
  constexpr unsigned kPlentyOfLines = 1 << 16;
  const kernels::SweepRecipe& recipe = pass.recipe.sweeps[index];
  const kernels::SweepArguments& arguments = pass.arguments.sweeps[index];
  SweepFacts facts{.lines = static_cast<int>(std::bit_ceil(std::min(arguments.lines, kPlentyOfLines)))};
  for (const Side side : {kIn, kOut}) {
    const bool rows = recipe.ports[side].mapping.along_points != 0;
    const Index stride = rows ? recipe.ports[side].length : arguments.ports[side].point_stride;
    const Index pitch = rows && recipe.ports[side].pieces == 0 ? arguments.ports[side].strides[recipe.loops - 1] : stride;
    const int bytes = pass.recipe.real_bytes * (recipe.ports[side].element == Element::real ? 1 : 2);
    facts.alignments[side] = static_cast<int>(std::gcd(pitch * bytes, kLineBytes));
  }
  return facts;
}

void interleave(const PlaneGroups& groups, Pass& pass) {
  kernels::Interleaving& order = pass.arguments.order;
  order.groups = divide_up(groups.planes, groups.planes_a_group);
  for (const int sweep : {0, 1}) {
    order.group_lines[sweep] = pass.arguments.sweeps[sweep].lines / groups.planes * groups.planes_a_group;
    order.group_tiles[sweep] =
        kernels::Divisor(divide_up<unsigned>(order.group_lines[sweep], pass.recipe.sweeps[sweep].lines));
  }
  const unsigned first_tiles = order.group_tiles[0].value;
  order.period = kernels::Divisor(first_tiles + order.group_tiles[1].value);
  order.lead = std::min(first_tiles + static_cast<unsigned>(groups.lag * first_tiles), order.groups * first_tiles);
  order.slots = kernels::Divisor(std::max<Index>(groups.ring_slots, 1));
  pass.arguments.tiles = order.groups * order.period.value;
}

}  // namespace

Pass lower(const Problem& problem, const Strategy& strategy, std::span<const SweepJob> jobs,
           const PlaneGroups& groups) {
  Pass pass;
  pass.recipe.real_bytes = problem.real_bytes();
  pass.recipe.sweep_count = static_cast<int>(jobs.size());
  pass.recipe.ring = groups.ring_slots != 0;
  pass.name = jobs[0].operation == Operation::copy ? "copy" : "transform";
  for (std::size_t sweep = 0; sweep < jobs.size(); ++sweep) {
    lower_sweep(problem, jobs[sweep], pass.recipe.sweeps[sweep], pass.arguments.sweeps[sweep]);
    pass.memory[sweep] = {jobs[sweep].views[kIn].memory, jobs[sweep].views[kOut].memory};
    pass.name += fmt::format("{}{}", sweep == 0 ? " " : ",", jobs[sweep].axis - problem.first_axis);
  }
  choose_tiles(strategy, {facts_of(pass, 0), facts_of(pass, 1)}, pass.recipe);
  if (jobs.size() == 2) {
    interleave(groups, pass);
  } else {
    const kernels::SweepRecipe& sweep = pass.recipe.sweeps[0];
    const unsigned chunks = sweep.operation == Operation::copy ? divide_up(sweep.length, sweep.points) : 1;
    pass.arguments.tiles = divide_up<unsigned>(pass.arguments.sweeps[0].lines, sweep.lines) * chunks;
  }
  return pass;
}

}  // namespace fleetfft
