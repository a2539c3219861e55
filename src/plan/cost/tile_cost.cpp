#include "plan/cost/tile_cost.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "plan/cost/bank_conflicts.hpp"
#include "plan/cost/tile_weights.hpp"
#include "plan/cost/tuning.hpp"
#include "plan/lowering/tile_layout.hpp"

namespace fleetfft {
namespace {

using kernels::kIn;
using kernels::kOut;
using kernels::round_up;
using namespace tuning;  // the names of the terms

void add_accesses(const kernels::SweepRecipe& sweep, kernels::Side side, int real_bytes, int alignment,
                  tuning::Terms& terms, int& remote_run) {
  const kernels::MapRecipe& map = sweep.maps[side];
  const bool rows = map.mapping.along_points != 0;
  const int bytes = access_bytes(map, real_bytes);
  const int neighbours = sweep.layer_lines > (sweep.layers != 0 ? 1 : 0) ? sweep.layer_lines : sweep.lines;
  const bool is_cut_by_rows = sweep.row_points != 0 && side == kIn && map.staged == 0;
  const int along = std::min(map.mapping.threads_per_line, is_cut_by_rows ? sweep.span_of(0) : kWarp);
  const int run = std::min(kWarp, rows ? along : std::min(neighbours, map.mapping.lines_per_block)) * bytes;
  if (map.remote != 0) remote_run = run;
  const int grain = std::gcd(std::gcd(run, alignment), rows ? map.mapping.threads_per_line * bytes : 0);
  terms[side == kIn ? kLoadRequests : kStoreRequests] += static_cast<double>(run - grain + kLineBytes) / run - 1;
  if (!rows) terms[kShortRuns] += 2.0 * kLineBytes / std::min(2 * kLineBytes, neighbours * bytes) - 1;
}

CostModel model_of(const kernels::PassRecipe& pass) {
  if (pass.kind == kernels::PassKind::l2_fused) return kL2FusedPass;
  if (pass.kind == kernels::PassKind::cluster_fused) return kClusterFusedPass;
  return pass.op.count != 0 ? kPassWithOp : kLonePass;
}

}  // namespace

TileChoice::TileChoice(const kernels::PassRecipe& pass, int index, const SweepFacts& facts, const Factoring& factoring,
                       int lines_per_block, int lines, int mover_ratio)
    : sweep(pass.sweeps[index]) {
  const int element_bytes = 2 * pass.real_bytes;
  lay_out_tile(sweep, factoring, lines_per_block, lines, element_bytes, mover_ratio);
  const int line_rounds = kernels::divide_up(lines, lines_per_block);
  threads = round_up(factoring.threads_per_line * lines_per_block, kWarp);
  const int data = sweep.points_per_thread() * element_bytes / (sweep.hermitian != 0 ? 8 : 4);
  const int in_butterflies = factoring.points_per_thread * line_rounds * element_bytes / 4;
  const bool is_plain = sweep.operation == kernels::Operation::dft && sweep.tensor_cores == 0;
  const int spare = pass.kind == kernels::PassKind::l2_fused || pass.kind == kernels::PassKind::op_fused
                        ? kSpareRegisters
                    : is_plain ? 0
                               : kSpareRegisters / 2;
  registers = std::max(data + kFewestSpareRegisters, in_butterflies * 3 / 2 + spare);
  if (sweep.tensor_cores != 0) registers += kMatrixRegisters;
  shared_bytes = sweep.lines * sweep.pitch * element_bytes;
  const int values = sweep.hermitian != 0 ? sweep.points / 2 + 1 : sweep.points;  // that a line has in memory
  tile_bytes = std::min(sweep.lines, facts.lines) * values * element_bytes;
  tiles = kernels::divide_up(facts.lines, sweep.lines);

  // Next to a copy, the map that stays on chip is charged for the op's own loads or stores.
  const bool beside_copy = pass.sweeps[1 - index].operation == kernels::Operation::copy;
  for (const auto side : {kIn, kOut}) {
    const bool stays_in_l2 = pass.kind == kernels::PassKind::l2_fused && side != index;
    if (!stays_in_l2 && (sweep.maps[side].in_shared == 0 || beside_copy))
      add_accesses(sweep, side, pass.real_bytes, facts.alignments[side], terms, remote_run);
  }
  const int staged = sweep.maps[kIn].staged + sweep.maps[kOut].staged;
  const int dfts = sweep.stages / sweep.stages_per_dft();
  const double half = sweep.maps[kIn].encoding == kernels::Encoding::half ? 2 : 1;
  const double idle = static_cast<double>(threads) / (factoring.threads_per_line * lines_per_block) * tiles *
                      lines_per_block * line_rounds / facts.lines;
  const double instructions = factoring.instructions * dfts * sweep.points / values + 5 * staged;
  terms[kInstructions] =
      instructions * idle * half * (pass.real_bytes == 8 ? tuning::kDoubleInstruction : 1) / tuning::kPassInstructions;
  terms[kSharedTrips] = (sweep.stages - dfts + staged) * half;
  if (sweep.mapping.along_points != 0 && !std::has_single_bit<unsigned>(factoring.threads_per_line) &&
      factoring.threads_per_line * element_bytes % kLineBytes != 0)
    terms[kRaggedTrips] = terms[kSharedTrips];
  if (sweep.tensor_cores == 0) terms[kConflicts] = shared_trips(sweep, element_bytes) * half - terms[kSharedTrips];
  terms[kBlockBarriers] = sweep.warp_local != 0 ? 0 : terms[kSharedTrips];
  const auto [least, most] = std::ranges::minmax(factoring.radices);
  terms[kSmallRadix] = least <= 3 && sweep.stages > 1;
  terms[kLargeRadix] = most >= 30 && pass.real_bytes == 4 && half == 1;
  terms[kLongCode] = sweep.points_per_thread() * instructions / 2000;

  thread_instructions = factoring.points_per_thread * line_rounds * instructions;
  for (const auto side : {kIn, kOut}) {
    const kernels::ThreadMapping& moving = sweep.maps[side].mapping;
    threads = std::max(threads, round_up(moving.threads_per_line * moving.lines_per_block, kWarp));
    thread_instructions +=
        sweep.maps[side].staged * sweep.rounds(moving, sweep.tile_items(side)) * kStagingInstructions;
  }
}

double TileCost::total() const {
  return std::inner_product(terms.begin(), terms.end(), kWeights[model].begin(), unfitted);
}

TileCost cost_of(const kernels::PassRecipe& pass, const TileChoice& first, const TileChoice& second, int blocks_per_sm,
                 double spilled, const DeviceLimits& limits) {
  const bool shared = &first != &second;
  tuning::Terms terms = first.terms;
  if (shared) std::transform(terms.begin(), terms.end(), second.terms.begin(), terms.begin(), std::plus());

  const double resident = std::clamp<double>(first.tiles / limits.multiprocessors, 1, blocks_per_sm);
  const double tile_bytes = 2 / (1.0 / first.tile_bytes + 1.0 / second.tile_bytes);
  terms[kExposed] = std::max(0.0, terms[kInstructions] - tuning::kHiddenShare);
  // If all the blocks run at once, none waits for another's place, so few blocks per SM cost nothing.
  const double crowding = first.tiles > blocks_per_sm * limits.multiprocessors ? 1.0 / blocks_per_sm : 0;
  terms[kLoneBlock] = crowding * crowding;
  terms[kBusyLoneBlock] = terms[kInstructions] * terms[kLoneBlock];
  terms[kFewThreads] = (512.0 / first.threads + 512.0 / second.threads) / resident;
  terms[kBusyFewThreads] = terms[kInstructions] * terms[kFewThreads];
  terms[kFewBytes] = (128 << 10) / (resident * tile_bytes);
  terms[kSmallTile] = std::pow((16 << 10) / tile_bytes, 2);
  terms[kUnevenSweeps] =
      1 - static_cast<double>(std::min(first.threads, second.threads)) / std::max(first.threads, second.threads);
  // From 3 fields to 5, say, both sweeps fill the block only if one has twice the points per thread. That is slower
  // than idle threads are: by 19% for the advection term on rows of 1024 in fp64.
  const kernels::OpRecipe& op = pass.op;
  if (op.outputs != 0 && op.inputs % op.outputs != 0 && op.outputs % op.inputs != 0) terms[kUnevenSweeps] = 0;
  terms[kFewBlocks] = crowding;
  terms[kBytesInFlight] = resident * (first.tile_bytes + second.tile_bytes) / (256 << 10);
  terms[kBlockThreads] = std::max(first.threads, second.threads) / 512.0;
  // Small data stays in L2, so the time is set by the SMs, which each issue 128 instructions per cycle.
  const double pass_cycles = first.tiles * first.tile_bytes / 8 * kPassInstructions / (128 * limits.multiprocessors);
  const auto transforming = [](const TileChoice& choice) {
    return choice.sweep.mapping.threads_per_line * choice.sweep.mapping.lines_per_block;
  };
  const double busy_threads = std::min(std::ceil(first.tiles / limits.multiprocessors), 2.0 * blocks_per_sm) *
                              std::max(transforming(first), transforming(second));
  const double thread_cycles = std::max(kLoneThreadCycles, kCyclesPerWarp * busy_threads / 128);
  const double thread_instructions = first.thread_instructions + (shared ? second.thread_instructions : 0);
  const double lone_thread = std::max(0.0, thread_instructions * thread_cycles / pass_cycles - 1);
  const double idle_sms = std::max(0.0, 2 * limits.multiprocessors / first.tiles - 1);
  // With one block per SM, the blocks run in waves, and the last wave is half empty on average.
  const double waves = first.tiles / limits.multiprocessors;
  const double last_wave = crowding == 1 && !shared ? std::max(0.0, 0.5 / waves - 0.5 / kManyWaves) : 0;
  const int remote_run = std::min(first.remote_run, second.remote_run);
  const double short_remote_run = remote_run < kShortestRemoteRun
                                      ? kShortRemoteRunCost * (kShortestRemoteRun - remote_run)
                                  : remote_run < kLineBytes ? kHalfLineRemoteRunCost
                                                            : 0;
  return {model_of(pass), terms,
          short_remote_run + last_wave + kIdleSmCost * idle_sms + lone_thread +
              (spilled > 0 ? kSpillCost * (1 + 4 * spilled) : 0)};
}

}  // namespace fleetfft
