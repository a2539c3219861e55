#include "plan/tiling.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "plan/radices.hpp"
#include "support/fail.hpp"

namespace fleetfft {
namespace {

using kernels::divide_up;
using kernels::kIn;
using kernels::kOut;
using kernels::Mapping;
using kernels::round_up;
using kernels::SweepRecipe;

constexpr int kWarp = 32;
constexpr int kMostThreads = 1024;
constexpr int kBankBytes = 128;

bool is_rows(const SweepRecipe& sweep) {
  return sweep.ports[kIn].mapping.along_points != 0 && sweep.ports[kOut].mapping.along_points != 0;
}

// Registers come in four files of 512 a lane, and go to warps in eights.
int registers_allowed(int threads, int blocks) { return 512 / divide_up(divide_up(threads, kWarp) * blocks, 4) / 8 * 8; }

void tile_copy(kernels::PassRecipe& recipe) {
  SweepRecipe& sweep = recipe.sweeps[0];
  constexpr int kThreads = 256;
  constexpr int kPointsAThread = 8;
  const int whole = static_cast<int>(std::bit_ceil<unsigned>(sweep.length));
  const int lanes = std::min(whole, is_rows(sweep) ? kThreads : kThreads / kWarp);
  sweep.points = std::min(whole, lanes * kPointsAThread);
  sweep.ports[kIn].mapping = {is_rows(sweep), lanes, kThreads / lanes};
  sweep.lines = kThreads * kPointsAThread / sweep.points;
  recipe.threads = kThreads;
}

// Lines start so many banks apart that the threads of one access, which spans several lines, all hit different banks.
int pitch_of(const SweepRecipe& sweep, int element_bytes) {
  if (sweep.stages == 1 && sweep.ports[kIn].staged == 0 && sweep.ports[kOut].staged == 0) return 0;
  const int banks = kBankBytes / element_bytes;
  const int least = static_cast<int>(sweep.padded(sweep.points - 1)) + 1;
  const Mapping& mapping = sweep.mapping;
  if (sweep.lines == 1 || (mapping.along_points != 0 && mapping.lanes % banks == 0)) return least;
  const int step = mapping.along_points != 0 ? mapping.lanes % banks : std::max(1, banks / mapping.abreast);
  int pitch = least;
  while (step == 1 ? pitch % 2 == 0 : pitch % banks != step) ++pitch;
  return pitch;
}

class Tiler {
 public:
  Tiler(const Strategy& strategy, kernels::PassRecipe& recipe)
      : limits_(strategy.limits),
        knobs_(recipe.sweep_count == 2 ? strategy.pair : strategy.lone),
        recipe_(recipe),
        element_bytes_(2 * recipe.real_bytes),
        most_points_(knobs_.thread_bytes / element_bytes_) {}

  void run() {
    for (int index = 0; index < recipe_.sweep_count; ++index) {
      SweepRecipe& sweep = recipe_.sweeps[index];
      factorings_[index] = factor(sweep.points, most_points_, is_rows(sweep) ? fewest_row_lanes() : 1);
      sweep.stages = static_cast<int>(factorings_[index].radices.size());
      std::copy(factorings_[index].radices.begin(), factorings_[index].radices.end(), sweep.radices);
      sweep.twiddle_products = knobs_.twiddle_products;
      for (const auto side : {kIn, kOut}) sweep.ports[side].caching = kernels::Caching(knobs_.caching[2 * index + side]);
    }
    recipe_.variant = knobs_.variant;
    const int segment_bytes = knobs_.segment_bytes ? knobs_.segment_bytes : recipe_.sweep_count == 2 ? 64 : 128;
    for (int width = segment_bytes / element_bytes_; width >= 1; width /= 2)
      if (fits(width)) return;
    fail(Status::unavailable, "a line of {} points does not fit this GPU's shared memory", recipe_.sweeps[0].length);
  }

 private:
  int fewest_row_lanes() const { return 64 / element_bytes_; }

  // Tries columns in runs of `width`.
  bool fits(int width) {
    int threads = knobs_.least_threads;
    for (int index = 0; index < recipe_.sweep_count; ++index) {
      const int run = factorings_[index].lanes * (is_rows(recipe_.sweeps[index]) ? 1 : width);
      threads = std::max(threads, run * std::max(1, (knobs_.least_threads + run / 2) / run));
    }
    int held = 1;
    recipe_.threads = 0;
    for (int index = 0; index < recipe_.sweep_count; ++index) {
      SweepRecipe& sweep = recipe_.sweeps[index];
      tile(sweep, factorings_[index], round_up(threads, kWarp), width);
      held = std::max(held, sweep.points_a_thread());
      recipe_.threads = std::max(recipe_.threads, round_up(sweep.mapping.lanes * sweep.mapping.abreast, kWarp));
    }
    const int data = held * element_bytes_ / 4;
    const int registers = knobs_.registers ? data + knobs_.registers : std::max(64, data * 3 / 2 + 16);
    const int shared_bytes = recipe_.shared_bytes() + 128;
    if (recipe_.threads > kMostThreads || shared_bytes > limits_.shared_bytes_a_block) return false;
    if (width > 1 && registers_allowed(recipe_.threads, 1) < data + 24) return false;
    recipe_.blocks_an_sm = std::max(1, limits_.shared_bytes_an_sm / (shared_bytes + 1024));
    while (recipe_.blocks_an_sm > 1 && registers_allowed(recipe_.threads, recipe_.blocks_an_sm) < registers)
      --recipe_.blocks_an_sm;
    return true;
  }

  void tile(SweepRecipe& sweep, const Factoring& factoring, int threads, int width) const {
    const bool rows = is_rows(sweep);
    const int lanes = factoring.lanes;
    const int abreast = rows ? threads / lanes : threads / lanes / width * width;
    const bool narrow = lanes < fewest_row_lanes() && sweep.points > 1;
    sweep.mapping = {rows, lanes, abreast};
    sweep.lines = abreast * (knobs_.row_rounds || !rows ? std::max(1, most_points_ / factoring.points_a_thread) : 1);
    sweep.warp_local = rows && !narrow && kWarp % lanes == 0 && knobs_.warp_local;
    for (const auto side : {kIn, kOut}) {
      kernels::PortRecipe& port = sweep.ports[side];
      const int along_points = port.mapping.along_points;
      const bool coalesces = along_points != 0 && narrow;
      port.staged = coalesces || sweep.pairs_modes(side);
      const int port_lanes = coalesces ? std::min<int>(kWarp, std::bit_ceil<unsigned>(sweep.port_items(side))) : lanes;
      port.mapping = {along_points, port_lanes, coalesces ? lanes * abreast / port_lanes : abreast};
    }
    sweep.pitch = pitch_of(sweep, element_bytes_);
  }

  const DeviceLimits& limits_;
  const Knobs& knobs_;
  kernels::PassRecipe& recipe_;
  int element_bytes_;
  int most_points_;
  std::array<Factoring, 2> factorings_;
};

}  // namespace

void choose_tiles(const Strategy& strategy, kernels::PassRecipe& recipe) {
  if (recipe.sweeps[0].operation == kernels::Operation::copy) {
    tile_copy(recipe);
  } else {
    Tiler(strategy, recipe).run();
  }
}

}  // namespace fleetfft
