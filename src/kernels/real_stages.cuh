// Radix stages for a real line of odd length, which cannot be packed into a complex line of half the length.
//
// After each stage the line is a set of DFTs of real sequences. Each of those is Hermitian, so only its lower half is
// computed and kept. That halves the work, and no line meets another's values. The inverse runs the same stages
// backwards.
#pragma once

#include "stages.cuh"

namespace fleetfft::kernels {

template <class Block>
struct RealStages : RadixStages<Block> {
  using RadixStages<Block>::recipe;
  using typename RadixStages<Block>::Value;

  // Butterfly k of a stage makes the modes k + r * done of a sequence. Those in the upper half are kept as their mirror
  // images, which are the modes -k + (radix - r) * done. For k = 0, those are modes of the same butterfly.
  struct Butterfly {
    int radix;
    int done;
    int k;
    int start;  // of its sequence in shared memory

    KERNEL_INLINE int lower() const { return radix / 2 + 1; }
    KERNEL_INLINE int slot(int r) const { return start + (r < lower() ? k + r * done : (radix - r) * done - k); }
  };

  KERNEL_INLINE Butterfly butterfly_of(int stage, unsigned item) const {
    const int radix = recipe.radices[stage];
    const int done = recipe.done_before(stage);
    const unsigned kept = done / 2 + 1;
    return {radix, done, static_cast<int>(item % kept), static_cast<int>(item / kept) * (done * radix / 2 + 1)};
  }

  // An inverse has its values' parts swapped.
  KERNEL_INLINE Value mirror_image(Value value) const {
    return recipe.maps[kIn].swaps != 0 ? swapped(conjugate(swapped(value))) : conjugate(value);
  }

  // `read` and `write` are as in RadixStages::transform().
  template <class Read, class Write>
  KERNEL_INLINE void transform_real_forward(Read read, Write write) const {
    this->each_stage([&](auto stage) {
      const int radix = recipe.radices[stage];
      const int items = recipe.butterflies(stage);
      const bool first = stage == 0;
      const bool last = stage == recipe.stages - 1;
      if (!first || recipe.maps[kIn].staged != 0) this->barrier();
      this->distribute(recipe.stage_mapping(stage), items, radix, [&](int line, int item, Value* v) {
        RECIPE_IF (first) {
          read(line, item, items, radix, v);
        } else {
          UNROLL
          for (int r = 0; r < radix; ++r) v[r] = (this->shared_line(line) + item)[r * items];
        }
      });
      this->await_room(first, last, !last);
      this->distribute(recipe.stage_mapping(stage), items, radix, [&](int line, int item, Value* v) {
        const Butterfly own = butterfly_of(stage, item);
        RECIPE_IF (!first) this->twiddle(this->stage_twiddles(stage) + own.k, radix, own.done, v);
        this->apply_butterfly(stage, v);
        Value images[kLargestRadix / 2];
        UNROLL
        for (int r = 0; r < radix / 2; ++r) images[r] = mirror_image(v[radix - 1 - r]);
        RECIPE_IF (last) {
          write(line, own.k, own.done, own.lower(), v);
          if (own.k != 0) write(line, own.done - own.k, own.done, radix / 2, images);
        } else {
          UNROLL
          for (int r = 0; r < radix; ++r)
            if (r < own.lower() || own.k != 0)
              this->shared_line(line)[own.slot(r)] = r < own.lower() ? v[r] : images[radix - 1 - r];
        }
      });
    });
  }

  template <class Read, class Write>
  KERNEL_INLINE void transform_real_inverse(Read read, Write write) const {
    this->each_stage([&](auto turn) {
      const auto stage = Block::counted_back(turn, recipe.stages);
      const int radix = recipe.radices[stage];
      const int items = recipe.butterflies(stage);
      const bool first = turn == 0;
      const bool last = stage == 0;
      if (!first || recipe.maps[kIn].staged != 0) this->barrier();
      this->distribute(recipe.stage_mapping(turn), items, radix, [&](int line, int item, Value* v) {
        const Butterfly own = butterfly_of(stage, item);
        Value images[kLargestRadix / 2];
        RECIPE_IF (first) {
          read(line, own.k, own.done, own.lower(), v);
          RECIPE_IF (!last) read(line, own.done - own.k, own.done, radix / 2, images);
          if (own.k == 0) v[0].re = 0;  // the imaginary part of mode 0, which NumPy ignores too
        }
        UNROLL
        for (int r = 0; r < radix; ++r) {
          if (r < own.lower()) {
            if (!first) v[r] = this->shared_line(line)[own.slot(r)];
          } else {
            v[r] = mirror_image(last    ? v[radix - r]
                                : first ? images[radix - 1 - r]
                                        : this->shared_line(line)[own.slot(r)]);
          }
        }
      });
      this->await_room(first, last, !last);
      this->distribute(recipe.stage_mapping(turn), items, radix, [&](int line, int item, Value* v) {
        this->apply_butterfly(stage, v);
        RECIPE_IF (last) {
          write(line, item, items, radix, v);
        } else {
          const Butterfly own = butterfly_of(stage, item);
          this->twiddle(this->stage_twiddles(stage) + own.k, radix, own.done, v);
          UNROLL
          for (int r = 0; r < radix; ++r) (this->shared_line(line) + item)[r * items] = v[r];
        }
      });
    });
  }
};

}  // namespace fleetfft::kernels
