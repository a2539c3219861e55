#include "plan/lowering/tiling.hpp"

#include <algorithm>
#include <bit>
#include <list>
#include <set>

#include "plan/cost/tile_cost.hpp"
#include "plan/cost/tuning.hpp"
#include "plan/lowering/tile_layout.hpp"
#include "plan/schedule/schedule.hpp"
#include "support/fail.hpp"
#include "support/recently_used.hpp"

namespace fleetfft {
namespace {

using kernels::divide_up;
using kernels::kIn;
using kernels::kOut;
using kernels::PassRecipe;
using kernels::SweepRecipe;

constexpr Index kFewPoints = 1 << 19;
constexpr int kMostThreads = 1024;
constexpr int kMostThreadsPerSm = 1536;           // the least of any supported GPU
constexpr int kReservedSharedBytes = 1024 + 128;  // by the system and by the kernel, for each block

// The registers per thread that let `blocks` blocks share an SM. It has four register files of 512 per lane, and
// allocates them to warps in eights.
int registers_allowed(int threads, int blocks) {
  return std::min(255, 512 / divide_up(divide_up(threads, kWarp) * blocks, 4) / 8 * 8);
}

struct Candidate {
  double cost = 0;
  std::size_t number = 0;
  std::array<const TileChoice*, 2> choices{};
  int threads = 0;
  int blocks = 0;
  double spilled = 0;
};

class Tiler {
 public:
  Tiler(const DeviceLimits& limits, const std::array<SweepFacts, 2>& facts, const PassRecipe& recipe)
      : limits_(limits), facts_(facts), recipe_(recipe), element_bytes_(2 * recipe.real_bytes) {
    recipe_.kind == kernels::PassKind::cluster_fused ? list_cluster_fused()
    : recipe_.kind == kernels::PassKind::op_fused    ? list_op_fused()
                                                     : list_sweeps();
  }

  PassRecipe choose(int place) {
    if (candidates_.empty())
      fail(Status::unavailable, "a line of {} points does not fit this GPU's shared memory", recipe_.sweeps[0].length);
    const auto chosen = candidates_.begin() + std::min<std::ptrdiff_t>(place, std::ssize(candidates_) - 1);
    std::nth_element(candidates_.begin(), chosen, candidates_.end(), [](const Candidate& a, const Candidate& b) {
      return std::tie(a.cost, a.number) < std::tie(b.cost, b.number);
    });
    return recipe_of(*chosen);
  }

  void visit_all(const auto& visit) const {
    for (const Candidate& one : candidates_)
      visit(recipe_of(one), cost_of(recipe_, *one.choices[0], *one.choices[1], one.blocks, one.spilled, limits_));
  }

 private:
  PassRecipe recipe_of(const Candidate& candidate) const {
    PassRecipe recipe = recipe_;
    recipe.threads = candidate.threads;
    recipe.blocks_per_sm = candidate.blocks;
    for (int index = 0; index < recipe.sweep_count(); ++index)
      if (transforms(index)) recipe.sweeps[index] = candidate.choices[index]->sweep;
    if (recipe.kind == kernels::PassKind::op_fused) lay_out_op(recipe, candidate.choices[0]->sweep.layer_lines);
    return recipe;
  }

  bool transforms(int index) const { return recipe_.sweeps[index].operation != kernels::Operation::copy; }
  int most_points() const { return tuning::kMostDataRegisters * 4 / element_bytes_; }
  Index points() const {
    return Index{facts_[0].lines} * std::max(1, recipe_.sweeps[0].layers) * recipe_.sweeps[0].points;
  }
  std::vector<Factoring> factorings(const SweepRecipe& sweep) const {
    return factorings_of(sweep.points, std::min(most_points(), 40), butterflies_of(sweep), points() < kFewPoints,
                         rows_of(sweep));
  }

  // A contiguous plane is loaded in runs of a row's length over the first radix, which should fill half a cache line.
  PlaneRows rows_of(const SweepRecipe& sweep) const {
    const int row = sweep.row_points;
    if (row == 0) return {};
    const int wanted = is_rows(sweep) ? row * element_bytes_ / (kLineBytes / 2) : row;
    return {row, std::clamp(wanted, kernels::smallest_prime_factor(row), kernels::kLargestRadix)};
  }

  // Also tries two variants: an odd radix first, which needs no padding, and threads that go across lines, which leaves
  // whole warps idle rather than part of each.
  TileChoice best_arrangement(int index, const SweepFacts& facts, Factoring factoring, int lines_per_block,
                              int lines) const {
    TileChoice best(recipe_, index, facts, factoring, lines_per_block, lines);
    if (best.sweep.operation != kernels::Operation::dft || best.sweep.tensor_cores != 0 || best.sweep.stages == 1)
      return best;
    const auto cost = [&](const TileChoice& choice) {
      return choice.terms[tuning::kConflicts] + choice.terms[tuning::kRaggedTrips] / 2;
    };
    const auto offer = [&] {
      const TileChoice other(recipe_, index, facts, factoring, lines_per_block, lines);
      if (cost(other) < cost(best)) best = other;
    };
    if (const auto odd = std::ranges::find_if(factoring.radices, [](int radix) { return radix % 2 != 0; });
        odd != factoring.radices.begin() && odd != factoring.radices.end() && best.sweep.row_points == 0) {
      std::rotate(factoring.radices.begin(), odd, odd + 1);
      offer();
      std::copy_n(best.sweep.radices, best.sweep.stages, factoring.radices.begin());
    }
    factoring.across = is_rows(best.sweep) && best.sweep.warp_local == 0 && lines_per_block > 1;
    if (factoring.across) offer();
    return best;
  }

  void list_sweeps() {
    const std::vector<TileChoice>& firsts = choices_.emplace_back(choices_for(0));
    const std::vector<TileChoice>& seconds =
        choices_.emplace_back(recipe_.sweep_count() == 2 ? choices_for(1) : std::vector<TileChoice>());
    for (const TileChoice& first : firsts) {
      if (recipe_.sweep_count() == 1) consider(first, first);
      for (const TileChoice& second : seconds)
        if (2 * std::min(first.threads, second.threads) > std::max(first.threads, second.threads))
          consider(first, second);
    }
    for (std::size_t index = 0; candidates_.empty() && index < firsts.size(); ++index)
      for (const TileChoice& second : seconds) consider(firsts[index], second);
  }

  void list_cluster_fused() {
    const std::vector<TileChoice>& firsts = choices_.emplace_back(cluster_choices_for(0));
    for (const TileChoice& second : choices_.emplace_back(cluster_choices_for(1)))
      for (const TileChoice& first : firsts) consider(first, second);
  }

  std::vector<TileChoice> cluster_choices_for(int index) const {
    const SweepRecipe& sweep = recipe_.sweeps[index];
    const int lines = cluster_lines(recipe_, index);
    SweepFacts facts = facts_[index];
    facts.lines = std::min(facts.lines, 1 << 12) * sweep.layers;
    std::vector<TileChoice> choices;
    for (const Factoring& factoring : factorings(sweep)) {
      for (int rounds = 1; rounds == 1 || rounds * factoring.points_per_thread <= most_points(); ++rounds) {
        // Rounds are divided at whole warps, since a sector whose halves are stored far apart in time is first read
        // from memory.
        const int lines_per_block = kernels::round_up(
            divide_up(lines, rounds),
            rounds > 1 && factoring.threads_per_line == 1 ? kWarp : sweep.layer_lines * sweep.layer_grain);
        if (lines_per_block * factoring.threads_per_line <= kMostThreads &&
            divide_up(lines, lines_per_block) == rounds && (rounds < 3 || 3 * lines_per_block * rounds <= 4 * lines))
          choices.push_back(best_arrangement(index, facts, factoring, lines_per_block, lines));
      }
    }
    return choices;
  }

  // Both sweeps take the same lines of each of their fields.
  void list_op_fused() {
    for (int lines = 1; lines <= kMostThreads / 4; lines *= 2) {
      const std::vector<TileChoice>& firsts = choices_.emplace_back(op_choices_for(transforms(0) ? 0 : 1, lines));
      const bool both = transforms(0) && transforms(1);
      const std::vector<TileChoice>& seconds =
          choices_.emplace_back(both ? op_choices_for(1, lines) : std::vector<TileChoice>());
      for (const TileChoice& first : firsts) {
        if (!both) consider(first, first);
        for (const TileChoice& second : seconds) consider(first, second);
      }
    }
  }

  std::vector<TileChoice> op_choices_for(int index, int lines) const {
    const int fields = index == 0 ? recipe_.op.inputs : transforms(0) ? recipe_.op.outputs : 1;
    PassRecipe recipe = recipe_;
    recipe.sweeps[index].layer_lines = lines;
    SweepFacts facts = facts_[index];
    facts.lines *= fields;
    if (!transforms(1 - index) && recipe_.op.outputs != 0)
      facts.alignments[1 - index] = facts_[1 - index].alignments[1 - index];
    std::vector<TileChoice> choices;
    for (const Factoring& factoring : factorings(recipe.sweeps[index])) {
      for (int rounds = 1; rounds <= fields; ++rounds) {
        const int lines_per_block = lines * fields / rounds;
        const bool is_last_resort = lines == 1 && choices.empty();
        if (fields % rounds == 0 && lines_per_block * factoring.threads_per_line <= kMostThreads &&
            (rounds * factoring.points_per_thread <= most_points() || rounds == 1 || is_last_resort))
          choices.emplace_back(recipe, index, facts, factoring, lines_per_block, lines_per_block * rounds);
      }
    }
    return choices;
  }

  std::vector<TileChoice> choices_for(int index) const {
    const SweepRecipe& sweep = recipe_.sweeps[index];
    std::vector<TileChoice> choices;
    for (const Factoring& factoring : factorings(sweep)) {
      if (!limits_.is_gpu() && !choices.empty()) break;  // the CPU chooses its own tiles, so any valid one will do
      std::set<int> widths{1};
      for (const int threads : {64, 128, 192, 256, 320, 384, 448, 512, 640, 768, 1024}) {
        const unsigned most = std::max(1, threads / factoring.threads_per_line);
        widths.insert(static_cast<int>(is_rows(sweep) ? most : std::bit_floor(most)));
      }
      for (const int lines_per_block : widths) {
        if (lines_per_block * factoring.threads_per_line > kMostThreads) continue;
        for (int rounds = 1; rounds == 1 || rounds * factoring.points_per_thread <= most_points() / 2; rounds *= 2)
          choices.push_back(
              best_arrangement(index, facts_[index], factoring, lines_per_block, lines_per_block * rounds));
        if (factoring.threads_per_line > 2 || recipe_.sweep_count() > 1 || !is_rows(sweep) ||
            points() >= 4 * kFewPoints)
          continue;
        for (const int mover_ratio : {2, 4})
          if (mover_ratio * lines_per_block * factoring.threads_per_line <= kMostThreads)
            choices.emplace_back(recipe_, index, facts_[index], factoring, lines_per_block, lines_per_block,
                                 mover_ratio);
      }
    }
    return choices;
  }

  void consider(const TileChoice& first, const TileChoice& second) {
    const int threads = std::max(first.threads, second.threads);
    const int registers = std::max(first.registers, second.registers);
    const int fused_bytes = std::max(first.sweep.lines, second.sweep.lines) *
                            std::max(first.sweep.pitch, second.sweep.pitch) * element_bytes_;
    const int shared_bytes =
        (recipe_.kind == kernels::PassKind::op_fused
             ? fused_bytes + recipe_.op.chip_sums * 8
             : std::max({first.shared_bytes, second.shared_bytes, recipe_.cluster_values * element_bytes_})) +
        kReservedSharedBytes;
    if (shared_bytes - 1024 > limits_.shared_bytes_per_block) return;
    int blocks = std::min({limits_.shared_bytes_per_sm / shared_bytes, kMostThreadsPerSm / threads, 16});
    // Room for more blocks than there are would only take registers away.
    if (facts_[0].lines < kPlentyOfLines && recipe_.kind == kernels::PassKind::single)
      blocks = std::min(blocks, divide_up(static_cast<int>(first.tiles), limits_.multiprocessors) + 1);
    while (blocks > 0 && registers_allowed(threads, blocks) < registers) --blocks;
    const double spilled = blocks == 0 ? 1 - static_cast<double>(registers_allowed(threads, 1)) / registers : 0;
    blocks = std::max(blocks, 1);
    const double cost = cost_of(recipe_, first, second, blocks, spilled, limits_).total();
    candidates_.push_back({cost, candidates_.size(), {&first, &second}, threads, blocks, spilled});
  }

  const DeviceLimits& limits_;
  const std::array<SweepFacts, 2>& facts_;
  const PassRecipe& recipe_;
  int element_bytes_;
  std::list<std::vector<TileChoice>> choices_;
  std::vector<Candidate> candidates_;
};

// In an L2-fused pass, data that is touched for the last time must leave L2 before the planes that wait there. Loads of
// columns also fetch the neighbouring tiles' data.
void choose_caching(const SweepFacts& first, PassRecipe& recipe) {
  kernels::MapRecipe& source = recipe.sweeps[0].maps[kIn];
  const bool columns = source.mapping.along_points == 0 && first.has_neighbours;
  if (recipe.kind == kernels::PassKind::l2_fused) {
    // Neighbours in a list may belong to different tiles.
    for (kernels::MapRecipe* end : {&source, &recipe.sweeps[1].maps[kOut]}) end->evicts_first = end->listed == 0;
    recipe.sweeps[1].maps[kIn].evicts_first = recipe.ring;
    source.fetches_wide = columns && recipe.sweeps[0].lines * access_bytes(source, recipe.real_bytes) < kLineBytes;
  } else {
    source.fetches_wide = columns;
  }
}

// Each thread takes one segment of a line; see kernels/tridiagonal.cuh. The planner has chosen the part's length.
void lay_out_solve(const DeviceLimits& limits, PassRecipe& recipe) {
  kernels::OpRecipe& op = recipe.op;
  const int points = op.points;
  const int segments = op.segments();
  const kernels::MapRecipe& source = recipe.sweeps[0].maps[kIn];
  const int least =
      source.mapping.along_points != 0 ? 1 : tuning::kShortestRemoteRun / access_bytes(source, recipe.real_bytes);
  const int wanted = std::min(std::max(least, tuning::kSolveThreads / segments), kMostThreads / segments);
  for (int lines = static_cast<int>(std::bit_floor<unsigned>(wanted));; lines /= 2) {
    recipe.threads = kernels::round_up(lines * segments, kWarp);
    lay_out_op(recipe, lines);
    op.points = points;
    op.pitch = (points + 1) | 1;  // which spreads the lines over the banks
    if (lines == 1 || recipe.shared_bytes() <= limits.shared_bytes_per_block) break;
  }
  int blocks = limits.shared_bytes_per_sm / (recipe.shared_bytes() + kReservedSharedBytes);
  while (blocks > 1 && registers_allowed(recipe.threads, blocks) < tuning::kSolveRegisters) --blocks;
  recipe.blocks_per_sm = std::clamp(blocks, 1, 16);
}

bool only_copies(const PassRecipe& recipe) {
  return std::ranges::all_of(recipe.sweeps,
                             [](const SweepRecipe& sweep) { return sweep.operation == kernels::Operation::copy; });
}

}  // namespace

void list_tilings(const DeviceLimits& limits, const std::array<SweepFacts, 2>& facts, PassRecipe recipe,
                  const std::function<void(const PassRecipe&, const TileCost&)>& visit) {
  if (only_copies(recipe)) return;
  if (recipe.kind == kernels::PassKind::cluster_fused) lay_out_cluster(recipe);
  Tiler(limits, facts, recipe).visit_all(visit);
}

void choose_tiles(const Strategy& strategy, const std::array<SweepFacts, 2>& facts, PassRecipe& recipe) {
  if (recipe.op.solves()) return lay_out_solve(strategy.limits, recipe);
  if (only_copies(recipe)) return lay_out_copy(recipe);
  if (recipe.kind == kernels::PassKind::cluster_fused) lay_out_cluster(recipe);
  // The search takes milliseconds, and all the ranks of a dry run ask the same, so the answers are cached.
  using Question = std::tuple<RecipeWords, std::array<SweepFacts, 2>, DeviceLimits, int>;
  constexpr std::size_t kMostKnownTilings = 2048;
  thread_local RecentlyUsed<Question, PassRecipe> known(kMostKnownTilings);
  const Question question{std::bit_cast<RecipeWords>(recipe), facts, strategy.limits, strategy.tiling};
  std::shared_ptr<PassRecipe> answer = known.find(question);
  if (!answer)
    answer = known.insert(question,
                          std::make_shared<PassRecipe>(Tiler(strategy.limits, facts, recipe).choose(strategy.tiling)));
  recipe = *answer;
  choose_caching(facts[0], recipe);
}

}  // namespace fleetfft
