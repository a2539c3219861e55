// One tile of a sweep: load map, line transform, store map.
#pragma once

#include "stages.cuh"

namespace fleetfft::kernels {

template <class Block>
struct Sweep : Stages<Block> {
  using Stages<Block>::recipe;
  using typename Stages<Block>::Value;
  using T = typename Block::Real;

  KERNEL_INLINE void run() const {
    RECIPE_IF(recipe.operation == Operation::copy) { copy(); }
    else {
      RECIPE_IF(recipe.ports[kIn].staged != 0) stage_in();
      this->transform([&](int line, int j, int span, int radix, Value* v) { read(line, j, span, radix, v); },
                      [&](int line, int j, int span, int radix, Value* v) { write(line, j, span, radix, v); });
      RECIPE_IF(recipe.ports[kOut].staged != 0) stage_out();
    }
  }

  KERNEL_INLINE Value oriented(Value value) const { return recipe.inverse != 0 ? swapped(value) : value; }

  // Point base + step of the complex line that is transformed.
  KERNEL_INLINE Value load_point(const Line& line, int base, int step) const {
    RECIPE_IF(recipe.is_halved() && recipe.ports[kIn].element == Element::real) {
      return {this->load(line, 2 * base, 2 * step).re, this->load(line, 2 * base, 2 * step + 1).re};
    }
    RECIPE_IF(recipe.operation == Operation::real_inverse) {
      const int point = base + step;
      const bool mirrored = 2 * point > recipe.length;
      const Value mode = this->load(line, mirrored ? recipe.length - point : point);
      return {mode.re, point == 0 ? 0 : mirrored ? -mode.im : mode.im};
    }
    return this->load(line, base, step);
  }

  KERNEL_INLINE void store_point(const Line& line, int base, int step, Value value) const {
    RECIPE_IF(recipe.is_halved() && recipe.ports[kOut].element == Element::real) {
      this->store(line, 2 * base, 2 * step, value);
      this->store(line, 2 * base, 2 * step + 1, swapped(value));
    }
    else if (recipe.operation != Operation::real_forward || 2 * (base + step) < recipe.length) {
      this->store(line, base, step, value);
    }
  }

  KERNEL_INLINE void read(int line, int j, int span, int radix, Value* v) const {
    RECIPE_IF(recipe.ports[kIn].staged != 0) {
      UNROLL
      for (int r = 0; r < radix; ++r) v[r] = oriented((this->shared_line(line) + j)[r * span]);
    }
    else {
      const Line from = this->template find<kIn>(line);
      UNROLL
      for (int r = 0; r < radix; ++r) v[r] = oriented(load_point(from, j, r * span));
    }
  }

  KERNEL_INLINE void write(int line, int j, int span, int radix, const Value* v) const {
    RECIPE_IF(recipe.ports[kOut].staged != 0) {
      UNROLL
      for (int r = 0; r < radix; ++r) (this->shared_line(line) + j)[r * span] = oriented(v[r]);
    }
    else if (this->exists(line)) {
      const Line to = this->template find<kOut>(line);
      UNROLL
      for (int r = 0; r < radix; ++r) store_point(to, j, r * span, oriented(v[r]));
    }
  }

  // Turns modes k and n/2 - k of the half-length line into twice those of the real line, or back.
  KERNEL_INLINE void untangle(int k, Value* pair) const {
    const Value turn = Block::constant(static_cast<const Value*>(this->arguments.real_twiddles) + k);  // -i w^k
    const Value even = pair[0] + conjugate(pair[1]);
    const Value odd = (pair[0] - conjugate(pair[1])) * (recipe.inverse != 0 ? conjugate(turn) : turn);
    pair[0] = even + odd;
    pair[1] = conjugate(even - odd);
  }

  // All loads are issued before the first is used.
  KERNEL_INLINE void stage_in() const {
    const int width = recipe.pairs_modes(kIn) ? 2 : 1;
    this->deal(recipe.ports[kIn].mapping, recipe.port_items(kIn), width, [&](int line, int k, Value* v) {
      const Line from = this->template find<kIn>(line);
      RECIPE_IF(recipe.pairs_modes(kIn)) {
        v[0] = this->load(from, k);
        v[1] = this->load(from, -k, recipe.points);
      }
      else {
        v[0] = load_point(from, k, 0);
      }
    });
    this->deal(recipe.ports[kIn].mapping, recipe.port_items(kIn), width, [&](int line, int k, Value* v) {
      RECIPE_IF(recipe.pairs_modes(kIn)) {
        if (k == 0) v[0].im = v[1].im = 0;  // as NumPy does with a spectrum that is not Hermitian
        untangle(k, v);
        if (k != 0) this->shared_line(line)[recipe.points - k] = v[1];
      }
      this->shared_line(line)[k] = v[0];
    });
  }

  KERNEL_INLINE void stage_out() const {
    this->barrier();
    this->deal(recipe.ports[kOut].mapping, recipe.port_items(kOut), 0, [&](int line, int k, Value*) {
      if (!this->exists(line)) return;
      const Line to = this->template find<kOut>(line);
      const Value* modes = this->shared_line(line);
      RECIPE_IF(recipe.pairs_modes(kOut)) {
        Value pair[2] = {modes[k], modes[k == 0 ? 0 : recipe.points - k]};
        untangle(k, pair);
        this->store(to, k, 0, pair[0] * T(0.5));
        this->store(to, -k, recipe.points, pair[1] * T(0.5));
      }
      else {
        store_point(to, k, 0, modes[k]);
      }
    });
  }

  KERNEL_INLINE void copy() const {
    const int first = this->tile.first_point;
    this->deal(recipe.ports[kIn].mapping, recipe.points, 1, [&](int line, int k, Value* v) {
      if (first + k < recipe.length) *v = this->load(this->template find<kIn>(line), first + k);
    });
    this->deal(recipe.ports[kIn].mapping, recipe.points, 1, [&](int line, int k, Value* v) {
      if (first + k < recipe.length && this->exists(line)) this->store(this->template find<kOut>(line), first + k, 0, *v);
    });
  }
};

template <class Block>
KERNEL_INLINE void run_tile(const Block& block, const SweepArguments& arguments, const Tile& tile) {
  Sweep<Block>{{{block, arguments, tile}}}.run();
}

}  // namespace fleetfft::kernels
