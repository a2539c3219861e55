// Evaluates pointwise ops: finds the indices and table entries of a value, and applies the op's formulas to it.
#pragma once

#include "formulas.cuh"

namespace fleetfft::kernels {

// All that the values of one line have in common. It is computed once per line, because the compiler would not remove
// the repeated work by itself.
template <class T>
struct OpLine {
  Place<T> places[kMaxFormulas][2];  // the second of each is used only with OpRecipe::pair_axis
  const void* tables[kMaxFormulas];  // of the axis along which the line runs
  int begin;                         // the global index of the line's first point
  LineSums sums;
};

// A parameter `auto formula` numbers one of the op's formulas. It is a compile-time constant on the GPU.
template <class Block>
struct OpEvaluator : Formulas<Block> {
  using Block::op_arguments;
  using Block::op_recipe;
  using typename Formulas<Block>::T;
  using typename Formulas<Block>::Value;

  // Lines are numbered in C order: by field, then by the two other axes. A split axis has the other factor's loop in
  // its own place.
  KERNEL_INLINE OpLine<T> line_numbered(unsigned number) const {
    int counts[kSpaceAxes];
    int begin = op_arguments.begins[1 + op_recipe.axis];
    UNROLL
    for (int loop = kSpaceAxes - 1; loop >= 0; --loop) {
      if (loop == op_recipe.axis) begin += number % op_recipe.point_step, number /= op_recipe.point_step;
      const unsigned rest = loop == 0 ? 0 : op_arguments.counts[loop].quotient(number);
      counts[loop] = static_cast<int>(number - rest * op_arguments.counts[loop].value);
      number = rest;
    }
    OpLine<T> line{{}, {}, begin, {}};
    UNROLL
    for (int formula = 0; formula < op_recipe.count; ++formula) {
      const FormulaArguments& arguments = op_arguments.formulas[formula];
      line.tables[formula] = arguments.tables[op_recipe.axis];
      UNROLL
      for (int part = 0; part < parts(); ++part) {
        Place<T>& place = line.places[formula][part] = start_of_field(formula, op_arguments.begins[0] + counts[0]);
        UNROLL
        for (int axis = 0; axis < kSpaceAxes; ++axis) {
          if (axis == op_recipe.axis) continue;
          const int count = counts[axis < op_recipe.axis ? axis + 1 : axis];
          const int index = op_arguments.begins[1 + axis] + (axis == op_recipe.pair_axis ? 2 * count + part : count);
          take_axis(formula, place, axis, arguments.tables[axis], index, 0);
        }
      }
    }
    return line;
  }

  // Applies the op at point `base + step` of the line, where `step` is a compile-time constant. `out` has room for
  // kMaxFields values.
  KERNEL_INLINE void apply(OpLine<T>& line, int base, int step, const Value* in, Value* out) const {
    Value between[kMaxFields];
    this->each_formula([&](auto formula) {
      apply_one(formula, line, base, step, formula == 0 ? in : between, out);
      const FormulaRecipe& own = op_recipe.formulas[formula];
      UNROLL
      for (int field = 0; formula + 1 < op_recipe.count && field < own.outputs * own.repeats; ++field)
        between[field] = out[field];
    });
  }

  KERNEL_INLINE void apply_one(auto formula, OpLine<T>& line, int base, int step, const Value* in, Value* out) const {
    const FormulaRecipe& own = op_recipe.formulas[formula];
    UNROLL
    for (int part = 0; part < parts(); ++part) {
      Place<T> place = line.places[formula][part];
      const bool is_paired = op_recipe.pair_axis == op_recipe.axis;
      const int width = is_paired ? 2 : op_recipe.point_step;
      take_axis(formula, place, op_recipe.axis, line.tables[formula], line.begin + base * width,
                step * width + (is_paired ? part : 0));
      UNROLL
      for (int field = 0; field < own.repeats; ++field) {
        op_recipe.real == 0 ? evaluate(formula, place, line.sums, in + field, out + field)
                            : evaluate_part(formula, place, part, line.sums, in + field, out + field);
        ++place.field;
        place.stored += op_arguments.formulas[formula].stored_strides[0];
      }
    }
  }

  // Adds a thread's sums to the totals, after its last point of the line.
  KERNEL_INLINE void add_up(OpLine<T>& line) const {
    UNROLL
    for (int formula = 0; formula < op_recipe.count; ++formula) {
      const FormulaRecipe& own = op_recipe.formulas[formula];
      if (own.form == OpForm::shells)
        ShellSummation<Block>{own, op_arguments.formulas[formula]}.end(line.sums.shell, true);
      if (own.sums == 0) continue;
      double* const totals = op_arguments.formulas[formula].results + Block::copy_among(kSumCopies) * kMaxSums;
      UNROLL
      for (int sum = own.first_sum; sum < own.first_sum + own.sums; ++sum)
        Block::accumulate(totals + sum, line.sums.of_user_code[sum], true);
    }
  }

  KERNEL_INLINE int parts() const { return op_recipe.pair_axis == kNoAxis ? 1 : 2; }

  KERNEL_INLINE Place<T> start_of_field(int formula, int field) const {
    const FormulaArguments& arguments = op_arguments.formulas[formula];
    return {.field = field,
            .product = {1, 0},
            .sum = static_cast<T>(arguments.shift),
            .stored = arguments.stored_origin + field * arguments.stored_strides[0],
            .weight = 1,
            .modes = 1,
            .is_origin = op_recipe.formulas[formula].records != 0};
  }

  template <class Entry>
  static KERNEL_INLINE Entry entry(const void* table, int base, int step) {
    return Block::constant(static_cast<const Entry*>(table) + base + step);
  }

  KERNEL_INLINE void take_axis(int formula, Place<T>& place, int axis, const void* table, int base, int step) const {
    const FormulaRecipe& own = op_recipe.formulas[formula];
    const FormulaArguments& arguments = op_arguments.formulas[formula];
    const int index = place.index[axis] = base + step;
    const int period = arguments.periods[axis];
    const int n = place.n[axis] = index - (2 * index < period ? 0 : period);
    const unsigned stored = (own.even >> axis & 1) == 0 ? index : n < 0 ? -n : n;
    place.stored += stored * arguments.stored_strides[1 + axis];
    place.is_origin &= step == 0 && base == 0;
    if (axis == own.halved_axis && index != 0 && index != arguments.nyquist) place.modes = 2;
    if ((own.tabled >> axis & 1) != 0) {
      if (own.form == OpForm::product) {
        place.product = place.product * entry<Value>(table, base, step);
      } else if (own.form == OpForm::shells) {
        const auto both = entry<Complex<double>>(table, base, step);
        place.square += both.re;
        place.weight *= both.im;
        if (axis == own.line_of_sight) place.square_along = both.re;
      } else if (own.form == OpForm::tridiagonal) {
        place.square += entry<double>(table, base, step);
      } else {
        place.sum += place.k[axis] = entry<T>(table, base, step);
      }
    }
  }

  // Real values may come in pairs as the parts of complex ones, so the formula is applied to one part.
  KERNEL_INLINE void evaluate_part(auto formula, const Place<T>& place, int part, LineSums& sums, const Value* in,
                                   Value* out) const {
    const FormulaRecipe& own = op_recipe.formulas[formula];
    Value reals[kMaxFields];
    Value results[kMaxFields];
    UNROLL
    for (int field = 0; field < own.inputs; ++field) reals[field] = {part == 0 ? in[field].re : in[field].im, 0};
    evaluate(formula, place, sums, reals, results);
    UNROLL
    for (int field = 0; field < own.outputs; ++field)
      out[field] = part == 0 ? Value{results[field].re, 0} : Value{out[field].re, results[field].re};
  }

  KERNEL_INLINE void evaluate(auto formula, const Place<T>& place, LineSums& sums, const Value* in, Value* out) const {
    const FormulaRecipe& own = op_recipe.formulas[formula];
    const double* scales = op_arguments.formulas[formula].scales;
    Value scaled[kMaxFields];
    UNROLL
    for (int field = 0; own.scaled != 0 && field < own.inputs; ++field)
      scaled[field] = in[field] * static_cast<T>(scales[kIn]);
    this->compute(formula, place, sums, own.scaled != 0 ? scaled : in, out);
    UNROLL
    for (int field = 0; own.scaled != 0 && field < own.outputs; ++field)
      out[field] = out[field] * static_cast<T>(scales[kOut]);
  }
};

}  // namespace fleetfft::kernels
