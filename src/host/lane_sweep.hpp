// Runs the kernels' sweep on a bundle (see simd.hpp). Its arithmetic is the GPU's source, with Lanes as the type of a
// real number.
#pragma once

#include "host/lane_stage.hpp"
#include "host/machine.hpp"
#include "host/prepost_steps.hpp"
#include "host/simd.hpp"
#include "kernels/sweep.cuh"

namespace fleetfft {

template <class L>
struct LaneMachine : SerialMachine<LaneRecipe> {
  using Real = L;
  using Scalar = typename L::Scalar;

  kernels::Complex<L>* shared;
  const Bundle<Scalar>& bundle;

  static kernels::Complex<Scalar> constant(const kernels::Complex<Scalar>* entry) { return *entry; }
};

// A tag that selects the specialisations of Maps and OpEvaluator below.
template <class L>
struct LaneBlock : LaneMachine<L> {};

// LaneMap has already loaded the bundle and will store it afterwards, so these maps only access the bundle's own
// points.
template <class L>
struct kernels::Maps<LaneBlock<L>> : Maps<LaneMachine<L>> {
  using Value = Complex<L>;
  using Entry = Complex<typename L::Scalar>;
  static constexpr bool kReachesMemory = false;

  static bool exists(unsigned /*line*/) { return true; }
  template <Side Which>
  Line find(unsigned /*line*/) const {
    return this->bundle.lines[Which][0];
  }
  Value load(const Line& /*line*/, int base, int step = 0) const { return this->shared[base + step]; }
  static Value with_mirror_image(const Line& /*line*/, int /*base*/, int /*step*/, const Value& value) { return value; }
  void store(const Line& /*line*/, int base, int step, const Value& value) const { this->shared[base + step] = value; }

  static Value for_all_lines(Entry entry) { return {entry.re, entry.im}; }
  template <Side Which, class IndexOf>
  Value for_each_line(const Line& /*first*/, const Entry* table, IndexOf index_of) const {
    const auto entry = [&](int lane) { return table + index_of(this->bundle.lines[Which][lane]); };
    if (this->bundle.lines_are_alike[Which]) return for_all_lines(*entry(0));
    return [&]<int... Lane>(std::integer_sequence<int, Lane...>)->Value {
      const Entry* const entries[] = {entry(Lane)...};
      if (((entries[Lane] != entries[0] + Lane) || ...))
        return {L(typename L::Vector{entries[Lane]->re...}), L(typename L::Vector{entries[Lane]->im...})};
      const L low = L::load(&entries[0]->re);
      const L high = L::load(&entries[L::kWidth / 2]->re);
      return {L::template unzip<0>(low, high), L::template unzip<1>(low, high)};
    }
    (std::make_integer_sequence<int, L::kWidth>{});
  }
};

// The formulas of a pointwise op branch on the place of a value, so Bundle::op applies them one lane at a time.
template <class L>
struct kernels::OpEvaluator<LaneBlock<L>> {
  const LaneMachine<L>& machine;

  static int line_numbered(unsigned /*number*/) { return 0; }
  static void add_up(int /*line*/) {}
  void apply(int /*line*/, int base, int step, const Complex<L>* in, Complex<L>* out) const {
    using Scalar = typename L::Scalar;
    out[0] = in[0];
    machine.bundle.op(base + step, reinterpret_cast<Scalar*>(out));
  }
};

// The points go back and forth between the bundle's two arrays, and end in the first.
template <class L>
class BundleSweep {
 public:
  BundleSweep(const LaneRecipe& recipe, const kernels::SweepArguments& arguments,
              const Bundle<typename L::Scalar>& bundle, const StageFunction<L>* stages)
      : recipe_(recipe),
        sweep_{{{{{LaneMachine<L>{{recipe}, reinterpret_cast<Value*>(bundle.points), bundle}, arguments, {}}}}}},
        stages_(stages) {}

  void run() {
    if (recipe_.hermitian != 0 && recipe_.maps[kIn].swaps != 0) add_mirror_images();
    Value* const last_stage_to = recipe_.maps[kOut].staged != 0 ? spare_ : points_;
    process(kIn);
    for (int stage = 0; stage < recipe_.stages; ++stage) {
      const int radix = recipe_.radices[stage];
      const int span = recipe_.points / radix;
      const int done = recipe_.done_before(stage);
      const bool loads = stage == 0;
      const bool stores = stage == recipe_.stages - 1;
      if (loads && !only_swaps(kIn)) each_stretch([&](int j, int count) { sweep_.read(0, j, 1, count, points_ + j); });
      const auto* twiddles = done == 1 ? nullptr : sweep_.stage_twiddles(stage);
      Value* const to = stores ? last_stage_to : done == span ? points_ : spare_;
      stages_[radix - 1]({points_, to, twiddles, span, done, {loads && swaps(kIn), stores && swaps(kOut)}});
      if (to != points_) std::swap(points_, spare_);
      if (stores && !only_swaps(kOut)) {
        each_stretch([&](int j, int count) { sweep_.write(0, j, 1, count, points_ + j); });
      } else if (!stores && done == span) {
        each_stretch([&](int j, int count) { sweep_.act_between_dfts(0, j, 1, count, points_ + j); });
      }
    }
    process(kOut);
  }

 private:
  using Value = Complex<L>;

  // Whether a radix stage can do all that the map does to the values.
  bool only_swaps(Side side) const {
    const kernels::MapRecipe& map = recipe_.maps[side];
    return (map.chirps | map.twiddled | map.applies_op) == 0 &&
           (map.staged == 0 || recipe_.dft_length == recipe_.points);
  }
  bool swaps(Side side) const { return recipe_.maps[side].swaps != 0 && only_swaps(side); }

  // Whole butterflies are quicker here than those of kernels/real_stages.cuh.
  void add_mirror_images() const {
    points_[0].im = 0;
    for (int mode = 1; 2 * mode < recipe_.points; ++mode) points_[recipe_.points - mode] = conjugate(points_[mode]);
  }

  // What the kernels do to the points of a butterfly, they can do to any evenly spaced points. Neighbours need no copy.
  template <class Body>
  void each_stretch(Body body) const {
    for (int j = 0; j < recipe_.points; j += kernels::kLargestRadix)
      body(j, std::min(kernels::kLargestRadix, recipe_.points - j));
  }

  void process(Side side) {
    if (recipe_.maps[side].staged == 0) return;
    const auto* twiddles =
        static_cast<const Complex<typename L::Scalar>*>(sweep_.arguments.maps[side].prepost_twiddles);
    with_constant_prepost(recipe_, side, [twiddles, from = points_, to = spare_](const kernels::SweepRecipe& recipe) {
      run_prepost_steps(
          recipe, 0, recipe.prepost_items(kIn), [&](int point) { return from[point]; },
          [&](int index) {
            return Value{twiddles[index].re, twiddles[index].im};
          },
          [&](int point, const Value& value) { to[point] = value; });
    });
    std::swap(points_, spare_);
  }

  const LaneRecipe& recipe_;
  kernels::Sweep<LaneBlock<L>> sweep_;
  const StageFunction<L>* stages_;  // entry r - 1 is the stage of radix r
  Value*& points_ = sweep_.shared;
  Value* spare_ = reinterpret_cast<Value*>(sweep_.bundle.spare);
};

}  // namespace fleetfft
