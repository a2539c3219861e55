#include "fleetfft/shells.hpp"

#include <cmath>
#include <numbers>

#include "plan/request/pipeline.hpp"
#include "plan/request/wavenumbers.hpp"
#include "support/fail.hpp"

namespace fleetfft {
namespace {

OperatorRequest request_for(const ShellOptions& shells) {
  const Ends ends{shells.input, shells.binned};
  return {shells.steps, ends, shells};
}

}  // namespace

Shells::Shells(Ranks ranks, const Shape& shape, Domain domain, Precision precision, const ShellOptions& shells,
               const Options& options)
    : summation_(ranks, shape, domain, precision, options, request_for(shells)) {}

std::vector<Shell> Shells::operator()(Operand<const void> input, const void* other, Stream stream) {
  const PipelineStage& stage = summation_.pipeline().stages.back();
  const PointwiseOp& op = *stage.op;
  if (op.recipe.reads_stored == 0 && other != nullptr) refuse("a second spectrum needs ShellOptions::cross");
  if (op.recipe.reads_stored != 0) summation_.set_stored(other, op.recipe.first_stored);
  summation_(input, nullptr, stream);
  const std::vector<double> sums = summation_.summed_results(stream);

  const auto fields = static_cast<double>(stage.before.problem.shape[0]);
  const long double scale = power_scale(stage);
  const auto scaled = [&](double sum) { return static_cast<double>(sum * scale); };
  shells_.resize(op.shells() * op.mu_bins);
  for (Index bin = 0; bin < std::ssize(shells_); ++bin) {
    const auto [modes, k, re, im, quadrupole, hexadecapole, mu] = totals_of(bin, op, sums.data());
    Shell& shell = shells_[bin];
    shell.power = {scaled(re), scaled(im)};
    shell.quadrupole = scaled(quadrupole);
    shell.hexadecapole = scaled(hexadecapole);
    if (modes == 0) continue;
    shell.modes = std::llround(modes / fields);
    shell.mean_k = k / modes * op.wavenumber_unit;
    shell.mean_mu = mu / modes;
  }
  summation_.counts_modes_ = false;
  return shells_;
}

Shells Plan::make_shells(const ShellOptions& shells) const { return Shells(make_operator_for(request_for(shells))); }

std::vector<double> rounded_shell_edges(const Shape& shape, const BoxLengths& box, double unit) {
  const BoxLengths lengths = checked_box(box, static_cast<int>(shape.size()));
  double corner = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    corner =
        std::hypot(corner, std::floor(static_cast<double>(shape[axis]) / 2) * 2 * std::numbers::pi / lengths[axis]);
  const double last = std::floor(corner / unit * (1 + 1e-12) + 0.5);
  if (!(unit > 0 && last < kMostShells))
    refuse("shells {} wide up to |k| = {} would be more than {}, or none; make them wider", unit, corner, kMostShells);
  std::vector<double> edges{0};
  for (int shell = 0; shell <= last; ++shell) edges.push_back((shell + 0.5) * unit);
  return edges;
}

}  // namespace fleetfft
