// What each OpForm computes from the values at one place.
#pragma once

#include "arguments.cuh"
#include "shells.cuh"

namespace fleetfft::kernels {

// What a formula knows about the place of a value. Each OpForm uses only a few of the members, and the compiler drops
// the rest.
template <class T>
struct Place {
  int index[kSpaceAxes] = {};
  int n[kSpaceAxes] = {};
  T k[kSpaceAxes] = {};  // the table entries, which are wavenumbers or coordinates
  int field = 0;
  Complex<T> product = {};  // of the table entries
  T sum = 0;                // of the table entries and the shift
  Offset stored = 0;        // the offset in the caller's stored arrays
  double square = 0;        // for shells: |k|^2; for a solve: the sum of the table entries
  double square_along = 0;  // for shells: the part of that along the line of sight
  double weight = 0;        // for shells: the product of the axes' weights
  double modes = 0;         // 2 if the mode also stands for its mirror image, or else 1
  bool is_origin = false;   // this is mode 0, and the formula records it
};

// What a thread has summed at its points of one line.
struct LineSums {
  double of_user_code[kMaxSums] = {};
  ShellRun shell;
};

template <class Block>
struct Formulas : Block {
  using Block::op_arguments;
  using Block::op_recipe;
  using T = typename Block::Real;
  using Value = Complex<T>;

  KERNEL_INLINE void compute(auto formula, const Place<T>& place, LineSums& sums, const Value* in, Value* out) const {
    const FormulaRecipe& own = op_recipe.formulas[formula];
    const FormulaArguments& arguments = op_arguments.formulas[formula];
    RECIPE_IF (op_recipe.formulas[formula].form == OpForm::product) {
      out[0] = in[0] * place.product;
    } else RECIPE_IF (op_recipe.formulas[formula].form == OpForm::sum) {
      out[0] = in[0] * place.sum;
    } else RECIPE_IF (op_recipe.formulas[formula].form == OpForm::reciprocal) {
      if (place.is_origin) reinterpret_cast<Complex<double>*>(arguments.results)[place.field] = {in[0].re, in[0].im};
      out[0] = in[0] * inverse_or_zero(place.sum);
    } else RECIPE_IF (op_recipe.formulas[formula].form == OpForm::threshold) {
      out[0] = place.sum > 0 ? Value{} : in[0];
    } else RECIPE_IF (op_recipe.formulas[formula].form == OpForm::stored) {
      const Value factor = stored_value(own, place, 0);
      out[0] = own.real_factors != 0 ? in[0] * factor.re : in[0] * factor;
    } else RECIPE_IF (op_recipe.formulas[formula].form == OpForm::code) {
      Value stored[kMaxStored];
      UNROLL
      for (int array = 0; array < own.reads_stored; ++array) stored[array] = stored_value(own, place, array);
      this->call_user_code(formula, place, stored, sums.of_user_code + own.first_sum, in, out);
    } else RECIPE_IF (op_recipe.formulas[formula].form == OpForm::bilinear) {
      multiply_pairs(own, in, out);
    } else RECIPE_IF (op_recipe.formulas[formula].form == OpForm::power) {
      const T power = op_recipe.real != 0 ? in[0].re * in[0].re : in[0].re * in[0].re + in[0].im * in[0].im;
      out[0] = {power * static_cast<T>(op_arguments.parameters[place.field]), 0};
    } else RECIPE_IF (op_recipe.formulas[formula].form == OpForm::shells) {
      ShellSummation<Block>{own, arguments}.add(sums.shell, shell_term(own, place, in[0]));
    } else RECIPE_IF (op_recipe.formulas[formula].form == OpForm::projection) {
      project(own, place, 1, in, out);
    } else {
      differentiate(own, place, static_cast<T>(arguments.shift), in, out);
    }
  }

  static KERNEL_INLINE T inverse_or_zero(T value) {
    const T inverse = Block::reciprocal(value);
    return value == 0 ? 0 : inverse;
  }

  KERNEL_INLINE Value stored_value(const FormulaRecipe& own, const Place<T>& place, int array) const {
    const void* const base = op_arguments.stored[own.first_stored + array];
    if ((own.real_factors >> array & 1) != 0) return {Block::fetch(static_cast<const T*>(base) + place.stored), 0};
    const Value value = Block::fetch(static_cast<const Value*>(base) + place.stored);
    return own.conjugates != 0 ? conjugate(value) : value;
  }

  static KERNEL_INLINE T weight_of(const OpTerm& term) {
    return static_cast<T>(__builtin_bit_cast(double, term.weight));
  }

  static KERNEL_INLINE void differentiate(const FormulaRecipe& own, const Place<T>& place, T k_scale, const Value* in,
                                          Value* out) {
    Value sums[kMaxFields];
    UNROLL
    for (int field = 0; field < own.outputs; ++field) sums[field] = {-T{0}, -T{0}};  // adding to -0 is free
    UNROLL
    for (int index = 0; index < own.term_count; ++index) {
      const OpTerm& term = own.terms[index];
      const Value value = in[term.left] * weight_of(term);
      sums[term.output] = sums[term.output] + (term.right == kNoAxis ? value : times_i(value * place.k[term.right]));
    }
    UNROLL
    for (int field = 0; field < own.outputs; ++field) out[field] = sums[field];
    if (own.projects != 0) project(own, place, k_scale, sums, out);
  }

  // The result does not depend on `k_scale`, which only keeps k^2 in range.
  static KERNEL_INLINE void project(const FormulaRecipe& own, const Place<T>& place, T k_scale, const Value* in,
                                    Value* out) {
    T k[kSpaceAxes] = {};
    UNROLL
    for (int c = 0; c < own.dimensions; ++c) k[c] = place.k[own.components[c]] * k_scale;
    Value along = in[0] * k[0];
    T square = k[0] * k[0];
    UNROLL
    for (int c = 1; c < own.dimensions; ++c) along = along + in[c] * k[c], square += k[c] * k[c];
    const Value share = along * inverse_or_zero(square);
    UNROLL
    for (int c = 0; c < own.dimensions; ++c) out[c] = in[c] - share * k[c];
  }

  static KERNEL_INLINE void multiply_pairs(const FormulaRecipe& own, const Value* in, Value* out) {
    UNROLL
    for (int field = 0; field < own.outputs; ++field) out[field] = {};
    UNROLL
    for (int index = 0; index < own.term_count; ++index) {
      const OpTerm& term = own.terms[index];
      out[term.output] = out[term.output] + in[term.left] * in[term.right] * weight_of(term);
    }
  }

  KERNEL_INLINE ShellTerm shell_term(const FormulaRecipe& own, const Place<T>& place, Value value) const {
    Complex<double> power{value.re, value.im};
    if (own.reads_stored != 0) {
      const Value other = stored_value(own, place, 0);
      power = power * Complex<double>{other.re, other.im};
    } else if (own.on_field == 0) {
      power.re = power.re * power.re + power.im * power.im;
    }
    return {place.square,
            place.square_along,
            place.modes,
            {power.re * place.weight * place.modes, own.has_imaginary_power() ? power.im * place.weight : 0}};
  }
};

}  // namespace fleetfft::kernels
