// Runs one tile of a sweep: load map, pre-processing, radix stages, post-processing, store map.
#pragma once

#include "prepost.cuh"
#include "tensor_stages.cuh"

namespace fleetfft::kernels {

template <class Block>
struct Sweep : TensorCoreStages<Block> {
  using TensorCoreStages<Block>::recipe;
  using typename TensorCoreStages<Block>::Entry;
  using typename TensorCoreStages<Block>::Value;
  using TensorCoreStages<Block>::arguments;

  KERNEL_INLINE void run() const {
    RECIPE_IF (recipe.maps[kIn].staged != 0) stage_in();
    RECIPE_IF (recipe.operation != Operation::copy) {
      const auto load_points = [&](int line, int j, int span, int radix, Value* v) { read(line, j, span, radix, v); };
      const auto store_points = [&](int line, int j, int span, int radix, Value* v) { write(line, j, span, radix, v); };
      RECIPE_IF (recipe.tensor_cores != 0)
        this->transform_on_tensor_cores(load_points, store_points);
      else RECIPE_IF (recipe.hermitian == 0)
        this->transform(load_points, store_points);
      else RECIPE_IF (recipe.maps[kIn].swaps == 0)
        this->transform_real_forward(load_points, store_points);
      else
        this->transform_real_inverse(load_points, store_points);
      RECIPE_IF (recipe.maps[kOut].staged != 0) stage_out();
    }
  }

  // The four-step twiddle of a point is the product of two entries of a table, a fine one and a coarse one.
  template <Side Which>
  KERNEL_INLINE Value root_at(const Line& line, int point) const {
    const auto* roots = static_cast<const Entry*>(arguments.roots);
    const unsigned count = 1U << arguments.fine_bits;
    const auto fine = [&](const Line& of) { return of.twiddle * point & (count - 1); };
    const auto coarse = [&](const Line& of) {
      return count + static_cast<unsigned>(of.twiddle * point >> arguments.fine_bits);
    };
    return this->template for_each_line<Which>(line, roots, fine) *
           this->template for_each_line<Which>(line, roots, coarse);
  }

  // Applies the four-step twiddles. As in a radix stage, only those for powers of two are looked up, and the rest are
  // their products. Lookups that differ between the lanes of a warp are slow, so each thread has one such lookup, which
  // is the same in every round.
  template <Side Which>
  KERNEL_INLINE void twiddle_by_products(const Line& line, int j, int span, int radix, Value* v) const {
    const int threads_per_line = recipe.stage_mapping(Which == kIn ? 0 : recipe.stages - 1).threads_per_line;
    const int line_thread = static_cast<unsigned>(j) % threads_per_line;
    const auto twiddle_of = [&](int point) { return root_at<Which>(line, point); };
    Value w[kLargestRadix];
    Value steps[kLargestRadix];
    w[0] = twiddle_of(line_thread);
    if (j != line_thread) w[0] = w[0] * twiddle_of(j - line_thread);
    UNROLL
    for (int r = 0; r < radix; ++r) {
      const int low = r & -r;
      if (r != 0 && low == r) steps[r] = twiddle_of(r * span);
      if (r != 0) w[r] = w[r - low] * steps[low];
      v[r] = v[r] * w[r];
    }
  }

  // Applies Bluestein's chirp. Points past the DFT's length are zero on input and unused on output, so any factor will
  // do for them.
  template <Side Which>
  KERNEL_INLINE Value chirped(const Line& line, int j, int step, Value value) const {
    if (recipe.maps[Which].chirps == 0 || !this->template may_precede<Which>(recipe.dft_length, step)) return value;
    const auto* chirp = static_cast<const Entry*>(arguments.chirp);
    const Value factor = this->template for_each_line<Which>(line, chirp, [&](const Line& of) {
      const int position = this->template position<Which>(of, j, step);
      return position < recipe.dft_length ? position : 0;
    });
    return value * (Which == kIn ? factor : conjugate(factor));
  }

  // Tells the compiler that a map of real elements has zero imaginary parts, which saves half the work of a butterfly.
  template <Side Which>
  KERNEL_INLINE Value as_stored(Value value) const {
    const MapRecipe& map = recipe.maps[Which];
    return map.element == Element::real && map.prepost == PrePost::none && map.in_shared == 0 ? Value{value.re, 0}
                                                                                              : value;
  }

  // Whether the point passes through shared memory. Pre- and post-processing use only the first dft_length points of a
  // longer line, and a map with a window only the points inside it.
  template <Side Which>
  KERNEL_INLINE bool is_staged_point(int j, int step) const {
    const int window = recipe.maps[Which].window;
    const bool has_prepost = recipe.maps[Which].prepost != PrePost::none;
    if (!has_prepost && window != 0 && recipe.maps[Which].wraps == 0 &&
        !this->template may_precede<Which>(window, step))
      return false;
    const int filled = has_prepost ? recipe.dft_length : recipe.prepost_items(Which);
    return filled == recipe.points || (step < filled && j + step < filled);
  }

  // Loads or stores a butterfly's points if they lie in a list, and returns whether they do. Their slots are all looked
  // up first, so that no lookup waits for a point.
  template <Side Which>
  KERNEL_INLINE bool move_if_listed(const Line& line, int j, int span, int radix, Value* v) const {
    if constexpr (Sweep::kReachesMemory) {
      RECIPE_IF (recipe.maps[Which].goes_straight_to_lists()) {
        int slots[kLargestRadix];
        UNROLL
        for (int r = 0; r < radix; ++r) slots[r] = this->template slot_of<Which>(line, j, r * span);
        UNROLL
        for (int r = 0; r < radix; ++r) {
          if (Which == kIn)
            v[r] = this->load_listed(line, slots[r]);
          else
            this->store_listed(line, slots[r], recipe.maps[kOut].swaps != 0 ? swapped(v[r]) : v[r]);
        }
      }
    }
    return Sweep::kReachesMemory && recipe.maps[Which].goes_straight_to_lists();
  }

  KERNEL_INLINE void read(int line, int j, int span, int radix, Value* v) const {
    const Line from = this->template find<kIn>(line);
    const bool is_loaded = move_if_listed<kIn>(from, j, span, radix, v);
    UNROLL
    for (int r = 0; !is_loaded && r < radix; ++r) {
      RECIPE_IF (recipe.maps[kIn].staged == 0)
        v[r] = this->load(from, j, r * span);
      else
        v[r] = is_staged_point<kIn>(j, r * span) ? as_stored<kIn>((this->shared_line(line) + j)[r * span]) : Value{};
    }
    RECIPE_IF (recipe.maps[kIn].applies_op != 0) this->apply_op_in_registers(line, j, span, radix, v, false, false);
    UNROLL
    for (int r = 0; r < radix; ++r) {
      RECIPE_IF (recipe.maps[kIn].staged == 0) v[r] = this->with_mirror_image(from, j, r * span, v[r]);
      v[r] = chirped<kIn>(from, j, r * span, recipe.maps[kIn].swaps != 0 ? swapped(v[r]) : v[r]);
    }
    RECIPE_IF (recipe.maps[kIn].twiddled != 0 && recipe.layers == 0) twiddle_by_products<kIn>(from, j, span, radix, v);
  }

  KERNEL_INLINE void write(int line, int j, int span, int radix, Value* v) const {
    if (recipe.maps[kOut].staged == 0 && !this->exists(line)) return;
    const Line to = this->template find<kOut>(line);
    RECIPE_IF (recipe.maps[kOut].twiddled != 0 && recipe.layers == 0) twiddle_by_products<kOut>(to, j, span, radix, v);
    RECIPE_IF (recipe.maps[kOut].twiddled != 0 && recipe.layers != 0) this->twiddle_in_cluster(to, j, span, radix, v);
    UNROLL
    for (int r = 0; r < radix; ++r) v[r] = chirped<kOut>(to, j, r * span, v[r]);
    RECIPE_IF (recipe.maps[kOut].applies_op != 0)
      this->apply_op_in_registers(line, j, span, radix, v, recipe.maps[kOut].swaps != 0, recipe.maps[kOut].swaps != 0);
    if (move_if_listed<kOut>(to, j, span, radix, v)) return;
    UNROLL
    for (int r = 0; r < radix; ++r) {
      const Value value = recipe.maps[kOut].swaps != 0 ? swapped(v[r]) : v[r];
      RECIPE_IF (recipe.maps[kOut].staged == 0)
        this->store(to, j, r * span, value);
      else if (is_staged_point<kOut>(j, r * span))
        (this->shared_line(line) + j)[r * span] = as_stored<kOut>(value);
    }
  }

  template <Side Which, class Get>
  KERNEL_INLINE void prepost_gather(int k, Value* v, Get get) const {
    const PrePostStep step = prepost_step(recipe, Which, k);
    UNROLL
    for (int i = 0; i < recipe.prepost_width(Which); ++i) v[i] = step.from[i] == kNoPoint ? Value{} : get(step.from[i]);
  }

  template <Side Which>
  KERNEL_INLINE void prepost(int k, Value* v) const {
    const auto* twiddles = static_cast<const Entry*>(arguments.maps[Which].prepost_twiddles);
    prepost_combine(
        recipe, Which, k, [&](int index) { return this->for_all_lines(Block::constant(twiddles + index)); }, v);
  }

  template <Side Which, class Put>
  KERNEL_INLINE void prepost_scatter(int k, const Value* v, Put put) const {
    const PrePostStep step = prepost_step(recipe, Which, k);
    RECIPE_IF (recipe.packs_reals_on(Which)) {
      UNROLL
      for (int i = 0; i < kWidestStep; ++i)
        if (step.to[i] != kNoPoint) put(step.to[i], v[i]);
      return;
    }
    const bool has_second = recipe.prepost_width(Which) == 2 && step.to[1] != kNoPoint;
    // A point that is its own mirror image is put once, if stores add or the blocks of a cluster count what arrives.
    const bool is_counted = (Sweep::kReachesMemory && recipe.maps[kOut].adds != 0) ||
                            (Which == kOut && recipe.maps[kOut].shared_layout.block_points != 0);
    if (!is_counted || !has_second || step.to[0] != step.to[1]) put(step.to[0], v[0]);
    if (has_second) put(step.to[1], v[1]);
  }

  // Calls body(line, each_step) for each of a thread's lines. each_step(take) then calls take(k, registers) for each of
  // the thread's pre- or post-processing steps. A sweep that only copies takes just its tile's chunk of the steps.
  template <Side Which, class Body>
  KERNEL_INLINE void each_prepost_line(Body body) const {
    const bool chunked = recipe.operation == Operation::copy;
    const ThreadMapping& mapping = recipe.maps[Which].mapping;
    this->distribute_lines(mapping, recipe.lines, recipe.tile_items(Which), recipe.prepost_width(Which),
                           [&](int line, auto each_item) {
                             body(line, [&](auto take) {
                               each_item([&](int line_thread, int step, Value* v) {
                                 const int k = line_thread + step + (chunked ? this->tile.first_point : 0);
                                 if (!chunked || k < recipe.prepost_items(Which)) take(k, v);
                               });
                             });
                           });
  }

  // Loads and pre-processes the tile into shared memory, or in a copy stores it. Each phase handles all of a thread's
  // points before the next begins, so that their latencies overlap.
  KERNEL_INLINE void stage_in() const {
    // Then threads wait at the barrier, so they compute before it.
    const bool is_on_chip = recipe.maps[kIn].in_shared != 0;
    each_prepost_line<kIn>([&](int line, auto each_step) {
      const Line from = this->template find<kIn>(line);
      each_step([&](int k, Value* v) {
        prepost_gather<kIn>(k, v, [&](int point) { return this->load(from, point); });
        if (is_on_chip) prepost<kIn>(k, v);
      });
    });
    if (is_on_chip) this->await_shared_readers();
    each_prepost_line<kIn>([&](int line, auto each_step) {
      each_step([&](int k, Value* v) {
        if (!is_on_chip) prepost<kIn>(k, v);
        RECIPE_IF (recipe.maps[kIn].half_spectrum != 0)
          v[0] = this->with_mirror_image(this->template find<kIn>(line), k, 0, v[0]);
        RECIPE_IF (recipe.operation != Operation::copy)
          prepost_scatter<kIn>(k, v, [&](int point, Value value) { this->shared_line(line)[point] = value; });
      });
    });
    RECIPE_IF (recipe.operation == Operation::copy) store_processed<kIn>();
  }

  KERNEL_INLINE void stage_out() const {
    this->barrier();
    each_prepost_line<kOut>([&](int line, auto each_step) {
      each_step([&](int k, Value* v) {
        prepost_gather<kOut>(k, v, [&](int point) { return this->shared_line(line)[point]; });
        prepost<kOut>(k, v);
      });
    });
    if (recipe.maps[kOut].in_shared != 0) this->await_readers(true);
    RECIPE_IF (recipe.realigns_stores())
      store_in_order();
    else
      store_processed<kOut>();
  }

  // Each step of the post-processing puts its modes where it took its points, so only the stores need a barrier.
  KERNEL_INLINE void store_in_order() const {
    each_prepost_line<kOut>([&](int line, auto each_step) {
      each_step([&](int k, const Value* v) {
        prepost_scatter<kOut>(k, v, [&](int point, Value value) { this->shared_line(line)[point] = value; });
      });
    });
    this->barrier();
    this->distribute_lines(recipe.maps[kOut].mapping, recipe.lines, recipe.dft_length + 1, 0,
                           [&](int line, auto each_item) {
                             if (!this->exists(line)) return;
                             const Line to = this->template find<kOut>(line);
                             each_item([&](int line_thread, int step, Value* /*none*/) {
                               this->store(to, line_thread, step, this->shared_line(line)[line_thread + step]);
                             });
                           });
  }

  template <Side Which>
  KERNEL_INLINE void store_processed() const {
    each_prepost_line<Which>([&](int line, auto each_step) {
      if (!this->exists(line)) return;
      const Line to = this->template find<kOut>(line);
      each_step([&](int k, const Value* v) {
        prepost_scatter<Which>(k, v, [&](int point, Value value) { this->store(to, point, 0, value); });
      });
    });
  }
};

template <class Block>
KERNEL_INLINE Sweep<Block> sweep_of(const Block& block, const SweepArguments& arguments, const Tile& tile) {
  return {{{{block, arguments, tile}}}};
}

}  // namespace fleetfft::kernels
