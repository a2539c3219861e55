// The Stockham FFT of a tile's lines. Butterflies run in registers, and threads exchange points through shared memory
// between radix stages.
#pragma once

#include "butterfly.cuh"
#include "maps.cuh"
#include "pointwise_ops.cuh"

namespace fleetfft::kernels {

template <class Block>
struct RadixStages : Maps<Block> {
  using Maps<Block>::recipe;
  using typename Maps<Block>::Entry;
  using typename Maps<Block>::Value;

  KERNEL_INLINE Value* shared_line(unsigned line) const { return this->shared + line * recipe.pitch; }

  // Distributes `items` items of every line over the threads, and calls body(line, item, registers) for each. An item
  // has `width` registers. They keep their values until the next call with the same mapping, items and width.
  template <class Body>
  KERNEL_INLINE void distribute(const ThreadMapping& mapping, int items, int width, Body body) const {
    distribute_lines(mapping, recipe.lines, items, width, [&](int line, auto each_item) {
      each_item([&](int line_thread, int step, Value* held) { body(line, line_thread + step, held); });
    });
  }

  // Like distribute(), but calls body(line, each_item) once per line, so that work common to a line is done once.
  // each_item(take) then calls take(line_thread, step, registers) for the item `line_thread + step`.
  template <class Body>
  KERNEL_INLINE void distribute_lines(const ThreadMapping& mapping, int lines, int items, int width, Body body) const {
    const int threads_per_line = mapping.threads_per_line;
    const int lines_per_block = mapping.lines_per_block;
    const int line_rounds = divide_up(lines, lines_per_block);
    const int item_rounds = divide_up(items, threads_per_line);
    this->each_thread(threads_per_line * lines_per_block, [&](unsigned thread, Value* held) {
      const int first_line = mapping.along_points != 0 ? thread / threads_per_line : thread % lines_per_block;
      const int line_thread = mapping.along_points != 0 ? thread % threads_per_line : thread / lines_per_block;
      UNROLL
      for (int line_round = 0; line_round < line_rounds; ++line_round) {
        const int line = first_line + line_round * lines_per_block;
        if ((line_round + 1) * lines_per_block > lines && line >= lines) continue;
        body(line, [&](auto take_item) {
          UNROLL
          for (int round = 0; round < item_rounds; ++round)
            if ((round + 1) * threads_per_line <= items || line_thread + round * threads_per_line < items)
              take_item(line_thread, round * threads_per_line, held + (line_round * item_rounds + round) * width);
        });
      }
    });
  }

  KERNEL_INLINE const Entry* stage_twiddles(int stage) const {
    return static_cast<const Entry*>(this->arguments.twiddles) + recipe.twiddles_before(stage);
  }

  KERNEL_INLINE void twiddle(const Entry* table, int radix, int done, Value* v) const {
    Value w[kLargestRadix];
    UNROLL
    for (int r = 1; r < radix; ++r) {
      const int low = r & -r;  // only the twiddles for powers of two are loaded; the rest are their products
      w[r] = low == r ? this->for_all_lines(Block::constant(table + (r - 1) * done)) : w[low] * w[r - low];
      v[r] = v[r] * w[r];
    }
  }

  // Applies the four-step twiddles in a cluster-fused pass. The lanes of a warp mostly need the same root, so the table
  // simply has a row of roots for each value of Line::twiddle.
  KERNEL_INLINE void twiddle_in_cluster(const Line& line, int j, int span, int radix, Value* v) const {
    const Entry* roots =
        static_cast<const Entry*>(this->arguments.roots) + (static_cast<int>(line.twiddle) * recipe.points + j);
    UNROLL
    for (int r = span == 1 ? 1 : 0; r < radix; ++r)
      v[r] = v[r] * this->for_all_lines(Block::constant(roots + r * span));
  }

  // Runs between the two DFTs of a convolution. It needs no shared memory, because the last butterflies of one DFT
  // leave each thread with the points that the first butterflies of the next one need.
  KERNEL_INLINE void multiply_by_filter(int line, int j, int span, int radix, Value* v) const {
    const auto* filters = static_cast<const Entry*>(this->arguments.filter);
    const Line filtered = this->template find<kIn>(line);
    UNROLL
    for (int r = 0; r < radix; ++r) {
      const Value factor =
          this->template for_each_line<kIn>(filtered, filters + j + r * span, [](const Line& of) { return of.filter; });
      v[r] = swapped(v[r] * (recipe.correlates != 0 ? conjugate(factor) : factor));
    }
  }

  // Within an inverse DFT the values have their parts swapped, which the op must not see.
  KERNEL_INLINE void apply_op_in_registers(int line, int j, int span, int radix, Value* v, bool come_swapped,
                                           bool go_swapped) const {
    const OpEvaluator<Block> evaluator{{*this}};
    auto op_line = evaluator.line_numbered(this->number_of(line));
    UNROLL
    for (int r = 0; r < radix; ++r) {
      const Value in = come_swapped ? swapped(v[r]) : v[r];
      Value out[kMaxFields];
      out[0] = in;
      evaluator.apply(op_line, j, r * span, &in, out);
      v[r] = go_swapped ? swapped(out[0]) : out[0];
    }
    if (this->exists(line)) evaluator.add_up(op_line);
  }

  KERNEL_INLINE void act_between_dfts(int line, int j, int span, int radix, Value* v) const {
    RECIPE_IF (recipe.applies_op == 0)
      multiply_by_filter(line, j, span, radix, v);
    else
      apply_op_in_registers(line, j, span, radix, v, recipe.maps[kIn].swaps != 0, recipe.maps[kIn].swaps == 0);
  }

  // Comes between a stage's reads and its butterflies, and waits if their results would overwrite what other threads
  // may still be reading. A stage that `passes_on` its results does so through shared memory.
  KERNEL_INLINE void await_room(bool loads, bool stores, bool passes_on) const {
    const bool shared_was_read = !loads || recipe.maps[kIn].uses_shared();
    if (stores && recipe.maps[kOut].in_shared != 0 && recipe.maps[kOut].staged == 0) {
      this->await_readers(shared_was_read);
    } else if (shared_was_read && (passes_on || (stores && recipe.maps[kOut].staged != 0))) {
      loads&& recipe.maps[kIn].staged == 0 ? this->await_shared_readers() : this->barrier();
    }
  }

  // Runs all radix stages. read(line, j, span, radix, v) must fetch point j + r * span into v[r] for each r, and
  // write(), with the same parameters, must store the modes of those numbers. Where its map is staged, each of them
  // accesses shared memory, without the padding of SweepRecipe::padded().
  template <class Read, class Write>
  KERNEL_INLINE void transform(Read read, Write write) const {
    this->each_stage([&](auto stage) {
      const int radix = recipe.radices[stage];
      const int butterflies = recipe.points / radix;
      const int span = recipe.span_of(stage);
      const int done = recipe.done_before(stage);
      const bool first = stage == recipe.first_stage_with(stage);
      const bool last = done == butterflies;
      const bool loads = stage == 0;
      const bool stores = stage == recipe.stages - 1;

      if (!first || (loads && recipe.maps[kIn].staged != 0)) this->barrier();
      RECIPE_IF (loads || !first) {
        distribute(recipe.stage_mapping(stage), butterflies, radix, [&](int line, int j, Value* v) {
          const int point = recipe.first_point(stage, j);
          RECIPE_IF (loads) {
            read(line, point, span, radix, v);
          } else {
            const Value* from = shared_line(line) + recipe.padded(stage, point);
            UNROLL
            for (int r = 0; r < radix; ++r) v[r] = from[recipe.padded(stage, r * span)];
          }
        });
      }
      await_room(loads, stores, !last);
      distribute(recipe.stage_mapping(stage), butterflies, radix, [&](int line, int j, Value* v) {
        const unsigned k = last ? j : static_cast<unsigned>(j) % done;
        // These twiddles are not applied with the loads, or the cluster barrier would have to wait for all the loads.
        RECIPE_IF (loads && recipe.maps[kIn].twiddled != 0 && recipe.layers != 0)
          twiddle_in_cluster(this->template find<kIn>(line), j, span, radix, v);
        // Across the rows of a plane, the twiddles do not depend on the place within a row.
        const unsigned within_row = recipe.row_points != 0 && done > recipe.row_points ? k % recipe.row_points : 0;
        RECIPE_IF (!first && done != recipe.row_points)
          twiddle(stage_twiddles(stage) + (k - within_row), radix, done, v);
        this->apply_butterfly(stage, v);
        RECIPE_IF (stores) {
          write(line, j, span, radix, v);
        } else RECIPE_IF (last) {
          act_between_dfts(line, j, span, radix, v);
        } else {
          Value* to = shared_line(line) + recipe.padded(stage, (j - k) * radix + k);
          UNROLL
          for (int r = 0; r < radix; ++r) to[recipe.padded(stage, r * done)] = v[r];
        }
      });
    });
  }
};

}  // namespace fleetfft::kernels
