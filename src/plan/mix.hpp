// A pointwise step, checked against its problem and turned into a kernel's recipe and tables.
#pragma once

#include "fleetfft/shells.hpp"
#include "kernels/mix_recipe.cuh"
#include "plan/problem.hpp"

namespace fleetfft {

struct Mix {
  std::string name;
  kernels::MixRecipe recipe;  // its formula; lowering adds its tiles
  std::array<std::vector<std::complex<double>>, kernels::kSpaceAxes> tables{};
  std::array<int, kernels::kSpaceAxes> periods{};
  double shift = 0;
  Code code{};
  std::vector<double> squared_edges{};
  int copies = 1;  // of each shell's sums
  int nyquist = 0;

  Index shells() const { return std::ssize(squared_edges) - 1; }
};

// `problem` has the fields that the step is given, on an axis of their own. Refuses a step that does not fit it.
Mix make_mix(const Pointwise& step, const Problem& problem);
Mix make_shell_mix(const ShellOptions& shells, const Problem& problem);

}  // namespace fleetfft
