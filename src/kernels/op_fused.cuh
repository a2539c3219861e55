// The op-fused pass: two sweeps along the same lines, with a pointwise op between them. A tile's lines go from one
// sweep to the other through shared memory. Either sweep may be a plain copy; the op then loads from, or stores to,
// global memory itself.
#pragma once

#include "sweep.cuh"
#include "tridiagonal.cuh"

namespace fleetfft::kernels {

template <class First, class Second>
struct FusedOp : OpEvaluator<First> {
  using OpEvaluator<First>::op_recipe;
  using typename OpEvaluator<First>::Value;

  static constexpr int kEveryOutput = -1;

  Sweep<First> first;
  Sweep<Second> second;
  int output;  // the output field of this tile, where each output has a tile of its own

  KERNEL_INLINE void run() const {
    RECIPE_IF (op_recipe.solves()) {
      solve_lines();
    } else RECIPE_IF (op_recipe.sums_shells()) {
      sum_shells();
    } else RECIPE_IF (RECIPE_OF(First, first).operation != Operation::copy) {
      first.run();
      this->block_barrier();
      apply_to_all([&](int line, int point, Value* in) { take_from_shared(line, point, in); }, kEveryOutput);
    } else RECIPE_IF (RECIPE_OF(Second, second).operation != Operation::copy) {
      this->with_constant(output, [&](auto only) { apply_from_memory(only); });
    } else {
      apply_from_memory(kEveryOutput);
    }
    RECIPE_IF (RECIPE_OF(Second, second).operation != Operation::copy) {
      this->block_barrier();
      second.run();
    }
  }

  // Calls body(line, each_point) for each of a thread's lines. each_point(take) then calls take(base, step, registers)
  // for each of the thread's points on that line.
  template <class Body>
  KERNEL_INLINE void each_line(Body body) const {
    const bool chunked = op_recipe.points != op_recipe.length;
    first.distribute_lines(op_recipe.mapping, op_recipe.lines, op_recipe.points, op_recipe.inputs,
                           [&](int line, auto each_item) {
                             if (!first.exists(line)) return;
                             body(line, [&](auto take) {
                               each_item([&](int line_thread, int step, Value* held) {
                                 const int base = line_thread + (chunked ? first.tile.first_point : 0);
                                 if (!chunked || base + step < op_recipe.length) take(base, step, held);
                               });
                             });
                           });
  }

  KERNEL_INLINE Value& shared_value(int field, int line, int point) const {
    return this->shared[(field * op_recipe.lines + line) * op_recipe.pitch + point];
  }

  KERNEL_INLINE void take_from_shared(int line, int point, Value* in) const {
    UNROLL
    for (int field = 0; field < op_recipe.inputs; ++field) in[field] = shared_value(field, line, point);
  }

  // Applies the op to inputs in global memory. If `only` names one output, the compiler drops the loads that this
  // output does not need. The neighbouring tiles, which compute the other outputs, find their inputs in L2.
  KERNEL_INLINE void apply_from_memory(int only) const {
    load_inputs();
    apply_to_all([](int /*line*/, int /*point*/, Value* /*loaded*/) {}, only);
  }

  KERNEL_INLINE void load_inputs() const {
    each_line([&](int line, auto each_point) {
      UNROLL
      for (int field = 0; field < op_recipe.inputs; ++field) {
        const Line from = first.template find<kIn>(field * op_recipe.lines + line);
        each_point([&](int base, int step, Value* in) { in[field] = first.load(from, base, step); });
      }
    });
  }

  // Brings the tile's inputs to shared memory, where `lead` spare values come before each line's first point.
  KERNEL_INLINE void fill_tile(int lead) const {
    RECIPE_IF (RECIPE_OF(First, first).operation != Operation::copy) {
      first.run();
    } else {
      load_inputs();
      each_line([&](int line, auto each_point) {
        each_point([&](int base, int step, const Value* in) {
          UNROLL
          for (int field = 0; field < op_recipe.inputs; ++field)
            shared_value(field, line, lead + base + step - first.tile.first_point) = in[field];
        });
      });
    }
    this->block_barrier();
  }

  KERNEL_INLINE void sum_shells() const {
    const int last = op_recipe.count - 1;
    const ShellSummation<First> summation{op_recipe.formulas[last], this->op_arguments.formulas[last]};
    auto* const on_chip =
        reinterpret_cast<double*>(this->shared + op_recipe.tile_bytes(sizeof(Value) / 2) / sizeof(Value));
    const int threads = op_recipe.binning.threads_per_line * op_recipe.binning.lines_per_block;
    const auto each_chip_sum = [&](auto body) {
      first.each_thread(threads, [&](unsigned thread, Value* /*none*/) {
        for (int index = thread; index < op_recipe.chip_sums; index += threads) body(index);
      });
    };
    each_chip_sum([&](int index) { on_chip[index] = 0; });
    fill_tile(0);
    first.distribute_lines(op_recipe.binning, op_recipe.lines, op_recipe.binning.threads_per_line, 0,
                           [&](int line, auto each_item) {
                             if (!first.exists(line)) return;
                             each_item([&](int stretch, int /*step*/, Value* /*none*/) {
                               bin_stretch(line, stretch, op_recipe.chip_sums != 0 ? on_chip : nullptr);
                             });
                           });
    if (op_recipe.chip_sums != 0) this->block_barrier();
    each_chip_sum([&](int index) { summation.hand_in(on_chip, index); });
  }

  // Where a line has both signs of a wavenumber, each point is followed by its opposite, which is in the same shell.
  // The stretches have an odd length, so that they start in different banks.
  KERNEL_INLINE void bin_stretch(int line, int stretch, double* on_chip) const {
    const int length = op_recipe.length;
    const bool folds =
        op_recipe.points == length && op_recipe.formulas[op_recipe.count - 1].halved_axis != op_recipe.axis;
    const int start = first.tile.first_point;
    const int left = folds ? length / 2 + 1 : length - start;
    const int items = op_recipe.points < left ? op_recipe.points : left;
    const int share = divide_up(folds ? left : op_recipe.points, op_recipe.binning.threads_per_line) | 1;
    auto op_line = this->line_numbered(first.number_of(line));
    op_line.sums.shell.on_chip = on_chip;
    const auto take = [&](int point) {
      Value in[kMaxFields];
      Value out[kMaxFields];
      take_from_shared(line, point, in);
      this->apply(op_line, start + point, 0, in, out);
    };
    for (int point = stretch * share; point < (stretch + 1) * share && point < items; ++point) {
      take(point);
      if (folds && point != 0 && 2 * point != length) take(length - point);
    }
    this->add_up(op_line);
  }

  KERNEL_INLINE void solve_lines() const {
    const int start = first.tile.first_point;
    const LineSolver<First, Sweep<First>> solver{*this, first, start};
    fill_tile(1);
    solver.solve();
    if (op_recipe.solve.role == SolveRole::condense) return;
    each_line([&](int line, auto each_point) {
      const Line to = second.template find<kOut>(line);
      each_point([&](int base, int step, Value* /*loaded*/) {
        second.store(to, base, step, solver.result(line, base + step - start));
      });
    });
  }

  template <class Fetch>
  KERNEL_INLINE void apply_to_all(Fetch fetch_inputs, int only) const {
    const bool stores = second.recipe.operation == Operation::copy;
    each_line([&](int line, auto each_point) {
      auto op_line = this->line_numbered(first.number_of(line));
      Line to[kMaxFields];
      UNROLL
      for (int field = 0; stores && field < op_recipe.outputs; ++field)
        to[field] = second.template find<kOut>(field * op_recipe.lines + line);
      each_point([&](int base, int step, Value* in) {
        Value out[kMaxFields];
        fetch_inputs(line, base + step, in);
        this->apply(op_line, base, step, in, out);
        UNROLL
        for (int field = 0; field < op_recipe.outputs; ++field) {
          if (stores)
            second.store(to[field], base, step, out[field]);
          else if (only == kEveryOutput || only == field)
            shared_value(only == kEveryOutput ? field : 0, line, base + step) = out[field];
        }
      });
      if (only == kEveryOutput || only == 0) this->add_up(op_line);
    });
  }
};

// Lines that the tiles divide from their start.
struct LineRun {
  unsigned skipped;  // the room that the tiles of earlier runs left unused
  unsigned end;
};

// Where an op sums the fields, each field starts a new tile, and a persistent block takes the same lines of one field
// after another. So one thread makes all the additions to a point, in a fixed order, while that point stays in L2.
KERNEL_INLINE LineRun run_of_field(const OpRecipe& op, const OpArguments& arguments, unsigned tile) {
  const unsigned lines = arguments.lines_per_field();
  const unsigned tiles = divide_up<unsigned>(lines, op.lines);
  const unsigned field = tile / tiles;
  return {field * (tiles * op.lines - lines), (field + 1) * lines};
}

template <class First, class Second>
KERNEL_INLINE void run_op_fused(const PassRecipe& recipe, const First& first, const Second& second,
                                const PassArguments& arguments, unsigned ticket) {
  const unsigned siblings = recipe.tiles_for_the_same_lines();
  const unsigned sibling = ticket % siblings;
  const bool in_chunks = recipe.op.points != recipe.op.length;
  const unsigned output = in_chunks ? 0 : sibling;
  const unsigned lines = arguments.sweeps[0].lines;
  const LineRun run =
      recipe.op.sums_fields() ? run_of_field(recipe.op, arguments.op, ticket / siblings) : LineRun{0, lines};
  const Tile tile{ticket / siblings * recipe.op.lines - run.skipped,
                  run.end,
                  in_chunks ? sibling * recipe.op.points : 0,
                  {0, output * lines}};
  FusedOp<First, Second>{{{first}},
                         sweep_of(first, arguments.sweeps[0], tile),
                         sweep_of(second, arguments.sweeps[1], tile),
                         static_cast<int>(output)}
      .run();
}

}  // namespace fleetfft::kernels
