// The Block (see maps.cuh) that runs sweeps on a GPU: its threads, barriers and memory accesses. The stub defines
// kRecipe before it includes this file.
#pragma once

#include "gpu_cluster.cuh"
#include "sweep.cuh"
#include "user_code.cuh"

namespace fleetfft::kernels {

// A persistent block reads the number anew for each tile. Otherwise the compiler would move all that depends on it
// alone, twiddles included, out of the loop over tiles, and spill.
KERNEL_INLINE unsigned thread_number() {
  unsigned number = threadIdx.x;
  if (kRecipe.persistent != 0) asm volatile("mov.u32 %0, %%tid.x;" : "=r"(number));
  __builtin_assume(number < kRecipe.threads);
  return number;
}

template <int Which>
struct GpuBlock {
  using Real = RecipeReal;
  using Value = Complex<Real>;
  static constexpr SweepRecipe recipe = kRecipe.sweeps[Which];
  static constexpr OpRecipe op_recipe = kRecipe.op;

  Value* shared;
  Value* registers;
  const OpArguments& op_arguments;
  unsigned thread = thread_number();

  template <class Body>
  KERNEL_INLINE void each_thread(unsigned count, Body body) const {
    if (count == kRecipe.threads || thread < count) body(thread, registers);
  }

  template <int Stage = 0, class Body>
  KERNEL_INLINE void each_stage(Body body) const {
    body(Constant<Stage>{});
    if constexpr (Stage + 1 < recipe.stages) each_stage<Stage + 1>(body);
  }

  template <int Turn>
  static constexpr auto counted_back(Constant<Turn> /*turn*/, int /*stages*/) {
    return Constant<recipe.stages - 1 - Turn>{};
  }

  // Calls body with the run-time `output` as a compile-time constant.
  template <int Output = 0, class Body>
  KERNEL_INLINE void with_constant(int output, Body body) const {
    if constexpr (Output + 1 < op_recipe.outputs) {
      if (output != Output) return with_constant<Output + 1>(output, body);
    }
    body(Constant<Output>{});
  }

  template <int Formula = 0, class Body>
  KERNEL_INLINE void each_formula(Body body) const {
    body(Constant<Formula>{});
    if constexpr (Formula + 1 < op_recipe.count) each_formula<Formula + 1>(body);
  }

  template <int Formula>
  KERNEL_INLINE void call_user_code(Constant<Formula> /*formula*/, const Place<Real>& place, const Value* stored,
                                    double* sums, const Value* in, Value* out) const {
    const FormulaRecipe& own = op_recipe.formulas[Formula];
    user::Complex factors[kMaxStored];
    user::Complex inputs[kMaxFields];
    user::Complex outputs[kMaxFields];
    user::Site site{{}, {}, {}, place.field, {}, {}, static_cast<Real>(place.modes), factors, {}, sums};
    UNROLL
    for (int axis = 0; axis < kSpaceAxes; ++axis) {
      site.index[axis] = place.index[axis];
      site.n[axis] = place.n[axis];
      (own.on_field != 0 ? site.x : site.k)[axis] = place.k[axis];
    }
    UNROLL
    for (int index = 0; index < kMaxParameters; ++index)
      site.parameters[index] = static_cast<Real>(op_arguments.parameters[index]);
    UNROLL
    for (int table = 0; table < kMaxTables; ++table)
      site.tables[table] =
          static_cast<const Real*>(op_arguments.formulas[Formula].user_tables) + own.table_starts[table];
    UNROLL
    for (int array = 0; array < own.reads_stored; ++array) factors[array] = {stored[array].re, stored[array].im};
    UNROLL
    for (int field = 0; field < own.inputs; ++field) inputs[field] = {in[field].re, in[field].im};
    user::apply<Formula>(site, inputs, outputs);
    UNROLL
    for (int field = 0; field < own.outputs; ++field) out[field] = {outputs[field].real(), outputs[field].imag()};
  }

  // To make fewer atomics collide, blocks add to different copies of the totals. `copies` is a power of two.
  static KERNEL_INLINE unsigned copy_among(unsigned copies) { return blockIdx.x & (copies - 1); }

  // Adds atomically. With `together`, a warp whose lanes all have the same total adds up its sums first.
  static KERNEL_INLINE void accumulate(double* total, double sum, bool together) {
    int agree = 0;
    if (together && __activemask() == ~0U) __match_all_sync(~0U, reinterpret_cast<unsigned long long>(total), &agree);
    for (int distance = 16; agree != 0 && distance > 0; distance /= 2) sum += __shfl_down_sync(~0U, sum, distance);
    if (agree == 0 || threadIdx.x % 32 == 0) atomicAdd(total, sum);
  }

  static KERNEL_INLINE auto reciprocal(auto value) { return fast_reciprocal(value); }
  static KERNEL_INLINE double square_root(double value) { return sqrt(value); }

  template <int Stage>
  KERNEL_INLINE void apply_butterfly(Constant<Stage> /*stage*/, Value* v) const {
    butterfly<recipe.radices[Stage]>(v);
  }

  // Does a radix stage's butterflies on tensor cores. Every thread must call it. One mma instruction handles two
  // rounds. The rows of a product are independent, so registers that hold no point do no harm.
  KERNEL_INLINE void multiply_by_matrix(const Complex<Half16>* matrix, int quarters, int rounds, float gain) const {
    unsigned right[4][4] = {};
    UNROLL
    for (int i = 0; i < quarters; ++i) {
      const uint4 row = __ldg(reinterpret_cast<const uint4*>(matrix + matrix_entry(i, threadIdx.x % 32, 0)));
      right[i][0] = row.x, right[i][1] = row.y, right[i][2] = row.z, right[i][3] = row.w;
    }
    const float loss = 1 / gain;
    UNROLL
    for (int round = 0; round < rounds; round += 2) {
      Value* const v = registers + round * quarters;
      const int count = round + 1 < rounds ? 2 * quarters : quarters;
      unsigned left[2][4] = {};
      UNROLL
      for (int i = 0; i < count; ++i)
        left[i / quarters][i % quarters] = __builtin_bit_cast(unsigned, to_half(v[i] * gain));
      UNROLL
      for (int o = 0; o < quarters; ++o) {
        Complex<float> sums[2] = {};
        UNROLL
        for (int i = 0; i < quarters; i += 2) {
          asm volatile(
              "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
              : "+f"(sums[0].re), "+f"(sums[0].im), "+f"(sums[1].re), "+f"(sums[1].im)
              : "r"(left[0][i]), "r"(left[1][i]), "r"(left[0][i + 1]), "r"(left[1][i + 1]), "r"(right[i][o]),
                "r"(right[i + 1][o]));
        }
        v[o] = {sums[0].re * loss, sums[0].im * loss};
        if (count > quarters) v[quarters + o] = {sums[1].re * loss, sums[1].im * loss};
      }
    }
  }

  KERNEL_INLINE void barrier() const { recipe.warp_local != 0 ? __syncwarp() : __syncthreads(); }
  KERNEL_INLINE void block_barrier() const { __syncthreads(); }

  KERNEL_INLINE Value* handed_over() const { return shared; }
  static KERNEL_INLINE void cluster_barrier(bool after_reading) { meet_cluster(after_reading); }
  KERNEL_INLINE void write_to_block(unsigned block, unsigned index, Value value) const {
    send_to_block(block, shared, index * unsigned{sizeof value}, __builtin_bit_cast(Word<Value>, value));
  }

  // Returns first + stride * step. It is in PTX because the compiler would merge the step into the index and multiply
  // in 64 bits.
  template <class Stored>
  static KERNEL_INLINE Stored* advance(Stored* first, unsigned stride, unsigned step) {
    asm("mad.wide.u32 %0, %1, %2, %0;" : "+l"(first) : "r"(stride), "r"(step * unsigned{sizeof(Stored)}));
    return first;
  }

  template <class Stored>
  static KERNEL_INLINE Stored read(const Stored* address) {
    const auto* word = reinterpret_cast<const Word<Stored>*>(address);
    constexpr bool kEvictsFirst = recipe.maps[kIn].evicts_first != 0;
    if constexpr (recipe.maps[kIn].fetches_wide != 0) return __builtin_bit_cast(Stored, load_wide<kEvictsFirst>(word));
    return __builtin_bit_cast(Stored, kEvictsFirst ? __ldcs(word) : __ldcg(word));
  }

  template <class Stored>
  static KERNEL_INLINE void write(Stored* address, Stored value) {
    auto* target = reinterpret_cast<Word<Stored>*>(address);
    const auto word = __builtin_bit_cast(Word<Stored>, value);
    recipe.maps[kOut].evicts_first != 0 ? __stcs(target, word) : __stcg(target, word);
  }

  // L2 does the addition, so the thread does not wait for the old value. In fp32 it flushes denormals to zero.
  static KERNEL_INLINE void add(float* address, float value) {
    asm volatile("red.global.add.f32 [%0], %1;" ::"l"(address), "f"(value) : "memory");
  }
  static KERNEL_INLINE void add(double* address, double value) {
    asm volatile("red.global.add.f64 [%0], %1;" ::"l"(address), "d"(value) : "memory");
  }
#if __CUDA_ARCH__ >= 900
  static KERNEL_INLINE void add(Complex<float>* address, Complex<float> value) {
    asm volatile("red.global.add.v2.f32 [%0], {%1, %2};" ::"l"(address), "f"(value.re), "f"(value.im) : "memory");
  }
#endif
  template <class Part>
  static KERNEL_INLINE void add(Complex<Part>* address, Complex<Part> value) {
    add(&address->re, value.re);
    add(&address->im, value.im);
  }

  // Reads through the read-only cache, so it is only for data that no kernel writes while this launch runs.
  template <class Stored>
  static KERNEL_INLINE Stored constant(const Stored* address) {
    return __builtin_bit_cast(Stored, __ldg(reinterpret_cast<const Word<Stored>*>(address)));
  }

  // Reads the caller's array of factors. That may not use constant(), as the previous launch may have written it.
  template <class Stored>
  static KERNEL_INLINE Stored fetch(const Stored* address) {
    return __builtin_bit_cast(Stored, __ldcg(reinterpret_cast<const Word<Stored>*>(address)));
  }

  static KERNEL_INLINE float widen(Half16 value) {
    float wide = 0;
    asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(value.bits));
    return wide;
  }
  static KERNEL_INLINE Complex<Half16> to_half(Value value) {
    unsigned both = 0;
    asm("cvt.rn.f16x2.f32 %0, %1, %2;"
        : "=r"(both)
        : "f"(static_cast<float>(value.im)), "f"(static_cast<float>(value.re)));
    return __builtin_bit_cast(Complex<Half16>, both);
  }
};

}  // namespace fleetfft::kernels
