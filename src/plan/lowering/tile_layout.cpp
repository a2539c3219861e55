#include "plan/lowering/tile_layout.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "plan/cost/tuning.hpp"

namespace fleetfft {
namespace {

using kernels::kIn;
using kernels::kOut;
using kernels::SweepRecipe;

// The distance between lines in shared memory. It is chosen so that a warp's access that spans several lines has no
// bank conflict.
int pitch_of(const SweepRecipe& sweep, int element_bytes) {
  const auto needs_lines = [](const kernels::MapRecipe& map) {
    return map.staged != 0 || map.in_shared * map.length != 0;
  };
  if (sweep.stages_per_dft() == 1 && std::ranges::none_of(sweep.maps, needs_lines)) return 0;
  const int banks = kLineBytes / element_bytes;
  const unsigned last_slot =
      std::max(sweep.padded(0, sweep.points - 1), sweep.padded(sweep.stages - 1, sweep.points - 1));
  int least = sweep.tensor_cores != 0 ? kernels::round_up(sweep.points, 16) : static_cast<int>(last_slot) + 1;
  if (sweep.hermitian != 0) {
    least = sweep.points / sweep.radices[0] * (sweep.radices[0] / 2 + 1);  // the most is kept after the first stage
    for (const auto side : {kIn, kOut}) least = std::max(least, sweep.maps[side].staged * sweep.prepost_items(side));
  }
  for (const kernels::MapRecipe& map : sweep.maps) least = std::max(least, map.in_shared * map.length);
  if (sweep.realigns_stores()) least = std::max(least, sweep.dft_length + 1);
  const bool along_points = is_rows(sweep) && sweep.mapping.along_points != 0;
  const kernels::ThreadMapping mapping{along_points, sweep.mapping.threads_per_line, sweep.mapping.lines_per_block};
  if (sweep.lines == 1 || (mapping.along_points != 0 && mapping.threads_per_line % banks == 0)) return least;
  const int step =
      mapping.along_points != 0 ? mapping.threads_per_line % banks : std::max(1, banks / mapping.lines_per_block);
  int pitch = least;
  while (step == 1 ? pitch % 2 == 0 : pitch % banks != step % banks) ++pitch;
  return pitch;
}

// Threads go along a line, so that they are in different shells. They go across lines only to read stored arrays in
// runs.
void lay_out_binning(kernels::PassRecipe& recipe) {
  kernels::OpRecipe& op = recipe.op;
  if (!op.sums_shells()) return;
  const bool reads_stored = std::ranges::any_of(op.formulas, &kernels::FormulaRecipe::reads_stored);
  const int lines_per_block = std::min<int>(op.lines, std::bit_floor<unsigned>(recipe.threads));
  op.binning = {!reads_stored || is_rows(recipe.sweeps[0]), recipe.threads / lines_per_block, lines_per_block};
}

}  // namespace

bool is_rows(const SweepRecipe& sweep) {
  return sweep.maps[kIn].mapping.along_points != 0 && sweep.maps[kOut].mapping.along_points != 0;
}

int access_bytes(const kernels::MapRecipe& map, int real_bytes) {
  return (map.encoding == kernels::Encoding::plain ? real_bytes : real_bytes / 2) *
         (map.element == kernels::Element::complex ? 2 : 1);
}

void lay_out_tile(SweepRecipe& sweep, const Factoring& factoring, int lines_per_block, int lines, int element_bytes,
                  int mover_ratio) {
  const int threads_per_line = factoring.threads_per_line;
  const bool tensor_cores = sweep.tensor_cores != 0;
  std::vector<int> radices = factoring.radices;
  if (sweep.operation == kernels::Operation::convolve) {
    // Each DFT's first radix sets its padding, so the two largest radices go to the two ends.
    std::rotate(radices.begin() + 1, radices.begin() + std::min<std::ptrdiff_t>(2, std::ssize(radices)), radices.end());
    for (std::size_t stage = radices.size(); stage-- > 0;) radices.push_back(radices[stage]);
  }
  sweep.stages = static_cast<int>(radices.size());
  std::copy(radices.begin(), radices.end(), sweep.radices);
  sweep.mapping = {(is_rows(sweep) && !factoring.across) || tensor_cores, threads_per_line, lines_per_block};
  sweep.lines = lines;
  sweep.warp_local = is_rows(sweep) && !factoring.across && kWarp % threads_per_line == 0;
  for (const auto side : {kIn, kOut}) {
    kernels::MapRecipe& map = sweep.maps[side];
    const bool rows = map.mapping.along_points != 0;
    const bool has_prepost = map.prepost != kernels::PrePost::none;
    // If a row's own threads would move it in short runs, whole warps move it through shared memory instead.
    const bool short_runs = has_prepost ? threads_per_line < kWarp
                                        : threads_per_line * access_bytes(map, element_bytes / 2) < kLineBytes / 2;
    // A warp's run starts a multiple of this many points into the row.
    const int run_grain = has_prepost ? threads_per_line : std::gcd(threads_per_line, sweep.points / radices.back());
    const bool misaligns_remote_runs =
        map.remote != 0 && run_grain * access_bytes(map, element_bytes / 2) % tuning::kShortestRemoteRun != 0;
    const bool by_warps = rows && (short_runs || misaligns_remote_runs) && sweep.points > 1 && map.in_shared == 0;
    map.staged = by_warps || has_prepost || (tensor_cores && !rows);
    map.mapping = {rows, threads_per_line, lines_per_block};
    if (!by_warps) continue;
    // Very short rows follow one another within a warp, so that no lane is idle between them.
    const int items = sweep.prepost_items(side);
    const int movers = mover_ratio * kernels::round_up(threads_per_line * lines_per_block, kWarp);
    map.mapping.threads_per_line = items < 2 * kWarp && items <= movers && map.remote == 0 ? items : kWarp;
    map.mapping.lines_per_block = movers / map.mapping.threads_per_line;
    sweep.warp_local = 0;
  }
  sweep.pitch = pitch_of(sweep, element_bytes);
}

void lay_out_copy(kernels::PassRecipe& recipe) {
  // Small persistent blocks would spread over all the SMs, and leave none free for a pass with large tiles.
  const int threads = recipe.persistent != 0 && !recipe.op.sums_fields() ? 1024 : 256;
  constexpr int kValuesPerThread = 8;
  constexpr int kTransposingThreads = 4;  // a warp then fills whole sectors on both sides
  SweepRecipe& sweep = recipe.sweeps[0];
  kernels::OpRecipe& op = recipe.op;
  const int items = static_cast<int>(std::bit_floor<unsigned>(std::max(1, kValuesPerThread / op.inputs)));
  const SweepRecipe& storing = recipe.sweeps[recipe.kind == kernels::PassKind::op_fused && op.outputs != 0 ? 1 : 0];
  const int sides_in_rows = sweep.maps[kIn].mapping.along_points + storing.maps[kOut].mapping.along_points;
  const int whole = static_cast<int>(
      std::bit_ceil<unsigned>(recipe.kind == kernels::PassKind::op_fused ? op.length : sweep.prepost_items(kIn)));
  const int threads_per_line =
      std::min(whole, std::array{threads / kWarp, kTransposingThreads, threads}[sides_in_rows]);
  const int points = std::min(whole, threads_per_line * items);
  const kernels::ThreadMapping mapping{sides_in_rows > 0, threads_per_line, threads / threads_per_line};
  recipe.threads = threads;
  if (recipe.kind == kernels::PassKind::op_fused) {
    op.points = points;
    op.lines = sweep.layer_lines = recipe.sweeps[1].layer_lines = threads * items / points;
    op.mapping = mapping;
    op.pitch = points | 1;
    return lay_out_binning(recipe);
  }
  sweep.points = points;
  sweep.maps[kIn].staged = 1;
  sweep.maps[kIn].mapping = mapping;
  sweep.lines = threads * items / points;
}

int cluster_lines(const kernels::PassRecipe& recipe, int sweep) {
  const SweepRecipe& own = recipe.sweeps[sweep];
  return kernels::round_up(kernels::divide_up(own.layers, recipe.cluster), own.layer_grain) * own.layer_lines;
}

// Neighbouring threads store to neighbouring addresses, which stores to another block need in order to be fast. The
// slower stride is an odd number of runs, which spreads the second sweep's loads over the banks.
void lay_out_cluster(kernels::PassRecipe& recipe) {
  kernels::SharedLayout& stored = recipe.sweeps[0].maps[kOut].shared_layout;
  const int width = recipe.sweeps[0].layer_lines;
  const int points = cluster_lines(recipe, 1) / width;
  const int layers = recipe.sweeps[0].layers;
  stored = is_rows(recipe.sweeps[0]) ? kernels::SharedLayout{points | 1, 0, 1}
                                     : kernels::SharedLayout{width, 1, (layers | 1) * width};
  stored.block_points = recipe.cluster > 1 ? points : 0;
  recipe.sweeps[1].maps[kIn].shared_layout = {stored.point, stored.line, stored.layer};
  recipe.cluster_values = std::max(layers * stored.layer, points * stored.point);
}

void lay_out_op(kernels::PassRecipe& recipe, int lines) {
  kernels::OpRecipe& op = recipe.op;
  op.points = op.length;
  op.lines = lines;
  op.pitch = std::max(recipe.sweeps[0].pitch, recipe.sweeps[1].pitch);
  bool rows = true;
  for (SweepRecipe& sweep : recipe.sweeps) {
    if (sweep.operation != kernels::Operation::copy) {
      sweep.pitch = op.pitch;
      for (kernels::MapRecipe& map : sweep.maps) map.shared_layout = {lines * op.pitch, op.pitch};
    } else {
      sweep.layer_lines = lines;
      rows = is_rows(sweep.loops == 0 ? recipe.sweeps[0] : sweep);
    }
  }
  const int least_threads = rows ? std::min<int>(kWarp, std::bit_ceil<unsigned>(op.length)) : 1;
  const int lines_per_block = std::min<int>(lines, std::bit_floor<unsigned>(recipe.threads / least_threads));
  op.mapping = {rows, recipe.threads / lines_per_block / least_threads * least_threads, lines_per_block};
  lay_out_binning(recipe);
}

}  // namespace fleetfft
