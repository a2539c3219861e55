#include "plan/request/shell_op.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "plan/request/wavenumbers.hpp"
#include "support/fail.hpp"

namespace fleetfft {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

void check_shell_options(const ShellOptions& shells, const Problem& problem) {
  for (const int order : {shells.assignment_order, shells.other_assignment_order.value_or(0)})
    if (order < 0 || order > 4) refuse("the assignment order is {}; it must be 0 to 4", order);
  if (shells.other_assignment_order && !shells.cross) refuse("other_assignment_order needs cross shells");
  if (shells.binned == Basis::field && (shells.cross || shells.assignment_order != 0))
    refuse("shells that bin a field take no second spectrum and no assignment order");
  if (shells.mu_bins < 1) refuse("there are {} bins of mu; give 1 or more", shells.mu_bins);
  if (shells.mu_bins > 1 && !shells.line_of_sight) refuse("bins of mu need a line of sight");
  if (const std::optional<int> axis = shells.line_of_sight;
      axis && (*axis < 0 || *axis + 1 >= problem.axes || !problem.kinds[*axis + 1]))
    refuse("the line of sight is axis {}, which is not one of the transformed axes", *axis);
}

void set_edges(PointwiseOp& op, std::vector<double> edges) {
  constexpr Index kMostBinsOfAllCopies = 1 << 12;  // the host fetches them all
  constexpr Index kMostCopies = 64;
  if (edges.empty()) edges = {0, kInfinity};
  if (edges.size() < 2 || std::ssize(edges) > kMostShells + 1)
    refuse("there are {} shell edges; give 2 to {}, or none", edges.size(), kMostShells + 1);
  for (std::size_t edge = 0; edge < edges.size(); ++edge) {
    if (!(edge == 0 ? edges[0] >= 0 : edges[edge] > edges[edge - 1]))
      refuse("shell edge {} is {}; the edges must rise from 0 or more", edge, edges[edge]);
    // The edge is lowered slightly, so that a mode exactly on it falls in the shell above, however its wavenumber
    // rounds.
    op.squared_edges.push_back(std::pow(edges[edge] / op.wavenumber_unit, 2) * (1 - 1e-12));
  }
  const Index bins = op.shells() * op.mu_bins;
  if (bins > kMostShells)
    refuse("{} shells with {} bins of mu are more than {} sums", op.shells(), op.mu_bins, kMostShells);
  op.copies =
      static_cast<int>(std::bit_floor<std::size_t>(std::clamp<Index>(kMostBinsOfAllCopies / bins, 1, kMostCopies)));
}

// For each mode along one of the problem's axes, the square of its wavenumber and its weight.
std::vector<PointwiseOp::Entry> shell_table(const ShellOptions& shells, const Problem& problem, int axis,
                                            const Wavenumbers& modes, double unit) {
  const int order = shells.assignment_order + shells.other_assignment_order.value_or(shells.assignment_order);
  const bool splits_nyquist = 2 * problem.cutoffs[axis] == problem.lengths[axis];
  // The zeros that pad a spectrum are no modes, so they lie beyond every shell.
  std::vector<PointwiseOp::Entry> table(modes.count(), kInfinity);
  const Index count = problem.cutoffs[axis] < 0 ? std::min(modes.count(), problem.modes(axis)) : modes.count();
  for (Index index = 0; index < count; ++index) {
    const long double window = std::pow(sinc(modes.k(index) * modes.spacing() / 2), order);
    table[index] = {std::pow(modes.k(index) / unit, 2), (splits_nyquist && modes.is_nyquist(index) ? 2 : 1) / window};
  }
  return table;
}

std::vector<PointwiseOp::Entry> distance_table(const Problem& problem, int axis, double spacing) {
  std::vector<PointwiseOp::Entry> table;
  for (Index index = 0; index < problem.shape[axis]; ++index) {
    const Index cells = index < problem.lengths[axis] ? std::min(index, problem.lengths[axis] - index) : -1;
    table.emplace_back(cells < 0 ? kInfinity : std::pow(static_cast<double>(cells) * spacing, 2), 1);
  }
  return table;
}

}  // namespace

std::array<double, kernels::kShellSums> totals_of(Index bin, const PointwiseOp& op, const double* results) {
  std::array<double, kernels::kShellSums> totals{};
  for (Index row = 0; row < Index{op.copies} * op.recipe.sums_per_shell(); ++row)
    totals[row % op.recipe.sums_per_shell()] += results[row * op.shells() * op.mu_bins + bin];
  return totals;
}

PointwiseOp make_shell_op(const ShellOptions& shells, const Problem& problem) {
  const BoxLengths box = checked_box(shells.box, problem.axes - 1);
  check_shell_options(shells, problem);
  const bool on_field = shells.binned == Basis::field;
  PointwiseOp op{"shell sum",
                 {.form = kernels::OpForm::shells,
                  .outputs = 0,
                  .on_field = on_field,
                  .reads_stored = shells.cross,
                  .conjugates = 1,
                  .line_of_sight = shells.line_of_sight.value_or(kernels::kNoAxis)}};
  op.wavenumber_unit = std::ldexp(1.0, (on_field ? 1 : -1) * std::ilogb(std::ranges::max(box)));
  op.mu_bins = shells.mu_bins;
  set_edges(op, shells.edges);
  if (!on_field) mark_mirror_images(op, problem);
  for (int axis = 1; axis < problem.axes; ++axis) {
    if (!problem.kinds[axis]) continue;
    if (problem.kinds[axis] != Kind::dft) refuse("the {} needs a dft along axis {}", op.name, axis - 1);
    const Wavenumbers modes(problem, axis, box[axis - 1]);
    op.recipe.tabled |= 1 << (axis - 1);
    op.tables[axis - 1] = on_field ? distance_table(problem, axis, modes.spacing() / op.wavenumber_unit)
                                   : shell_table(shells, problem, axis, modes, op.wavenumber_unit);
  }
  return op;
}

}  // namespace fleetfft
