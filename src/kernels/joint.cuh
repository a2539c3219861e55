// One tile of two sweeps on the same lines, with a mix between them. The lines pass from one to the other through
// shared memory. Either sweep may be a plain copy, in whose place the mix itself loads or stores.
#pragma once

#include "sweep.cuh"

namespace fleetfft::kernels {

template <class First, class Second>
struct Joint : Mixer<First> {
  using Mixer<First>::mixing;
  using typename Mixer<First>::Value;

  Sweep<First> first;
  Sweep<Second> second;
  int output;  // where a tile takes one output alone

  KERNEL_INLINE void run() const {
    RECIPE_IF (RECIPE_OF(First, first).operation != Operation::pointwise) {
      first.run();
      this->block_barrier();
      each_value([&](int line, int point, Value* /*held*/) { mix_from_chip(line, point); });
    } else RECIPE_IF (RECIPE_OF(Second, second).operation != Operation::pointwise) {
      this->with_constant(output, [&](auto only) { mix_for_one(only); });
    } else {
      mix_in_memory();
    }
    RECIPE_IF (RECIPE_OF(Second, second).operation != Operation::pointwise) {
      this->block_barrier();
      second.run();
    }
  }

  template <class Body>
  KERNEL_INLINE void each_value(Body body) const {
    first.deal_lines(mixing.mapping, mixing.lines, mixing.points, mixing.inputs, [&](int line, int point, Value* held) {
      if (mixing.points != mixing.length) point += first.tile.first_point;
      if ((mixing.points == mixing.length || point < mixing.length) && first.exists(line)) body(line, point, held);
    });
  }

  KERNEL_INLINE Value& on_chip(int field, int line, int point) const {
    return this->shared[(field * mixing.lines + line) * mixing.pitch + point];
  }

  KERNEL_INLINE void load(int line, int point, Value* in) const {
    UNROLL
    for (int field = 0; field < mixing.inputs; ++field)
      in[field] = first.load(first.template find<kIn>(field * mixing.lines + line), point);
  }

  KERNEL_INLINE void mix(int line, int point, const Value* in, Value* out) const {
    this->apply(this->place_of(first.tile.first_line + line, point), in, out);
  }

  KERNEL_INLINE void mix_and_put(int line, int point, const Value* in) const {
    Value out[kMaxFields];
    mix(line, point, in, out);
    UNROLL
    for (int field = 0; field < mixing.outputs; ++field) {
      if (second.recipe.operation == Operation::pointwise)
        second.store(second.template find<kOut>(field * mixing.lines + line), point, 0, out[field]);
      else
        on_chip(field, line, point) = out[field];
    }
  }

  KERNEL_INLINE void mix_from_chip(int line, int point) const {
    Value in[kMaxFields];
    UNROLL
    for (int field = 0; field < mixing.inputs; ++field) in[field] = on_chip(field, line, point);
    mix_and_put(line, point, in);
  }

  // The compiler drops the loads that this output does not need; its neighbours' tiles find the others in L2.
  KERNEL_INLINE void mix_for_one(int only) const {
    each_value([&](int line, int point, Value* in) { load(line, point, in); });
    each_value([&](int line, int point, const Value* in) {
      Value out[kMaxFields];
      mix(line, point, in, out);
      on_chip(0, line, point) = out[only];
    });
  }

  KERNEL_INLINE void mix_in_memory() const {
    each_value([&](int line, int point, Value* in) { load(line, point, in); });
    each_value([&](int line, int point, const Value* in) { mix_and_put(line, point, in); });
  }
};

template <class First, class Second>
KERNEL_INLINE void run_joint(const PassRecipe& recipe, const First& first, const Second& second,
                             const PassArguments& arguments, unsigned ticket) {
  const unsigned turns = recipe.tiles_for_the_same_lines();
  const unsigned turn = ticket % turns;
  const bool in_chunks = recipe.mix.points != recipe.mix.length;
  const unsigned output = in_chunks ? 0 : turn;
  const unsigned lines = arguments.sweeps[0].lines;
  const Tile tile{
      ticket / turns * recipe.mix.lines, lines, in_chunks ? turn * recipe.mix.points : 0, {0, output * lines}};
  Joint<First, Second>{{first},
                       sweep_of(first, arguments.sweeps[0], tile),
                       sweep_of(second, arguments.sweeps[1], tile),
                       static_cast<int>(output)}
      .run();
}

}  // namespace fleetfft::kernels
