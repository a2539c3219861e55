#include "plan/bricks.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "kernels/butterfly.cuh"
#include "plan/chains.hpp"
#include "plan/tile_layout.hpp"
#include "plan/tuning.hpp"

namespace fleetfft {
namespace {

using kernels::divide_up;
using kernels::kIn;
using kernels::kOut;

// What a brick holds along one of its two axes: between its sweeps, and while that axis is transformed.
struct Edge {
  Index stored = 1;
  Index points = 1;
};

struct Brick {
  std::array<Edge, 2> edges;
  int width = 1;
  int cluster = 1;

  // In the fullest block.
  Index values() const {
    return width * std::max(divide_up<Index>(edges[0].stored, cluster) * edges[1].points,
                            divide_up<Index>(edges[1].stored, cluster) * edges[0].points);
  }
  double waste() const {
    return static_cast<double>(values() * cluster) /
               static_cast<double>(width *
                                   std::max(edges[0].stored * edges[1].points, edges[1].stored * edges[0].points)) -
           1;
  }
};

// The middle axis's digit that goes with the rows, and the two bricks.
struct Cut {
  int rows_digit = 0;
  Brick rows;
  Brick columns;
  double cost = 0;
};

int convolved_points(const Sweep& sweep) {
  return sweep.recipe.operation == kernels::Operation::convolve ? sweep.recipe.points : 0;
}

Sweep joined(Sweep first, Sweep second, const Brick& shape) {
  Sweep brick{std::max(first.axis, second.axis), first.before, second.after};
  brick.recipe.operation = kernels::Operation::dft;
  brick.in_place = first.in_place && second.in_place;
  // A sweep of one stage needs no shared memory before it stores, so it goes first where the two commute.
  if (first.before == first.after && second.before == second.after && second.recipe.points < first.recipe.points)
    std::swap(first, second);
  first.recipe.ports[kOut].on_chip = second.recipe.ports[kIn].on_chip = 1;
  first.recipe.field_lines = second.recipe.field_lines = shape.width;
  brick.parts = {first, second};
  brick.cluster = shape.cluster;
  return brick;
}

class Mason {
 public:
  Mason(std::vector<Sweep> sweeps, const Problem& problem, const Strategy& strategy, int rank)
      : sweeps_(std::move(sweeps)), problem_(problem), strategy_(strategy), limits_(strategy.limits), rank_(rank) {}

  std::vector<Sweep> run() {
    if (const std::optional<Cut> cut = best_cut()) return cut_in_two(*cut);
    for (std::size_t index = 0; index + 1 < sweeps_.size(); ++index) {
      if (const std::optional<Brick> plane = plane_brick(index)) {
        sweeps_[index] = joined(sweeps_[index], sweeps_[index + 1], *plane);
        sweeps_.erase(sweeps_.begin() + static_cast<std::ptrdiff_t>(index) + 1);
      }
    }
    return sweeps_;
  }

 private:
  int element_bytes() const { return 2 * problem_.arithmetic_bytes(); }
  LocalArray array_after(std::size_t index) const { return dense_array(sweeps_[index].after, rank_); }
  bool stays_in_l2(const LocalArray& array) const {
    return static_cast<double>(array.bytes) <= tuning::kL2Share * static_cast<double>(limits_.l2_bytes);
  }

  // All of an axis's transform, with no exchange on either side.
  bool can_join(std::size_t index) const {
    const Sweep& sweep = sweeps_[index];
    return !sweep.mix && !sweep.library && !sweep.is_pointwise() && sweep.recipe.tensor_cores == 0 &&
           sweep.recipe.points == sweep.tables.root_order && !(sweep.before.real && sweep.after.real) &&
           (index == 0 || !exchange_between(sweeps_[index - 1].after, sweep.before)) &&
           (index + 1 == sweeps_.size() || !exchange_between(sweep.after, sweeps_[index + 1].before));
  }

  static Edge edge_of(const Sweep& sweep, const LocalArray& between) {
    const Index stored = between.box[sweep.axis].size();
    return {stored, std::max<Index>(stored, sweep.recipe.points)};
  }

  // The smallest cluster whose blocks hold no more than `bytes`, and have nearly equal shares.
  std::optional<Brick> in_cluster(Brick brick, double bytes) const {
    for (; brick.cluster <= limits_.cluster_blocks; brick.cluster *= 2)
      if (static_cast<double>(brick.values() * element_bytes()) <= bytes && brick.waste() <= tuning::kMostBrickWaste)
        return brick;
    return {};
  }

  std::optional<Brick> plane_brick(std::size_t index) const {
    if (!can_join(index) || !can_join(index + 1)) return {};
    const Sweep& first = sweeps_[index];
    const Sweep& second = sweeps_[index + 1];
    const LocalArray between = array_after(index);
    if (between.bytes == 0 || !is_rows(first.after.distribution.shape, std::max(first.axis, second.axis))) return {};
    const Brick whole{{edge_of(first, between), edge_of(second, between)}};
    const auto bytes = static_cast<double>(whole.values() * element_bytes());
    const double room = limits_.shared_bytes_a_block;
    if (!stays_in_l2(between)) {
      if (std::max(convolved_points(first), convolved_points(second)) > 0 || bytes > tuning::kLargestPlaneShare * room)
        return {};
      const std::optional<Brick> small = in_cluster(whole, tuning::kSmallBrickShare * room);
      return small ? small : in_cluster(whole, tuning::kBrickShare * room);
    }

    if (std::max(convolved_points(first), convolved_points(second)) > tuning::kLongestBrickConvolution) return {};

    // A launch is saved, but few bricks leave SMs idle.
    const Index planes = between.box.points() / (whole.edges[0].stored * whole.edges[1].stored);
    std::optional<Brick> best;
    double least = bytes * static_cast<double>(planes) / limits_.multiprocessors + tuning::kLaunchBytes;
    for (Brick brick = whole; brick.cluster <= limits_.cluster_blocks; brick.cluster *= 2) {
      const auto block_bytes = static_cast<double>(brick.values() * element_bytes());
      const auto turns = static_cast<double>(divide_up<Index>(planes * brick.cluster, limits_.multiprocessors));
      const double busiest = block_bytes * turns + (brick.cluster > 1 ? tuning::kClusterBytes * (turns + 1) : 0);
      if (busiest >= least || block_bytes > tuning::kLargestPlaneShare * room ||
          brick.values() > tuning::kMostBrickValues)
        continue;
      least = busiest;
      best = brick;
    }
    return best;
  }

  bool rows_come_first() const { return sweeps_[0].axis > sweeps_[2].axis; }

  bool can_cut() const {
    if (sweeps_.size() != 3 || problem_.in_place || problem_.precision == Precision::f16) return false;
    for (std::size_t index = 0; index < 3; ++index)
      if (!can_join(index) || sweeps_[index].recipe.operation != kernels::Operation::dft) return false;
    const Sweep& middle = sweeps_[1];
    const auto [slowest, fastest] = std::minmax(sweeps_[0].axis, sweeps_[2].axis);
    const LocalArray between = array_after(1);
    const bool has_room = rows_come_first() || problem_.overwrite_input || between.bytes <= strategy_.spare_bytes;
    return middle.before == middle.after && middle.recipe.type == 0 &&
           problem_.lengths[middle.axis] == between.box[middle.axis].size() && slowest < middle.axis &&
           middle.axis < fastest && is_rows(middle.after.distribution.shape, fastest) && !stays_in_l2(between) &&
           has_room;
  }

  std::optional<Cut> best_cut() const {
    if (!can_cut()) return {};
    const LocalArray between = array_after(1);
    const Edge row = edge_of(sweeps_[rows_come_first() ? 0 : 2], between);
    const Edge column = edge_of(sweeps_[rows_come_first() ? 2 : 0], between);
    const int length = sweeps_[1].recipe.points;
    const double bytes = tuning::kBrickShare * limits_.shared_bytes_a_block;
    std::optional<Cut> best;
    for (int digit = 2; digit <= kernels::kLargestRadix; ++digit) {
      const int other = length / digit;
      if (length % digit != 0 || other < 2 || other > kernels::kLargestRadix) continue;
      for (const int run : {kLineBytes, kLineBytes / 2}) {
        const auto rows = in_cluster({{row, {digit, digit}}}, bytes);
        const auto columns = in_cluster({{column, {other, other}}, run / element_bytes()}, bytes);
        if (!rows || !columns || (rows->cluster > 1 && rows->waste() > 0)) continue;
        if (row.stored * element_bytes() * digit % run != 0) continue;  // misaligned, its columns take 1.6 to 2.2
        const double idle =
            static_cast<double>(kernels::round_up<Index>(row.stored, kWarp)) / static_cast<double>(row.stored) - 1;
        const double cost = cost_of(*rows) + cost_of(*columns) + tuning::kBrickRunCost * kLineBytes / run +
                            tuning::kIdleLaneCost * idle * idle * digit * element_bytes() / 256;
        if (cost < (best ? best->cost : tuning::kDearestCut)) best = {digit, *rows, *columns, cost};
      }
    }
    return best;
  }

  // Beyond a pass.
  double cost_of(const Brick& brick) const {
    const auto digit_bytes = static_cast<double>(brick.edges[1].points * element_bytes());
    const auto block_bytes = static_cast<double>(brick.values() * element_bytes());
    return tuning::kClusterCost * std::log2(brick.cluster) + tuning::kDigitCost * std::pow(digit_bytes / 256, 1.5) +
           brick.waste() + tuning::kTinyBrickCost * (8 << 10) / block_bytes;
  }

  // The brick of rows moves its points, so that the other can work in place.
  std::vector<Sweep> cut_in_two(const Cut& cut) const {
    Chain digits =
        dft_chain(sweeps_[1], {cut.rows_digit, sweeps_[1].recipe.points / cut.rows_digit}, problem_.arithmetic_bytes());
    if (!rows_come_first()) digits = mirrored(digits);
    return {joined(sweeps_[0], digits[0], rows_come_first() ? cut.rows : cut.columns),
            joined(digits[1], sweeps_[2], rows_come_first() ? cut.columns : cut.rows)};
  }

  std::vector<Sweep> sweeps_;
  const Problem& problem_;
  const Strategy& strategy_;
  const DeviceLimits& limits_;
  int rank_;
};

}  // namespace

std::vector<Sweep> with_bricks(std::vector<Sweep> sweeps, const Problem& problem, const Strategy& strategy, int rank) {
  if (!strategy.limits.is_gpu() || problem.is_line) return sweeps;
  return Mason(std::move(sweeps), problem, strategy, rank).run();
}

}  // namespace fleetfft
