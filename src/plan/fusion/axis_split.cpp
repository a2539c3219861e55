#include "plan/fusion/axis_split.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <utility>

#include "kernels/butterfly.cuh"
#include "plan/algorithm/four_step.hpp"
#include "plan/algorithm/radices.hpp"
#include "plan/cost/cheapest.hpp"
#include "plan/cost/tuning.hpp"
#include "plan/fusion/cluster_fusion.hpp"
#include "plan/fusion/l2_fusion.hpp"
#include "plan/fusion/packing.hpp"
#include "plan/lowering/tile_layout.hpp"
#include "plan/schedule/nyquist.hpp"

namespace fleetfft {
namespace {

using namespace tuning;  // for the costs, which count the passes beyond two

// `rows` and `columns` are the cluster tiles of the two passes. Without the first, the rows are L2-fused with their
// factor. Without the second, the other factor is a pass by itself.
struct AxisSplit {
  int rows_factor = 0;
  std::optional<ClusterTile> rows;
  std::optional<ClusterTile> columns;
};

class AxisSplitter {
 public:
  AxisSplitter(std::vector<Sweep> sweeps, const Dataflow& flow, const Strategy& strategy, int rank)
      : sweeps_(std::move(sweeps)),
        flow_(flow),
        strategy_(strategy),
        limits_(strategy.limits),
        link_(link_after(sweeps_, rows_come_first() ? 1 : 0, strategy)),
        between_(dense_array(rows_come_first() ? middle().before : middle().after, link_.exists() ? 0 : rank)),
        element_bytes_(2 * flow.arithmetic_bytes()) {
    if (link_.exists()) between_.box = whole_box(middle().after.distribution.shape);
  }

  std::optional<std::vector<Sweep>> run() {
    const std::optional<AxisSplit> split = !can_split()          ? std::nullopt
                                           : sweeps_.size() == 2 ? best_for_plane()
                                                                 : best_for_volume();
    if (!split) return {};
    return sweeps_for(*split);
  }

 private:
  bool rows_come_first() const { return sweeps_.front().axis > sweeps_.back().axis; }
  const Sweep& rows() const { return rows_come_first() ? sweeps_.front() : sweeps_.back(); }
  const Sweep& middle() const { return sweeps_[rows_come_first() ? 1 : sweeps_.size() - 2]; }
  const Sweep& columns() const { return rows_come_first() ? sweeps_.back() : sweeps_.front(); }
  bool is_real() const { return rows().before.real || rows().after.real; }
  int length() const { return middle().recipe.points; }
  Index row_bytes() const { return edge_of(rows(), between_).stored * element_bytes_; }

  bool commute() const {
    return std::ranges::all_of(sweeps_, [](const Sweep& sweep) { return sweep.before == sweep.after; });
  }

  // The factor that does the digit reversal cannot work in place. If it is in the second pass, the first pass must
  // write to the workspace.
  bool has_room_for_second_pass_to_move() const {
    const Index aligned_bytes = with_aligned_rows(between_, flow_.axes - 1).bytes;
    return (rows_come_first() ? aligned_bytes : between_.bytes) <= strategy_.spare_bytes && flow_.may_take_spare_memory;
  }

  // The same array, but not in the narrow wire's format.
  static State widened(State state) {
    if (std::exchange(state.narrow, false)) state.scalar_bytes *= 2;
    return state;
  }

  bool can_exchange_between_factors() const {
    return sweeps_.size() == 3 && link_.is_on_grid && std::max(link_.cut_axis, link_.gathered_axis) == rows().axis &&
           std::min(link_.cut_axis, link_.gathered_axis) == columns().axis && between_.box[columns().axis].size() > 1 &&
           can_work_across_pieces(middle(), kernels::kIn) && can_work_across_pieces(middle(), kernels::kOut);
  }

  bool can_split() const {
    if ((flow_.signature.in_place && !link_.exists()) || flow_.is_half_precision()) return false;
    for (const Sweep& sweep : sweeps_)
      if (!can_fuse(sweep) || sweep.recipe.operation != kernels::Operation::dft) return false;
    if (link_after(sweeps_, rows_come_first() ? 0 : static_cast<int>(sweeps_.size()) - 2, strategy_).exists() ||
        (link_.exists() && !can_exchange_between_factors()))
      return false;
    return widened(middle().before) == widened(middle().after) && middle().recipe.type == 0 &&
           middle().recipe.length == between_.box[middle().axis].size() && columns().axis <= middle().axis &&
           middle().axis < rows().axis && is_rows(middle().after.distribution.shape, rows().axis) &&
           !stays_in_l2(middle(), between_, limits_);
  }

  bool rows_can_be_fused() const {
    return link_.exists() || rows_come_first() || flow_.signature.overwrite_input || has_room_for_second_pass_to_move();
  }

  // Real rows of odd length could only meet their columns in a ring, and a ring holds whole planes.
  bool can_stride_rows() const {
    if (link_.exists()) return strategy_.outlay == Outlay::overlap;  // it too may take a second share of memory
    if (is_real() && rows().recipe.length % 2 != 0) return false;
    if (rows_come_first()) return commute() || has_room_for_second_pass_to_move();
    // A cluster-fused pass that does the digit reversal cannot work in the input, so the output must be able to take
    // its result.
    return !flow_.signature.overwrite_input || rows().before == rows().after ||
           (is_real() && can_take_nyquist_apart(rows(), rows().axis));
  }

  double cost_of(const ClusterTile& tile) const {
    const double room = limits_.shared_bytes_per_block;
    const double share = static_cast<double>(tile.values() * element_bytes_) / room;
    const double factor_bytes = static_cast<double>(tile.edges[1].points) * element_bytes_;
    const Index lines = kernels::round_up(kernels::divide_up<Index>(tile.edges[0].stored, tile.cluster), tile.grain);
    const bool of_rows = tile.width == 1;
    const double idle =
        of_rows ? static_cast<double>(kernels::round_up<Index>(lines, kWarp)) / static_cast<double>(lines) - 1 : 0;
    if (share > kLargestTileShare || tile.waste() > kMostClusterWaste) return kDearestSplit;

    double cost = kWasteCost * tile.waste() + kTinyTileCost / share;
    const bool is_odd = !std::has_single_bit<unsigned>(tile.cluster);
    if (share * (1 + idle) > kPairedTileShare)
      cost += kLoneTileCost + kThinLoneTileCost * (kLargestTileShare - share) +
              (of_rows || !std::has_single_bit<std::size_t>(tile.values()) ? kAwkwardLoneCost : 0);
    if (factor_bytes > kLargestQuickFactorBytes)
      cost += tile.edges[1].points > kernels::kLargestRadix || factor_bytes > 1.5 * kLargestQuickFactorBytes
                  ? kSecondStageCost
                  : kLargeFactorCost;
    cost += factor_bytes / kLargestQuickFactorBytes * (of_rows ? kIdleLaneCost * idle * idle : kColumnFactorCost);
    if (!of_rows && tile.width * element_bytes_ < kLineBytes) cost += kHalfLineCost * share;
    if (of_rows && tile.edges[0].points > kLongestFastColumn) cost += kLongRowsCost * share;
    if (tile.cluster == 1) return cost;
    if (of_rows && lines * element_bytes_ % kLineBytes != 0) cost += kRaggedShareCost;
    if (is_odd) cost += kOddClusterCost * share;
    return cost +
           (of_rows ? kRowsClusterCost * std::log2(tile.cluster) : kClusterCost * std::min(share, kPairedTileShare));
  }

  void offer_clusters(Cheapest<ClusterTile>& tiles, const Sweep& whole, int factor, int width) const {
    const Index grain = rows_come_first() ? grain_for_link(middle(), link_, whole.axis) : 1;
    for (int cluster = 1; cluster <= limits_.cluster_blocks; ++cluster) {
      const ClusterTile tile{{edge_of(whole, between_), {factor, factor}}, width, cluster, grain};
      tiles.offer(tile, cost_of(tile));
    }
  }

  Cheapest<ClusterTile> tile_of_rows(int factor) const {
    Cheapest<ClusterTile> tiles{kDearestSplit};
    if (factor <= 2 * kernels::kLargestRadix && rows_can_be_fused()) offer_clusters(tiles, rows(), factor, 1);
    return tiles;
  }

  // The tile's runs of neighbouring columns must divide `pitch_bytes`, so that they stay aligned.
  Cheapest<ClusterTile> tile_of_columns(int factor, Index pitch_bytes) const {
    Cheapest<ClusterTile> tiles{kDearestSplit};
    for (const int run : {kLineBytes, kLineBytes / 2})
      if (factor <= kernels::kLargestRadix && pitch_bytes % run == 0)
        offer_clusters(tiles, columns(), factor, run / element_bytes_);
    return tiles;
  }

  // The size of a plane, or of its strided rows, as a fraction of the L2 cache.
  double plane_share(int row_stride) const {
    return static_cast<double>(row_bytes()) * length() / row_stride / static_cast<double>(limits_.l2_bytes);
  }

  double l2_fused_cost(int row_stride) const {
    const double share = plane_share(row_stride);
    if (share > kL2Share) return 1;
    const double cost = kL2FusedCost + kPlaneCost * std::max(share, kSmallPlaneShare);
    if (is_real()) return cost + kRealL2FusedCost;
    const double column_bytes = static_cast<double>(length()) / row_stride * element_bytes_;
    return cost + (row_bytes() % (kLineBytes / 2) == 0
                       ? 0
                       : kRaggedColumnsCost * std::min(1.0, column_bytes / kNarrowTileBytes));
  }

  double strided_rows_cost(int row_stride) const {
    const double cost = kStridedRowsCost * std::log2(row_stride);
    if (row_bytes() % kLineBytes == 0) return cost;
    return cost + (is_real() || row_bytes() % kShortestRun == 0 ? kRaggedStrideCost : kSplitSectorCost);
  }

  std::optional<AxisSplit> best_for_volume() const {
    const double unsplit = l2_fused_cost(1) + kLoneColumnsCost;
    Cheapest<AxisSplit> splits{link_.exists() ? unsplit : std::min(kDearestSplit, unsplit)};
    const bool is_rough = !is_smooth(Index{length()} * columns().recipe.points, 3);
    const double rough_cost = is_rough ? kRoughSplitCost * element_bytes_ / 8 : 0;
    for (int factor = 2; factor < length(); ++factor) {
      if (length() % factor != 0) continue;
      const int other = length() / factor;
      const Cheapest<ClusterTile> of_rows = tile_of_rows(factor);
      const Cheapest<ClusterTile> aligned = tile_of_columns(other, link_.exists() ? 0 : row_bytes() * factor);
      if (of_rows.choice && aligned.choice)
        splits.offer({factor, of_rows.choice, aligned.choice}, of_rows.cost + aligned.cost + rough_cost);
      if (!can_stride_rows()) continue;
      const Cheapest<ClusterTile> of_columns = tile_of_columns(other, 0);
      splits.offer({factor, {}, of_columns.choice},
                   l2_fused_cost(other) + std::max(kLoneColumnsCost, of_columns.cost) + strided_rows_cost(other));
    }
    return splits.choice;
  }

  // In 2D a split pays only where the columns are so long that a tile could hold no more than one sector of each row.
  std::optional<AxisSplit> best_for_plane() const {
    Cheapest<AxisSplit> splits{kNarrowColumnsCost};
    if (length() <= 2 * kLongestFastColumn || plane_share(1) <= 2 * kL2Share) return {};
    for (int factor = 2; factor < length(); ++factor) {
      if (length() % factor != 0 || length() / factor > kLongestFastColumn) continue;
      const Cheapest<ClusterTile> of_rows = tile_of_rows(factor);
      splits.offer({factor, of_rows.choice, {}}, of_rows.cost);
    }
    return splits.choice;
  }

  void put_exchange_between(Sweeps& halves) {
    const int sender = rows_come_first() ? 1 : 0;
    halves[0].after = sweeps_[sender].after;
    halves[1].before = sweeps_[sender + 1].before;
    halves[0].before = sweeps_[0].after = widened(halves[0].after);
    halves[1].after = sweeps_[2].before = widened(halves[1].before);
  }

  // The factor that does the digit reversal goes into the cluster tile of rows if there is one, and else that of
  // columns.
  std::vector<Sweep> sweeps_for(const AxisSplit& split) {
    if (!split.rows && rows_come_first() && commute() &&
        !link_.exists()) {  // with the columns first, no workspace is needed
      std::swap(sweeps_.front().scale, sweeps_.back().scale);
      std::ranges::reverse(sweeps_);
    }
    const bool rows_first = rows_come_first();
    const int other = length() / split.rows_factor;
    Sweeps halves = four_step_dft(
        middle(), split.rows ? std::vector{split.rows_factor, other} : std::vector{other, split.rows_factor},
        flow_.arithmetic_bytes());
    if (!split.rows) halves[1].row_stride = other;
    if (rows_first != split.rows.has_value()) halves = mirrored(halves);
    halves[1].scale = 1;
    halves[1].work_bytes = 0;
    if (link_.exists()) put_exchange_between(halves);

    std::vector<Sweep> sweeps;
    const auto add = [&](const Sweep& first, const Sweep& second, const std::optional<ClusterTile>& tile) {
      if (tile) return sweeps.push_back(fused(first, second, *tile));
      for (const Sweep* sweep : {&first, &second})
        if (sweep != &middle()) sweeps.push_back(*sweep);
    };
    add(rows_first ? rows() : columns(), halves[0], rows_first ? split.rows : split.columns);
    add(halves[1], rows_first ? columns() : rows(), rows_first ? split.columns : split.rows);
    return sweeps;
  }

  std::vector<Sweep> sweeps_;
  const Dataflow& flow_;
  const Strategy& strategy_;
  const DeviceLimits& limits_;
  LinkUse link_;        // between the middle sweep and the columns
  LocalArray between_;  // with an exchange, its box is the whole array's and its bytes are rank 0's
  int element_bytes_;
};

}  // namespace

void split_middle_axis(Dataflow& flow, const Strategy& strategy, int rank) {
  std::vector<Sweep> sweeps = without_packing_copies(flow.sweeps, strategy, 0);  // a factor's lines are short
  if (sweeps.size() != 2 && sweeps.size() != 3) return;
  if (auto split = AxisSplitter(std::move(sweeps), flow, strategy, rank).run()) flow.sweeps = std::move(*split);
}

}  // namespace fleetfft
