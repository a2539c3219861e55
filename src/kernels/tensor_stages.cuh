// Radix stages on tensor cores. Each butterfly is a product with its DFT matrix in fp16, accumulated in fp32.
//
// Four neighbouring threads share a butterfly, and thread t of the four holds its points and modes t + 4 i. That is how
// mma.m16n8k16 lays out a row of its left operand and of its result, if real and imaginary parts alternate.
#pragma once

#include "real_stages.cuh"

namespace fleetfft::kernels {

// A radix stage's matrix is stored as the right operand of that instruction. For quarter i of the points, each lane of
// a warp has one entry for each quarter o of the modes.
inline constexpr int kMatrixEntries = 4 * 32 * 4;
constexpr int matrix_entry(int i, int lane, int o) { return (i * 32 + lane) * 4 + o; }

template <class Block>
struct TensorCoreStages : RealStages<Block> {
  using RealStages<Block>::recipe;
  using typename RealStages<Block>::Value;

  // Where a point lies in shared memory. The swizzle puts the four threads of a butterfly in different banks, whichever
  // digit of the index distinguishes their points.
  KERNEL_INLINE Value& slot(int line, unsigned point) const {
    return this->shared_line(line)[point ^ ((point >> 4 ^ point >> 8) & 3) << 2];
  }

  // The factor by which points are multiplied before they are rounded to fp16, so that they cannot overflow. The points
  // exceed neither the sweep's results nor `done` times its inputs, and either bound may be used.
  KERNEL_INLINE float safe_gain(int done) const {
    const float by_inputs = 0.5F / static_cast<float>(done);
    const float by_results = recipe.maps[kOut].window != 0 ? 0 : static_cast<float>(this->arguments.scale);
    return (by_inputs > by_results ? by_inputs : by_results) / 4;
  }

  template <class Read, class Write>
  KERNEL_INLINE void transform_on_tensor_cores(Read read, Write write) const {
    this->each_stage([&](auto stage) {
      const int radix = recipe.radices[stage];
      const int quarters = radix / 4;
      const int span = recipe.points / radix;
      const int done = recipe.done_before(stage);
      const bool first = stage == 0;
      const bool last = stage == recipe.stages - 1;
      const bool from_shared = !first || recipe.maps[kIn].staged != 0;

      if (from_shared) this->barrier();
      this->distribute(recipe.mapping, 4 * span, quarters, [&](int line, unsigned item, Value* v) {
        const int j = item / 4;
        const int t = item % 4;
        RECIPE_IF (first) {
          read(line, j + t * span, 4 * span, quarters, v);
        } else {
          const Value* twiddles = this->stage_twiddles(stage) + item / 4 % done;
          UNROLL
          for (int i = 0; i < quarters; ++i) {
            const int r = t + 4 * i;
            v[i] = slot(line, j + r * span);
            if (r != 0) v[i] = v[i] * Block::constant(twiddles + (r - 1) * done);
          }
        }
      });
      this->multiply_by_matrix(static_cast<const Complex<Half16>*>(this->arguments.matrices) + stage * kMatrixEntries,
                               quarters, recipe.rounds(recipe.mapping, 4 * span), safe_gain(done));
      if (from_shared && (!last || recipe.maps[kOut].staged != 0)) this->barrier();
      this->distribute(recipe.mapping, 4 * span, quarters, [&](int line, unsigned item, Value* v) {
        const int j = item / 4;
        const int t = item % 4;
        RECIPE_IF (last) {
          write(line, j + t * span, 4 * span, quarters, v);
        } else {
          const int k = item / 4 % done;
          UNROLL
          for (int i = 0; i < quarters; ++i) slot(line, (j - k) * radix + k + (t + 4 * i) * done) = v[i];
        }
      });
    });
  }
};

}  // namespace fleetfft::kernels
