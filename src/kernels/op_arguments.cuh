// The run-time half of a pointwise op; op_recipe.cuh has the compile-time half.
#pragma once

#include "op_recipe.cuh"

namespace fleetfft::kernels {

// User code's sums are kept this many times, so that atomic additions collide less.
inline constexpr int kSumCopies = 64;

struct FormulaArguments {
  const void* tables[kSpaceAxes] = {};  // by axis: one entry per index; see OpForm
  const void* user_tables = nullptr;
  double shift = 0;                            // added to the sum of the table entries
  double scales[2] = {1, 1};                   // factors for the inputs (kIn) and for the outputs (kOut)
  Offset stored_origin = 0;                    // the offset in a stored array at which global index 0 would lie
  Offset stored_strides[1 + kSpaceAxes] = {};  // the field first, then the axes
  double* results = nullptr;                   // receives mode 0 of each field, or the copies of the sums
  const double* squared_edges = nullptr;       // the shells' edges as values of |k|^2, between a -1 and a NaN
  int periods[kSpaceAxes] = {};  // the axis's length if its upper half has negative wavenumbers, or else 0
  int nyquist = 0;               // the index on the halved axis, besides 0, that has no mirror image
  unsigned shells = 0;
  unsigned mu_bins = 1;  // in each shell
  unsigned copies = 1;   // of the shells' totals; a power of two
  int counts_modes = 1;  // the shells' sums that do not depend on the data are wanted too
};

// Row k of a tridiagonal system, in pairs that one load each brings.
struct SolveRow {
  Complex<double> couplings;  // of point k in row k - 1, and of point k - 1 in row k; before point 0 comes the last
  Complex<double> excess;     // the sum of the row, and for a singular line the solution for a source of ones
  Complex<double> weights;    // for a singular line: of this row's source in the source's mean, and in the solution's
};

struct SolveArguments {
  const SolveRow* rows = nullptr;
  const int* cuts = nullptr;  // where each part of the axis begins, and then where the last one ends
  void* planes = nullptr;     // the interface planes, two per part; they lie as the formula's stored array would
  int first_part = 0;         // on this rank
  // Along SolveRecipe::spare_axis, each of the first `spare_lines` lines has a spare one `spare_start` further on.
  int spare_lines = 0;
  int spare_start = 0;
};

struct OpArguments {
  Divisor counts[kSpaceAxes];           // the extents that number the lines: the fields, then the two other axes
  int begins[1 + kSpaceAxes] = {};      // the global indices at which this rank's box begins, the field first
  const void* stored[kMaxStored] = {};  // the caller's arrays
  FormulaArguments formulas[kMaxFormulas];
  double parameters[kMaxParameters] = {};  // the values that user code reads as at.parameters
  SolveArguments solve;

  constexpr unsigned lines_per_field() const { return counts[1].value * counts[2].value; }
};

constexpr unsigned used_bytes(const OpRecipe& op) {
  for (int index = 0; index < op.count; ++index)
    if (op.formulas[index].form == OpForm::code || op.solves() || op.sums_fields()) return sizeof(OpArguments);
  return sizeof(OpArguments) - sizeof(SolveArguments) - sizeof(OpArguments::parameters) -
         (kMaxFormulas - op.count) * sizeof(FormulaArguments);
}

}  // namespace fleetfft::kernels
