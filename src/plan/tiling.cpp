#include "plan/tiling.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <optional>
#include <set>

#include "plan/schedule.hpp"
#include "plan/tile_cost.hpp"
#include "plan/tile_layout.hpp"
#include "plan/tuning.hpp"
#include "support/fail.hpp"

namespace fleetfft {
namespace {

using kernels::divide_up;
using kernels::kIn;
using kernels::kOut;
using kernels::PassRecipe;
using kernels::SweepRecipe;

constexpr int kMostThreads = 1024;
constexpr int kMostThreadsAnSm = 1536;            // the least of any supported GPU
constexpr int kReservedSharedBytes = 1024 + 128;  // by the system and by the kernel, for each block

// Registers come in four files of 512 a lane, and go to warps in eights.
int registers_allowed(int threads, int blocks) {
  return std::min(255, 512 / divide_up(divide_up(threads, kWarp) * blocks, 4) / 8 * 8);
}

struct Candidate {
  double cost = 0;
  std::array<const TileChoice*, 2> choices{};
  int threads = 0;
  int blocks = 0;
};

class Tiler {
 public:
  Tiler(const DeviceLimits& limits, const std::array<SweepFacts, 2>& facts, const PassRecipe& recipe)
      : limits_(limits), facts_(facts), recipe_(recipe), element_bytes_(2 * recipe.real_bytes) {}

  PassRecipe choose(int place) const {
    const std::array choices{choices_for(0), recipe_.sweep_count == 2 ? choices_for(1) : std::vector<TileChoice>()};
    std::vector<Candidate> candidates;
    const auto consider = [&](const TileChoice& first, const TileChoice& second) {
      if (const std::optional<Candidate> candidate = combine(first, second)) candidates.push_back(*candidate);
    };
    for (const TileChoice& first : choices[0]) {
      if (recipe_.sweep_count == 1) consider(first, first);
      for (const TileChoice& second : choices[1])
        if (2 * std::min(first.threads, second.threads) > std::max(first.threads, second.threads))
          consider(first, second);
    }
    for (std::size_t index = 0; candidates.empty() && index < choices[0].size(); ++index)
      for (const TileChoice& second : choices[1]) consider(choices[0][index], second);
    if (candidates.empty())
      fail(Status::unavailable, "a line of {} points does not fit this GPU's shared memory", recipe_.sweeps[0].length);
    const auto chosen = candidates.begin() + std::min<std::ptrdiff_t>(place, std::ssize(candidates) - 1);
    std::nth_element(candidates.begin(), chosen, candidates.end(), [](const Candidate& a, const Candidate& b) {
      return std::tie(a.cost, a.choices) < std::tie(b.cost, b.choices);
    });

    PassRecipe recipe = recipe_;
    recipe.threads = chosen->threads;
    recipe.blocks_an_sm = chosen->blocks;
    for (int index = 0; index < recipe.sweep_count; ++index) recipe.sweeps[index] = chosen->choices[index]->sweep;
    return recipe;
  }

 private:
  std::vector<TileChoice> choices_for(int index) const {
    const SweepRecipe& sweep = recipe_.sweeps[index];
    const int most_points = tuning::kMostDataRegisters * 4 / element_bytes_;
    std::vector<TileChoice> choices;
    for (const Factoring& factoring : factorings_of(sweep.points, std::min(most_points, 40), sweep.tensor_cores != 0)) {
      std::set<int> widths{1};
      for (const int threads : {64, 128, 192, 256, 320, 384, 448, 512, 640, 768, 1024}) {
        const unsigned most = std::max(1, threads / factoring.lanes);
        widths.insert(static_cast<int>(is_rows(sweep) ? most : std::bit_floor(most)));
      }
      for (const int abreast : widths)
        for (int rounds = 1; rounds == 1 || rounds * factoring.points_a_thread <= most_points / 2; rounds *= 2)
          if (abreast * factoring.lanes <= kMostThreads)
            choices.emplace_back(recipe_, index, facts_[index], factoring, abreast, rounds);
    }
    return choices;
  }

  std::optional<Candidate> combine(const TileChoice& first, const TileChoice& second) const {
    const int threads = std::max(first.threads, second.threads);
    const int registers = std::max(first.registers, second.registers);
    const int shared_bytes = std::max(first.shared_bytes, second.shared_bytes) + kReservedSharedBytes;
    if (shared_bytes - 1024 > limits_.shared_bytes_a_block) return {};
    int blocks = std::min({limits_.shared_bytes_an_sm / shared_bytes, kMostThreadsAnSm / threads, 16});
    while (blocks > 0 && registers_allowed(threads, blocks) < registers) --blocks;
    const double spilled = blocks == 0 ? 1 - static_cast<double>(registers_allowed(threads, 1)) / registers : 0;
    blocks = std::max(blocks, 1);
    const double cost = cost_of(first, second, blocks, spilled, limits_);
    return Candidate{cost, {&first, &second}, threads, blocks};
  }

  const DeviceLimits& limits_;
  const std::array<SweepFacts, 2>& facts_;
  const PassRecipe& recipe_;
  int element_bytes_;
};

// What a shared pass touches once must leave L2 before the planes that wait there. Columns fetch their neighbours.
void choose_caching(PassRecipe& recipe) {
  kernels::PortRecipe& source = recipe.sweeps[0].ports[kIn];
  const bool columns = source.mapping.along_points == 0;
  if (recipe.sweep_count == 2) {
    source.streams = recipe.sweeps[1].ports[kOut].streams = 1;
    source.fetches_wide = columns && recipe.sweeps[0].lines * access_bytes(source, recipe.real_bytes) < kLineBytes;
  } else {
    source.fetches_wide = columns;
  }
}

}  // namespace

void choose_tiles(const Strategy& strategy, const std::array<SweepFacts, 2>& facts, PassRecipe& recipe) {
  if (recipe.sweeps[0].operation == kernels::Operation::pointwise) return lay_out_pointwise(recipe);
  // The search takes milliseconds, and the ranks of a dry run all ask the same.
  thread_local std::map<std::tuple<RecipeWords, std::array<SweepFacts, 2>, DeviceLimits, int>, PassRecipe> known;
  const auto [entry, is_new] =
      known.try_emplace({std::bit_cast<RecipeWords>(recipe), facts, strategy.limits, strategy.tiling});
  if (is_new || entry->second.threads == 0)
    entry->second = Tiler(strategy.limits, facts, recipe).choose(strategy.tiling);
  recipe = entry->second;
  choose_caching(recipe);
}

}  // namespace fleetfft
