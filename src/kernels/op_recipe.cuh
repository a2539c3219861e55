// The recipe of a pointwise op, which is what an operator does between transforms: a function of the values that its
// fields have at one point or mode. recipe.cuh has the rules that all recipes follow.
#pragma once

#include "base.cuh"

namespace fleetfft::kernels {

inline constexpr int kMaxFields = 16;
inline constexpr int kMaxTerms = 32;
inline constexpr int kMaxFormulas = 4;
inline constexpr int kMaxParameters = 32;
inline constexpr int kMaxStored = 8;
inline constexpr int kMaxTables = 8;
inline constexpr int kMaxSums = 16;
inline constexpr int kSpaceAxes = 3;
inline constexpr int kNoAxis = -1;

// Which thread of a block works on which line. A block works on `lines_per_block` lines at a time, and takes several
// rounds if the tile has more lines, or a line more items than threads.
struct ThreadMapping {
  int along_points = 0;  // neighbouring threads take neighbouring points (for rows), not neighbouring lines (columns)
  int threads_per_line = 1;
  int lines_per_block = 1;

  constexpr int rounds(int lines, int items) const {
    return divide_up(lines, lines_per_block) * divide_up(items, threads_per_line);
  }
};

// The kinds of formula. Each axis may have a table with one entry per index. Below, t is the sum of the axes' entries
// and FormulaArguments::shift.
enum class OpForm : int {
  none,
  product,       // multiplies by the product of the entries, which are complex
  sum,           // multiplies by t
  reciprocal,    // divides by t, and gives zero where t is zero
  threshold,     // gives zero where t is positive
  stored,        // multiplies by the caller's array of factors
  differential,  // sums the derivatives that FormulaRecipe::terms lists; here and in the next two, entries are
                 // wavenumbers
  projection,    // removes the component along k, which leaves a field free of divergence
  code,          // runs the user's statements
  bilinear,      // sums the products that FormulaRecipe::terms lists
  shells,        // sums the power in shells of |k|; an entry is k^2 and a weight, in fp64
  tridiagonal,   // solves along whole lines with t added to the diagonal, in fp64; it is alone in its op
  power,         // gives the squared magnitude times the field's parameter, for the stores to sum; it is alone too
};

// One term of a bilinear op: out[output] += weight * in[left] * in[right]. In a differential op, `right` is an
// axis, and i k along it takes the place of in[right]. With kNoAxis the term has no derivative.
struct OpTerm {
  int output = 0;
  int left = 0;
  int right = 0;
  struct Weight {
    int words[2];
  } weight{};  // the bits of a double, since a recipe may hold only 4-byte members
};

// The sums of one shell, in their order. The last three are kept only with a line of sight. Those of the power follow
// each other, and the rest do not depend on the data.
enum ShellSum : int { kModes, kWavenumbers, kRealPower, kImaginaryPower, kQuadrupole, kHexadecapole, kMu, kShellSums };

// What one step of an operator computes.
struct FormulaRecipe {
  OpForm form = OpForm::none;
  int inputs = 1;                   // fields that it reads
  int outputs = 1;                  // fields that it writes
  int repeats = 1;                  // in an op that joins fields, a formula for one field is applied to this many
  int on_field = 0;                 // it acts on points and not on modes, so its tables are of coordinates
  int tabled = 0;                   // bit a is set if axis a has a table
  int dimensions = 0;               // the components of the vector field that is projected
  int components[kSpaceAxes] = {};  // the axis of each of those components
  int projects = 0;                 // it projects its sums of derivatives, with k multiplied by the shift
  int term_count = 0;
  OpTerm terms[kMaxTerms] = {};
  int scaled = 0;                     // inputs and outputs are multiplied by FormulaArguments::scales
  int records = 0;                    // mode 0 of each field is written to FormulaArguments::results, for the host
  int reads_stored = 0;               // how many of the caller's stored arrays it reads
  int first_stored = 0;               // the number of the first among the operator's
  int conjugates = 0;                 // the stored factors are conjugated
  int real_factors = 0;               // bit i is set if its stored array i is real
  int even = 0;                       // bit a is set if the factors are even along axis a, and stored for n >= 0 only
  int halved_axis = kNoAxis;          // the axis of which a real transform keeps half the modes
  int line_of_sight = kNoAxis;        // for shells: mu is the cosine of the angle between k and this axis
  int sums = 0;                       // how many sums user code adds to
  int first_sum = 0;                  // the number of the first among the operator's
  int table_starts[kMaxTables] = {};  // of user code's tables, in FormulaArguments::user_tables

  constexpr bool joins_fields() const { return inputs > 1 || outputs > 1; }
  constexpr int sums_per_shell() const { return line_of_sight == kNoAxis ? kQuadrupole : kShellSums; }
  // A mode and its mirror image are conjugates, so on a halved axis the imaginary parts cancel and are not summed.
  constexpr bool has_imaginary_power() const { return (reads_stored != 0 || on_field != 0) && halved_axis == kNoAxis; }
  constexpr int power_sums() const {
    return line_of_sight != kNoAxis ? kMu - kRealPower : has_imaginary_power() ? 2 : 1;
  }
};

// What one launch of a tridiagonal solve does. A line that is cut into parts takes the last three in turn, with an
// exchange on each side of the middle one; tridiagonal.cuh explains them.
enum class SolveRole : int { whole, condense, interfaces, substitute };

struct SolveRecipe {
  SolveRole role = SolveRole::whole;
  int segment_points = 0;  // that one thread eliminates; 0 if the op is no solve
  int singular = 0;        // the rows sum to zero, so a line whose t is zero has a constant in its null space
  int spare_axis = 0;      // along which the interface planes have spare lines; 0 counts the fields
};

// The shared memory of a solve besides its tile, for each thread and for each line.
inline constexpr int kLinkBytes = 64;
inline constexpr int kLineSumsBytes = 48;

// An op applies the formulas of neighbouring steps one after another, in registers.
struct OpRecipe {
  int count = 0;  // of formulas; 0 if the pass has no op
  FormulaRecipe formulas[kMaxFormulas] = {};
  int inputs = 1;   // fields that the op reads
  int outputs = 1;  // fields that the op writes

  int axis = 0;             // the axis along which the lines run
  int real = 0;             // the values are real
  int pair_axis = kNoAxis;  // the two parts of a complex value are two reals, neighbours along this axis
  int point_step = 1;       // above 1, each line is one factor of a split axis, and has every so many of its modes
  int length = 0;           // values per line
  int points = 0;           // values per line in one tile; below `length` if lines are taken in chunks
  int lines = 0;            // lines per field in one tile
  int pitch = 0;            // values from one line to the next in shared memory
  ThreadMapping mapping{};
  SolveRecipe solve{};
  ThreadMapping binning{};  // for shell sums: of the threads that each take a stretch of a line
  int chip_sums = 0;        // for shell sums: the doubles after the tile, if a block has totals of its own there

  constexpr bool joins_fields() const { return inputs > 1 || outputs > 1; }
  constexpr bool solves() const { return formulas[0].form == OpForm::tridiagonal; }
  constexpr bool sums_fields() const { return formulas[0].form == OpForm::power; }
  constexpr bool sums_shells() const { return count != 0 && formulas[count - 1].form == OpForm::shells; }
  constexpr int points_per_thread() const {
    return larger(mapping.rounds(lines, points) * inputs, solve.segment_points);
  }

  constexpr int tile_bytes(int real_bytes) const { return round_up(inputs * lines * pitch * 2 * real_bytes, 16); }

  // These two are for a solve.
  constexpr int segments() const { return divide_up(points, solve.segment_points); }
  constexpr int solve_bytes(int real_bytes) const {
    return tile_bytes(real_bytes) + lines * (segments() * kLinkBytes + kLineSumsBytes);
  }
};

}  // namespace fleetfft::kernels
