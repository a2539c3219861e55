// The formulas of the mixes.
#pragma once

#include "arguments.cuh"

namespace fleetfft::kernels {

// Where a value lies in the whole array.
struct Place {
  int field;
  int index[kSpaceAxes];
};

// What user code is told. It mirrors the public Site, in the plan's precision.
template <class T>
struct UserSite {
  int index[kSpaceAxes];
  int n[kSpaceAxes];
  T k[kSpaceAxes];
  int field;
  T parameters[kMaxParameters];
};

template <class Block>
struct Mixer : Block {
  using Block::mix_arguments;
  using Block::mixing;
  using T = typename Block::Real;
  using Value = Complex<T>;

  // Lines are numbered in C order: by field, then by the two other axes.
  KERNEL_INLINE Place place_of(unsigned number, int point) const {
    unsigned counts[kSpaceAxes];
    UNROLL
    for (int loop = kSpaceAxes - 1; loop >= 0; --loop) {
      const unsigned rest = loop == 0 ? 0 : mix_arguments.counts[loop].quotient(number);
      counts[loop] = number - rest * mix_arguments.counts[loop].value;
      number = rest;
    }
    Place place{mix_arguments.begins[0] + static_cast<int>(counts[0]), {}};
    UNROLL
    for (int axis = 0; axis < kSpaceAxes; ++axis) {
      const int loop = axis < mixing.axis ? axis + 1 : axis;
      const int width = axis == mixing.pair_axis ? 2 : 1;
      place.index[axis] = mix_arguments.begins[1 + axis] + (axis == mixing.axis ? point : counts[loop]) * width;
    }
    return place;
  }

  KERNEL_INLINE void apply(const Place& place, const Value* in, Value* out) const {
    mixing.real == 0 ? evaluate(place, in, out) : apply_to_reals(place, in, out);
  }

  KERNEL_INLINE void apply_to_reals(Place place, const Value* in, Value* out) const {
    UNROLL
    for (int part = 0; part < (mixing.pair_axis == kNoAxis ? 1 : 2); ++part) {
      Value reals[kMaxFields];
      Value results[kMaxFields];
      UNROLL
      for (int field = 0; field < mixing.inputs; ++field) reals[field] = {part == 0 ? in[field].re : in[field].im, 0};
      UNROLL
      for (int axis = 0; axis < kSpaceAxes; ++axis) place.index[axis] += part == 1 && axis == mixing.pair_axis;
      evaluate(place, reals, results);
      UNROLL
      for (int field = 0; field < mixing.outputs; ++field)
        out[field] = part == 0 ? Value{results[field].re, 0} : Value{out[field].re, results[field].re};
    }
  }

  KERNEL_INLINE void evaluate(const Place& place, const Value* in, Value* out) const {
    RECIPE_IF (mixing.form == MixForm::product) {
      out[0] = in[0] * product_of_entries(place);
    } else RECIPE_IF (mixing.form == MixForm::sum) {
      out[0] = in[0] * sum_of_entries(place);
    } else RECIPE_IF (mixing.form == MixForm::reciprocal) {
      out[0] = divided(place, in[0]);
    } else RECIPE_IF (mixing.form == MixForm::threshold) {
      out[0] = sum_of_entries(place) > 0 ? Value{} : in[0];
    } else RECIPE_IF (mixing.form == MixForm::stored) {
      out[0] = times_stored(place, in[0]);
    } else RECIPE_IF (mixing.form == MixForm::code) {
      run_code(place, in, out);
    } else RECIPE_IF (mixing.form == MixForm::bilinear) {
      multiply_pairs(in, out);
    } else RECIPE_IF (mixing.form == MixForm::shells) {
      add_to_shell(place, in[0]);
    } else {
      differentiate(place, in, out);
    }
  }

  KERNEL_INLINE bool has_table(int axis) const { return (mixing.tabled >> axis & 1) != 0; }

  template <class Entry>
  KERNEL_INLINE Entry entry(const Place& place, int axis) const {
    return Block::lookup(static_cast<const Entry*>(mix_arguments.tables[axis]) + place.index[axis]);
  }

  // The lines' own axis comes last, so that the rest is worked out once a line.
  KERNEL_INLINE int axis_in_turn(int turn) const { return (mixing.axis + 1 + turn) % kSpaceAxes; }

  KERNEL_INLINE Value product_of_entries(const Place& place) const {
    Value product{1, 0};
    UNROLL
    for (int turn = 0; turn < kSpaceAxes; ++turn)
      if (has_table(axis_in_turn(turn))) product = product * entry<Value>(place, axis_in_turn(turn));
    return product;
  }

  KERNEL_INLINE T sum_of_entries(const Place& place) const {
    T sum = static_cast<T>(mix_arguments.shift);
    UNROLL
    for (int turn = 0; turn < kSpaceAxes; ++turn)
      if (has_table(axis_in_turn(turn))) sum += entry<T>(place, axis_in_turn(turn));
    return sum;
  }

  KERNEL_INLINE Value divided(const Place& place, Value value) const {
    const T divisor = sum_of_entries(place);
    if ((place.index[0] | place.index[1] | place.index[2]) == 0 && mix_arguments.results != nullptr)
      reinterpret_cast<Complex<double>*>(mix_arguments.results)[place.field] = {value.re, value.im};
    return value * (divisor == 0 ? 0 : Block::reciprocal(divisor));
  }

  KERNEL_INLINE int wavenumber(const Place& place, int axis) const {
    const int period = mix_arguments.periods[axis];
    return place.index[axis] - (2 * place.index[axis] < period ? 0 : period);
  }

  KERNEL_INLINE Value times_stored(const Place& place, Value value) const {
    Offset offset = mix_arguments.stored_origin + place.field * mix_arguments.stored_strides[0];
    UNROLL
    for (int turn = 0; turn < kSpaceAxes; ++turn) {
      const int axis = axis_in_turn(turn);
      const int n = (mixing.even >> axis & 1) != 0 ? wavenumber(place, axis) : place.index[axis];
      offset += static_cast<unsigned>(n < 0 ? -n : n) * mix_arguments.stored_strides[1 + axis];
    }
    if (mixing.real_factors != 0) return value * Block::fetch(static_cast<const T*>(mix_arguments.stored) + offset);
    const Value factor = Block::fetch(static_cast<const Value*>(mix_arguments.stored) + offset);
    return value * (mixing.conjugates != 0 ? conjugate(factor) : factor);
  }

  KERNEL_INLINE void differentiate(const Place& place, const Value* in, Value* out) const {
    const int count = mixing.dimensions;
    T k[kSpaceAxes] = {};
    UNROLL
    for (int c = 0; c < count; ++c) k[c] = entry<T>(place, mixing.components[c]);
    if (mixing.form == MixForm::gradient) {
      UNROLL
      for (int c = 0; c < count; ++c) out[c] = times_i(in[0] * k[c]);
    } else if (mixing.form == MixForm::divergence || mixing.form == MixForm::projection) {
      Value along = in[0] * k[0];
      T square = k[0] * k[0];
      UNROLL
      for (int c = 1; c < count; ++c) along = along + in[c] * k[c], square += k[c] * k[c];
      const Value share = along * (square == 0 ? 0 : Block::reciprocal(square));
      UNROLL
      for (int c = 0; c < mixing.outputs; ++c)
        out[c] = mixing.form == MixForm::divergence ? times_i(along) : in[c] - share * k[c];
    } else {
      const int kept = mixing.form == MixForm::with_curl ? count : 0;
      UNROLL
      for (int c = 0; c < mixing.outputs; ++c) {
        const int next = count == 2 ? 0 : (c + 1) % 3;
        const int last = count == 2 ? 1 : (c + 2) % 3;
        out[c] = c < kept ? in[c] : times_i(in[last] * k[next] - in[next] * k[last]);
      }
    }
  }

  KERNEL_INLINE void multiply_pairs(const Value* in, Value* out) const {
    UNROLL
    for (int field = 0; field < mixing.outputs; ++field) out[field] = {};
    UNROLL
    for (int index = 0; index < mixing.term_count; ++index) {
      const MixTerm term = mixing.terms[index];
      const auto weight = static_cast<T>(__builtin_bit_cast(double, mixing.terms[index].weight));
      out[term.output] = out[term.output] + in[term.left] * in[term.right] * weight;
    }
  }

  KERNEL_INLINE void run_code(const Place& place, const Value* in, Value* out) const {
    UserSite<T> site{{}, {}, {}, place.field, {}};
    UNROLL
    for (int axis = 0; axis < kSpaceAxes; ++axis) {
      site.index[axis] = place.index[axis];
      site.n[axis] = wavenumber(place, axis);
      if (has_table(axis)) site.k[axis] = entry<T>(place, axis);
    }
    UNROLL
    for (int index = 0; index < kMaxParameters; ++index)
      site.parameters[index] = static_cast<T>(mix_arguments.parameters[index]);
    this->call_user_code(site, in, out);
  }

  KERNEL_INLINE void add_to_shell(const Place& place, Value value) const {
    double square = 0;
    double weight = 1;
    double modes = 1;
    UNROLL
    for (int turn = 0; turn < kSpaceAxes; ++turn) {
      const int axis = axis_in_turn(turn);
      if (!has_table(axis)) continue;
      const auto both = entry<Complex<double>>(place, axis);
      square += both.re;
      weight *= both.im;
      if (axis == mixing.halved_axis && place.index[axis] != 0 && place.index[axis] != mix_arguments.nyquist) modes = 2;
    }
    const double* edges = mix_arguments.squared_edges;
    if (square < Block::lookup(edges) || square >= Block::lookup(edges + mix_arguments.shells)) return;
    unsigned shell = 0;
    for (unsigned left = mix_arguments.shells; left > 1; left -= left / 2)
      if (Block::lookup(edges + shell + left / 2) <= square) shell += left / 2;

    Complex<double> power{double{value.re} * value.re + double{value.im} * value.im, 0};
    if (mixing.reads_stored != 0) {
      const Value other = times_stored(place, {1, 0});
      power = Complex<double>{value.re, value.im} * Complex<double>{other.re, other.im};
    }
    // A mode and its mirror image are conjugates.
    const double sums[kShellSums] = {modes, modes * Block::root(square), power.re * weight * modes, power.im * weight};
    Block::accumulate(mix_arguments.results + Offset{shell} * mix_arguments.copies * kShellSums, mix_arguments.copies,
                      sums, mixing.reads_stored != 0 && mixing.halved_axis == kNoAxis ? kShellSums : kShellSums - 1);
  }
};

}  // namespace fleetfft::kernels
