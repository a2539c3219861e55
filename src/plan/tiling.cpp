#include "plan/tiling.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <optional>
#include <set>

#include "plan/schedule.hpp"
#include "plan/tile_layout.hpp"
#include "plan/tuning.hpp"
#include "support/fail.hpp"

namespace fleetfft {
namespace {

using kernels::Caching;
using kernels::divide_up;
using kernels::kIn;
using kernels::kOut;
using kernels::PassRecipe;
using kernels::round_up;
using kernels::SweepRecipe;

constexpr int kMostThreads = 1024;
constexpr int kMostThreadsAnSm = 1536;  // the least of any supported GPU
constexpr int kReservedSharedBytes = 1024 + 128;  // by the system and by the kernel, for each block

// Registers come in four files of 512 a lane, and go to warps in eights.
int registers_allowed(int threads, int blocks) {
  return std::min(255, 512 / divide_up(divide_up(threads, kWarp) * blocks, 4) / 8 * 8);
}

// One way to tile one sweep.
struct Choice {
  SweepRecipe sweep;
  int threads = 0;
  int data_registers = 0;
  int shared_bytes = 0;
  int tile_bytes = 0;
  double instructions = 0;  // for 8 bytes
  double busy = 0;          // passes of arithmetic that memory does not hide
  double cost = 0;  // of its accesses and instructions
};

struct Candidate {
  double cost = 0;
  std::array<const Choice*, 2> choices{};
  int threads = 0;
  int blocks = 0;
};

class Tiler {
 public:
  Tiler(const DeviceLimits& limits, const std::array<SweepFacts, 2>& facts, const PassRecipe& recipe)
      : limits_(limits),
        facts_(facts),
        recipe_(recipe),
        weights_(recipe.sweep_count == 2 ? tuning::kSharedPass : tuning::kLonePass),
        element_bytes_(2 * recipe.real_bytes) {}

  PassRecipe choose(int place) const {
    const std::array choices{choices_for(0), recipe_.sweep_count == 2 ? choices_for(1) : std::vector<Choice>()};
    std::vector<Candidate> candidates;
    const auto consider = [&](const Choice& first, const Choice& second) {
      if (const std::optional<Candidate> candidate = combine(first, second)) candidates.push_back(*candidate);
    };
    for (const Choice& first : choices[0]) {
      if (recipe_.sweep_count == 1) consider(first, first);
      for (const Choice& second : choices[1])
        if (2 * std::min(first.threads, second.threads) > std::max(first.threads, second.threads))
          consider(first, second);
    }
    for (std::size_t index = 0; candidates.empty() && index < choices[0].size(); ++index)
      for (const Choice& second : choices[1]) consider(choices[0][index], second);
    if (candidates.empty())
      fail(Status::unavailable, "a line of {} points does not fit this GPU's shared memory", recipe_.sweeps[0].length);
    const auto chosen = candidates.begin() + std::min<std::ptrdiff_t>(place, std::ssize(candidates) - 1);
    std::nth_element(candidates.begin(), chosen, candidates.end(),
                     [](const Candidate& a, const Candidate& b) { return std::tie(a.cost, a.choices) < std::tie(b.cost, b.choices); });

    PassRecipe recipe = recipe_;
    recipe.threads = chosen->threads;
    recipe.blocks_an_sm = chosen->blocks;
    for (int index = 0; index < recipe.sweep_count; ++index) recipe.sweeps[index] = chosen->choices[index]->sweep;
    return recipe;
  }

 private:
  std::vector<Choice> choices_for(int index) const {
    const SweepRecipe& sweep = recipe_.sweeps[index];
    const int most_points = tuning::kMostDataRegisters * 4 / element_bytes_;
    std::vector<Choice> choices;
    for (const Factoring& factoring : factorings_of(sweep.points, std::min(most_points, 40), sweep.tensor_cores != 0)) {
      std::set<int> widths{1};
      for (const int threads : {64, 128, 192, 256, 320, 384, 448, 512, 640, 768, 1024}) {
        const unsigned most = std::max(1, threads / factoring.lanes);
        widths.insert(static_cast<int>(is_rows(sweep) ? most : std::bit_floor(most)));
      }
      for (const int abreast : widths)
        for (int rounds = 1; rounds == 1 || rounds * factoring.points_a_thread <= most_points / 2; rounds *= 2)
          if (abreast * factoring.lanes <= kMostThreads) choices.push_back(choice(index, factoring, abreast, rounds));
    }
    return choices;
  }

  Choice choice(int index, const Factoring& factoring, int abreast, int line_rounds) const {
    Choice made{recipe_.sweeps[index]};
    SweepRecipe& sweep = made.sweep;
    lay_out_tile(sweep, factoring, abreast, line_rounds, element_bytes_);
    made.threads = round_up(factoring.lanes * abreast, kWarp);
    made.data_registers = sweep.points_a_thread() * element_bytes_ / 4;
    made.shared_bytes = sweep.lines * sweep.pitch * element_bytes_;
    made.tile_bytes = std::min(sweep.lines, facts_[index].lines) * sweep.points * element_bytes_;

    constexpr double kStagingInstructions = 5;
    const double idle = static_cast<double>(made.threads) / (factoring.lanes * abreast) *
                        round_up(facts_[index].lines, sweep.lines) / facts_[index].lines;
    double instructions = factoring.instructions * sweep.stages / sweep.stages_a_dft();
    for (const auto side : {kIn, kOut}) {
      instructions += sweep.ports[side].staged * kStagingInstructions;
      made.cost += access_cost(sweep, side, facts_[index].alignments[side]);
    }
    // Past a point, instructions are what takes the time.
    made.instructions = instructions * idle * 8 / element_bytes_ * (sweep.ports[kIn].half != 0 ? 2 : 1);
    made.busy = std::max(0.0, made.instructions / tuning::kPassInstructions - tuning::kHiddenShare);
    made.cost += weights_.instruction * made.instructions + made.busy;
    return made;
  }

  double access_cost(const SweepRecipe& sweep, kernels::Side side, int alignment) const {
    const kernels::PortRecipe& port = sweep.ports[side];
    const bool rows = port.mapping.along_points != 0;
    const int bytes = access_bytes(port, recipe_.real_bytes);
    const int run = std::min(kWarp, rows ? port.mapping.lanes : port.mapping.abreast) * bytes;
    const int grain = std::gcd(std::gcd(run, alignment), rows ? port.mapping.lanes * bytes : 0);
    const double requests = static_cast<double>(run - grain + kLineBytes) / run;
    const int tile_run = rows ? 2 * kLineBytes : std::min(2 * kLineBytes, sweep.lines * bytes);
    return weights_.request * (requests - 1) + weights_.short_run / 2 * (2.0 * kLineBytes / tile_run - 1);
  }

  std::optional<Candidate> combine(const Choice& first, const Choice& second) const {
    const int threads = std::max(first.threads, second.threads);
    const int data = std::max(first.data_registers, second.data_registers);
    const int registers = std::max(data + 24, data * 3 / 2 + tuning::kSpareRegisters - (recipe_.sweep_count == 1 ? 16 : 0));
    const int shared_bytes = std::max(first.shared_bytes, second.shared_bytes) + kReservedSharedBytes;
    if (shared_bytes - 1024 > limits_.shared_bytes_a_block) return {};
    int blocks = std::min({limits_.shared_bytes_an_sm / shared_bytes, kMostThreadsAnSm / threads, 16});
    while (blocks > 0 && registers_allowed(threads, blocks) < registers) --blocks;
    const double spilling = blocks == 0 ? static_cast<double>(registers) / registers_allowed(threads, 1) : 0;
    blocks = std::max(blocks, 1);

    // Small jobs must be cut finely enough to reach every SM.
    const double tiles = divide_up(facts_[0].lines, first.sweep.lines);
    const double resident = std::min<double>(blocks, tiles / limits_.multiprocessors);
    const double resident_bytes = resident * (first.tile_bytes + second.tile_bytes) / 2;
    const double cost = first.cost + (recipe_.sweep_count == 2 ? second.cost : 0) +
                        spilling + (weights_.lone_block + first.busy / 2) / (blocks * blocks * blocks) +
                        weights_.few_threads * 2048 / (resident * (first.threads + second.threads)) +
                        weights_.few_bytes * (128 << 10) / resident_bytes +
                        tuning::kIdleSmCost * std::max(0.0, 2 * limits_.multiprocessors / tiles - 1);
    return Candidate{cost, {&first, &second}, threads, blocks};
  }

  const DeviceLimits& limits_;
  const std::array<SweepFacts, 2>& facts_;
  const PassRecipe& recipe_;
  const tuning::Weights& weights_;
  int element_bytes_;
};

// What a shared pass touches once must leave L2 before the planes that wait there.
void choose_caching(PassRecipe& recipe) {
  kernels::PortRecipe& source = recipe.sweeps[0].ports[kIn];
  if (recipe.sweep_count == 2) {
    source.caching = recipe.sweeps[1].ports[kOut].caching = Caching::stream;
  } else if (source.mapping.along_points == 0) {
    source.caching = Caching::wide;
  }
}

}  // namespace

void choose_tiles(const Strategy& strategy, const std::array<SweepFacts, 2>& facts, PassRecipe& recipe) {
  if (recipe.sweeps[0].operation == kernels::Operation::pointwise) return lay_out_pointwise(recipe);
  choose_caching(recipe);
  // The search takes milliseconds, and the ranks of a dry run all ask the same.
  thread_local std::map<std::tuple<RecipeWords, std::array<SweepFacts, 2>, DeviceLimits, int>, PassRecipe> known;
  const auto [entry, is_new] =
      known.try_emplace({std::bit_cast<RecipeWords>(recipe), facts, strategy.limits, strategy.tiling});
  if (is_new || entry->second.threads == 0) entry->second = Tiler(strategy.limits, facts, recipe).choose(strategy.tiling);
  recipe = entry->second;
}

}  // namespace fleetfft
