// A pointwise step, checked against its problem and turned into a kernel's recipe and tables.
#pragma once

#include <span>

#include "fleetfft/pointwise.hpp"
#include "kernels/op_recipe.cuh"
#include "plan/request/problem.hpp"

namespace fleetfft {

struct PointwiseOp {
  using Entry = std::complex<long double>;  // no power of a wavenumber overflows a long double
  struct Row {
    long double lower;
    long double upper;
    long double excess;
  };

  std::string name;
  kernels::FormulaRecipe recipe;
  // An entry for each index of each axis; op_recipe.cuh says how they combine.
  std::array<std::vector<Entry>, kernels::kSpaceAxes> tables{};
  std::array<int, kernels::kSpaceAxes> periods{};
  long double shift = 0;
  long double shift_factor = 0;  // for a shift that can be set at run time: what turns it into the units of `shift`
  std::array<double, 2> scales{1, 1};  // factors on the inputs and on the outputs; see units.hpp
  Code code{};
  int solved_axis = 0;
  std::vector<Row> rows{};     // of a tridiagonal system, in the form that kernels/elimination.cuh describes
  double wavenumber_unit = 1;  // a shell sum's |k| and edges count in this unit
  std::vector<double> squared_edges{};
  int mu_bins = 1;
  int copies = 1;          // the shells' totals are kept this many times, to spread the atomic additions
  int nyquist = 0;         // the index on the halved axis that has no mirror image, besides 0
  Index first_result = 0;  // where its results start among the operator's

  Index shells() const { return std::ssize(squared_edges) - 1; }
  std::span<const kernels::OpTerm> terms() const { return std::span(recipe.terms).first(recipe.term_count); }
};

// Appends a term to a bilinear or differential op, which then has at least the fields that the term names.
void add_term(kernels::FormulaRecipe& recipe, const Term& term);
// If `op` is differential and `next` projects its results with the same wavenumbers, makes `op` do both.
bool absorb_projection(PointwiseOp& op, const PointwiseOp& next);

// The first axis of `problem` counts the fields that the step is given. Refuses a step that does not fit the problem.
PointwiseOp make_op(const Pointwise& step, const Problem& problem);

// Tells an op on a half spectrum which of its modes also stand for their mirror images.
void mark_mirror_images(PointwiseOp& op, const Problem& problem);
long double sinc(long double angle);

}  // namespace fleetfft
