// Stockham's transform of a tile's lines: butterflies in registers, exchanged through shared memory between stages.
#pragma once

#include "butterfly.cuh"
#include "ports.cuh"

namespace fleetfft::kernels {

template <class Block>
struct Stages : Ports<Block> {
  using Ports<Block>::recipe;
  using typename Ports<Block>::Value;

  KERNEL_INLINE Value* shared_line(unsigned line) const { return this->shared + line * recipe.pitch; }

  // Deals `items` items of every line out to the threads, and calls body(line, item, registers) for each. An item has
  // `width` registers, which keep their values for the next deal of the same mapping, items and width.
  template <class Body>
  KERNEL_INLINE void deal(const Mapping& mapping, int items, int width, Body body) const {
    const int lanes = mapping.lanes;
    const int abreast = mapping.abreast;
    const int line_rounds = divide_up(recipe.lines, abreast);
    const int item_rounds = divide_up(items, lanes);
    this->each_thread(lanes * abreast, [&](unsigned thread, Value* held) {
      const int first_line = mapping.along_points != 0 ? thread / lanes : thread % abreast;
      const int lane = mapping.along_points != 0 ? thread % lanes : thread / abreast;
      UNROLL
      for (int line_round = 0; line_round < line_rounds; ++line_round) {
        const int line = first_line + line_round * abreast;
        if ((line_round + 1) * abreast > recipe.lines && line >= recipe.lines) continue;
        UNROLL
        for (int round = 0; round < item_rounds; ++round) {
          const int item = lane + round * lanes;
          if ((round + 1) * lanes > items && item >= items) continue;
          body(line, item, held + (line_round * item_rounds + round) * width);
        }
      }
    });
  }

  // Stage s has a table of w^(r k) at [(r - 1) * done + k]; the tables before it hold done - radices[0] entries.
  KERNEL_INLINE void twiddle(int radix, int done, unsigned k, Value* v) const {
    const Value* table = static_cast<const Value*>(this->arguments.twiddles) + (done - recipe.radices[0]) + k;
    Value w[kLargestRadix];
    UNROLL
    for (int r = 1; r < radix; ++r) {
      const int low = r & -r;  // those of powers of two are loaded, and the rest are their products
      w[r] = low == r ? Block::constant(table + (r - 1) * done) : w[low] * w[r - low];
      v[r] = v[r] * w[r];
    }
  }

  // read(line, j, span, radix, v) fetches the points j + r * span into v[r], and write(...) takes the modes of the
  // same numbers. Each reaches shared memory, unpadded, where its port is staged.
  template <class Read, class Write>
  KERNEL_INLINE void transform(Read read, Write write) const {
    this->each_stage([&](auto stage) {
      const int radix = recipe.radices[stage];
      const int span = recipe.points / radix;
      const int done = recipe.done_before(stage);
      const bool first = stage == 0;
      const bool last = stage == recipe.stages - 1;
      const bool from_shared = !first || recipe.ports[kIn].staged != 0;
      const bool to_shared = !last || recipe.ports[kOut].staged != 0;

      if (from_shared) this->barrier();
      deal(recipe.stage_mapping(stage), span, radix, [&](int line, int j, Value* v) {
        RECIPE_IF(first) { read(line, j, span, radix, v); }
        else {
          const Value* from = shared_line(line) + recipe.padded(j);
          UNROLL
          for (int r = 0; r < radix; ++r) v[r] = from[recipe.padded(r * span)];
        }
      });
      if (from_shared && to_shared) this->barrier();
      deal(recipe.stage_mapping(stage), span, radix, [&](int line, int j, Value* v) {
        const unsigned k = last ? j : static_cast<unsigned>(j) % done;
        RECIPE_IF(!first) twiddle(radix, done, k, v);
        this->apply_butterfly(stage, v);
        RECIPE_IF(last) { write(line, j, span, radix, v); }
        else {
          Value* to = shared_line(line) + recipe.padded((j - k) * radix + k);
          UNROLL
          for (int r = 0; r < radix; ++r) to[recipe.padded(r * done)] = v[r];
        }
      });
    });
  }
};

}  // namespace fleetfft::kernels
