// Shell sums. A thread takes modes in the order of rising |k|, so it mostly stays in one shell or moves on to the next.
// It sums each run of modes in registers, and adds only the run's sums to the totals.
#pragma once

#include "op_arguments.cuh"

namespace fleetfft::kernels {

struct ShellRun {
  static constexpr int kNoBin = -1;

  // The run's shell holds the values of |k|^2 from `low` up to `high`. It starts out empty, so the first mode searches.
  int edge = 0;                                             // the number of `low` in FormulaArguments::squared_edges
  double low = __builtin_bit_cast(double, 0x7ffULL << 52);  // infinity
  double high = __builtin_bit_cast(double, ~0ULL);          // NaN, which no value reaches
  int bin = kNoBin;
  double sums[kShellSums] = {};
  double* on_chip = nullptr;  // the block's own totals of the power; see OpRecipe::chip_sums
};

// One mode's share of the sums.
struct ShellTerm {
  double square;        // |k|^2
  double square_along;  // the part of that along the line of sight
  double modes;         // 2 if it also stands for its mirror image, or else 1
  Complex<double> power;
};

template <class Block>
struct ShellSummation {
  const FormulaRecipe& recipe;
  const FormulaArguments& arguments;

  KERNEL_INLINE double edge(int number) const { return Block::constant(arguments.squared_edges + number); }

  KERNEL_INLINE unsigned bins() const { return arguments.shells * arguments.mu_bins; }
  // Each copy of the totals has all the bins of one sum, and then those of the next.
  KERNEL_INLINE double* total(int sum, unsigned bin) const {
    return arguments.results + ((Block::copy_among(arguments.copies) * recipe.sums_per_shell() + sum) * bins() + bin);
  }

  KERNEL_INLINE void find_shell(ShellRun& run, double square) const {
    constexpr int kMostSteps = 3;
    for (int step = 0; step < kMostSteps && square >= run.high; ++step) {
      run.low = run.high;
      run.high = edge(++run.edge + 1);
    }
    if (square < run.low || square >= run.high) {
      run.edge = 0;
      for (unsigned left = arguments.shells + 2; left > 1; left -= left / 2)
        if (edge(run.edge + left / 2) <= square) run.edge += left / 2;
      run.low = edge(run.edge);
      run.high = edge(run.edge + 1);
    }
  }

  KERNEL_INLINE void add(ShellRun& run, const ShellTerm& term) const {
    find_shell(run, term.square);
    const unsigned shell = run.edge - 1;
    int bin = shell;
    // k = 0 has no direction, so it counts for mu = 0 and has no multipoles.
    const bool is_directed = recipe.line_of_sight != kNoAxis && term.square != 0;
    const double mu2 = is_directed ? term.square_along / term.square : 0;
    const double mu = is_directed ? Block::square_root(mu2) : 0;
    if (shell >= arguments.shells) {
      bin = ShellRun::kNoBin;
    } else if (recipe.line_of_sight != kNoAxis) {
      const auto mu_bin = static_cast<unsigned>(mu * arguments.mu_bins * (1 + 1e-12));  // an edge is in the upper bin
      bin = shell * arguments.mu_bins + (mu_bin < arguments.mu_bins ? mu_bin : arguments.mu_bins - 1);
    }
    if (bin != run.bin) {
      end(run, false);
      run.bin = bin;
    }

    run.sums[kRealPower] += term.power.re;
    run.sums[kImaginaryPower] += term.power.im;
    if (is_directed) {
      run.sums[kQuadrupole] += term.power.re * (3 * mu2 - 1) / 2;
      run.sums[kHexadecapole] += term.power.re * ((35 * mu2 - 30) * mu2 + 3) / 8;
    }
    if (arguments.counts_modes == 0) return;
    run.sums[kModes] += term.modes;
    run.sums[kWavenumbers] += term.modes * Block::square_root(term.square);
    run.sums[kMu] += term.modes * mu;
  }

  // With `together`, the lanes of a warp all end their runs now, and may well be in one bin.
  KERNEL_INLINE void end(ShellRun& run, bool together) const {
    if (run.bin != ShellRun::kNoBin) {
      const auto add_to_total = [&](int sum) { Block::accumulate(total(sum, run.bin), run.sums[sum], together); };
      UNROLL
      for (int sum = kRealPower; sum < kRealPower + recipe.power_sums(); ++sum) {
        if (run.on_chip == nullptr)
          add_to_total(sum);
        else
          Block::accumulate(run.on_chip + ((sum - kRealPower) * bins() + run.bin), run.sums[sum], together);
      }
      if (arguments.counts_modes != 0) {
        add_to_total(kModes);
        add_to_total(kWavenumbers);
        if (recipe.line_of_sight != kNoAxis) add_to_total(kMu);
      }
    }
    UNROLL
    for (double& sum : run.sums) sum = 0;
  }

  // Adds entry `index` of a block's own totals to the job's.
  KERNEL_INLINE void hand_in(const double* on_chip, unsigned index) const {
    if (on_chip[index] != 0) Block::accumulate(total(kRealPower, index), on_chip[index], false);
  }
};

}  // namespace fleetfft::kernels
