#include "host/lane_tiles.hpp"

#include <algorithm>

#include "kernels/butterfly.cuh"
#include "kernels/prepost.cuh"
#include "plan/lowering/tables.hpp"
#include "plan/lowering/tile_layout.hpp"

namespace fleetfft {
namespace {

using kernels::divide_up;

// A tile of columns is wide enough to move kRunBytes of contiguous memory at a time, unless that makes it larger than
// kTileBytes, which leaves room in the CPU's L2 cache.
constexpr int kRunBytes = 512;
constexpr int kTileBytes = 256 << 10;
constexpr int kLeastTileBytes = 8 << 10;
constexpr int kChunkPoints = 256;
constexpr int kQuickestRadix = 16;  // larger butterflies spill registers, and their points collide in the L1 cache

bool copies(const kernels::SweepRecipe& sweep) { return sweep.operation == kernels::Operation::copy; }

// Rewrites the GPU's recipe for a single thread, with the radices that take the fewest instructions.
LaneRecipe for_one_thread(const kernels::SweepRecipe& sweep, int real_bytes) {
  LaneRecipe recipe{sweep};
  recipe.tensor_cores = recipe.maps[kOut].remote = 0;
  if (!copies(sweep))
    lay_out_tile(recipe, {factorings_of(sweep.points, kQuickestRadix).front().radices}, 1, 1, 2 * real_bytes);
  for (kernels::MapRecipe& map : recipe.maps) {
    map.mapping = {};
    map.staged = map.prepost != kernels::PrePost::none;
  }
  return recipe;
}

// A row moves as vectors only if it has a real for each lane.
unsigned useful_lanes(const Pass& pass, int index) {
  constexpr unsigned kFewestLanes = 8;  // shorter rows are quicker one value at a time, in wide bundles
  unsigned lanes = pass.arguments.sweeps[index].lines;
  for (const kernels::MapRecipe& map : pass.recipe.sweeps[index].maps) {
    const unsigned reals = map.length * (map.element == kernels::Element::complex ? 2 : 1);
    if (map.stride == 1 && reals >= kFewestLanes) lanes = std::min(lanes, std::bit_floor(reals));
  }
  return lanes;
}

// How many points of a line pass through the load or store map.
int points_at(const kernels::SweepRecipe& recipe, Side side) {
  if (recipe.maps[side].prepost == kernels::PrePost::none) return recipe.points;
  int last = 0;
  for (int k = 0; k < recipe.prepost_items(side); ++k) {
    const kernels::PrePostStep step = kernels::prepost_step(recipe, side, k);
    const int* const points = side == kIn ? step.from : step.to;
    last = std::max(last, *std::max_element(points, points + recipe.prepost_width(side)));
  }
  return last + 1;
}

// What the GPU keeps in shared memory is ordinary rows of memory on the CPU.
void move_off_chip(kernels::MapRecipe& map) {
  map.in_shared = 0;
  map.element = kernels::Element::complex;
  map.encoding = kernels::Encoding::plain;
  map.stride = 1;
}

// The line that lies `steps` after `first`. This holds within the fastest loop, where every member of Line is linear.
Line extrapolate(const Line& first, const Line& second, int steps) {
  const auto form = [&](auto Line::*member) { return first.*member + steps * (second.*member - first.*member); };
  return {form(&Line::offset),  form(&Line::outer),  form(&Line::position),
          form(&Line::twiddle), form(&Line::filter), form(&Line::nyquist)};
}

bool reads_tables_by_line(const kernels::SweepRecipe& sweep) {
  return sweep.operation == kernels::Operation::convolve ||
         std::ranges::any_of(sweep.maps,
                             [](const kernels::MapRecipe& map) { return (map.chirps | map.twiddled) != 0; });
}

bool read_the_same_entries(const Line& a, const Line& b) {
  return a.position == b.position && a.twiddle == b.twiddle && a.filter == b.filter;
}

}  // namespace

int points_per_line(const kernels::PassRecipe& recipe) {
  if (recipe.kind == kernels::PassKind::op_fused) return recipe.op.length;
  return copies(recipe.sweeps[0]) ? recipe.sweeps[0].length : 1;
}

int chunk_points(const kernels::PassRecipe& recipe) {
  if (recipe.op.solves()) return recipe.op.points;
  return std::ranges::all_of(recipe.sweeps, copies) ? std::min(kChunkPoints, points_per_line(recipe))
                                                    : points_per_line(recipe);
}

template <class T>
LaneTiles<T>::LaneTiles(const Pass& pass, int index)
    : index_(index),
      recipe_(for_one_thread(pass.recipe.sweeps[index], sizeof(T))),
      op_recipe_(pass.recipe.op),
      op_{pass.op},
      simd_(simd_for<T>(useful_lanes(pass, index))),
      chunk_points_(chunk_points(pass.recipe)) {
  bool has_columns = false;
  for (const Side side : {kIn, kOut}) {
    kernels::MapRecipe& map = recipe_.maps[side];
    has_columns |= pass.recipe.sweeps[index].maps[side].mapping.along_points == 0;
    point_counts_[side] = copies(recipe_) ? points_per_line(pass.recipe) : points_at(recipe_, side);
    is_on_chip_[side] = map.in_shared != 0;
    if (is_on_chip_[side]) move_off_chip(map);
  }

  // Each bundle has one spare point, so that bundles start in different cache sets.
  const int points =
      copies(recipe_) ? chunk_points_ : std::max({recipe_.points, point_counts_[kIn], point_counts_[kOut]});
  const int point_bytes = 2 * simd_.width * static_cast<int>(sizeof(T));
  const int bundle_bytes = (points + 1) * point_bytes;
  const int wanted = std::max(has_columns ? kRunBytes / point_bytes : 1, kLeastTileBytes / bundle_bytes);
  const int bundles = std::max(1, std::min(wanted, kTileBytes / bundle_bytes));
  bundle_stride_ = bundle_bytes / sizeof(T);
  bundles_.resize(divide_up<std::size_t>(bundles * bundle_bytes, sizeof(Aligned)));
  op_lines_.resize(simd_.width);
  for (std::vector<Line>& lines : lines_) lines.resize(std::size_t{1} * bundles * simd_.width);
  if (copies(recipe_)) return;
  spare_.resize(divide_up<std::size_t>(bundle_bytes, sizeof(Aligned)));
  const std::string twiddles = stage_twiddles(recipe_, sizeof(T));
  twiddles_.resize(twiddles.size() / sizeof(twiddles_[0]));
  std::ranges::copy(twiddles, reinterpret_cast<char*>(twiddles_.data()));
}

template <class T>
void LaneTiles<T>::run(const kernels::PassArguments& arguments, const Work& work) {
  kernels::SweepArguments sweep = arguments.sweeps[index_];
  sweep.twiddles = twiddles_.data();
  for (const Side side : {kIn, kOut}) {
    if (is_on_chip_[side]) sweep.maps[side].base = work.op_values;
    find_lines(sweep, side, work);
  }
  const ScalarMaps<T> maps{{{recipe_}, nullptr, op_recipe_, arguments.op, &op_}, sweep, {}};
  move(source_, maps, work);
  if (!copies(recipe_)) transform(maps, work);
  move(destination_, maps, work);
}

// Fills lines_[side] for the tile. Unused lanes get copies of the last line.
template <class T>
void LaneTiles<T>::find_lines(const kernels::SweepArguments& arguments, Side side, const Work& work) {
  std::vector<Line>& lines = lines_[side];
  const unsigned period = arguments.loops[recipe_.loops - 1].count.value;
  for (int line = 0; line < work.lines;) {
    const unsigned number = work.first_line + line + work.shifts[side];
    const Line first = kernels::find_line(recipe_, arguments, side, number);
    const Line second = kernels::find_line(recipe_, arguments, side, number + 1);
    const int count = static_cast<int>(std::min<unsigned>(work.lines - line, period - number % period));
    for (int step = 0; step < count; ++step) lines[line++] = extrapolate(first, second, step);
  }
  for (int line = 0; is_on_chip_[side] && line < work.lines; ++line)
    lines[line].offset = Offset{line} * chunk_points_ - work.first_point;
  std::fill(lines.begin() + work.lines, lines.begin() + kernels::round_up(work.lines, simd_.width),
            lines[work.lines - 1]);
}

template <class T>
template <Side Which>
void LaneTiles<T>::move(LaneMap<T, Which>& map, const ScalarMaps<T>& maps, const Work& work) {
  const int end =
      copies(recipe_) ? std::min(work.first_point + chunk_points_, point_counts_[Which]) : point_counts_[Which];
  map.move(maps, simd_, std::span(lines_[Which]).first(work.lines),
           {reinterpret_cast<T*>(bundles_.data()), bundle_stride_, simd_.width, work.first_point, end});
}

template <class T>
void LaneTiles<T>::transform(const ScalarMaps<T>& maps, const Work& work) {
  const int width = simd_.width;
  for (int first = 0; first < work.lines; first += width) {
    Bundle<T> bundle{reinterpret_cast<T*>(bundles_.data()) + first / width * bundle_stride_,
                     reinterpret_cast<T*>(spare_.data())};
    for (const Side side : {kIn, kOut}) {
      const Line* const lines = bundle.lines[side] = &lines_[side][first];
      bundle.lines_are_alike[side] =
          reads_tables_by_line(recipe_) &&
          std::all_of(lines, lines + width, [&](const Line& line) { return read_the_same_entries(line, *lines); });
    }
    if (!recipe_.has_op()) {
      simd_.transform(recipe_, maps.arguments, bundle);
      continue;
    }
    const int lanes = std::min(width, work.lines - first);
    const kernels::OpEvaluator<ScalarMachine<T>> evaluator{{maps}};
    for (int lane = 0; lane < lanes; ++lane) op_lines_[lane] = evaluator.line_numbered(work.first_line + first + lane);
    kernels::Complex<T> out[kernels::kMaxFields] = {};
    const auto apply_to_lanes = [&](int point, T* parts) {
      for (int lane = 0; lane < lanes; ++lane) {
        const kernels::Complex<T> in{parts[lane], parts[width + lane]};
        evaluator.apply(op_lines_[lane], point, 0, &in, out);
        parts[lane] = out[0].re;
        parts[width + lane] = out[0].im;
      }
    };
    bundle.op = std::cref(apply_to_lanes);
    simd_.transform(recipe_, maps.arguments, bundle);
    for (int lane = 0; lane < lanes; ++lane) evaluator.add_up(op_lines_[lane]);
  }
}

template class LaneTiles<float>;
template class LaneTiles<double>;

}  // namespace fleetfft
