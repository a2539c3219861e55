// The CPU's side of the Block interface (see kernels/maps.cuh): what the kernels need from the machine that they run
// on.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "fleetfft/half.hpp"
#include "host/user_calls.hpp"
#include "kernels/maps.cuh"
#include "kernels/pointwise_ops.cuh"
#include "plan/fusion/op_chain.hpp"

namespace fleetfft {

using kernels::Complex;
using kernels::kIn;
using kernels::kOut;
using kernels::Line;
using kernels::Offset;
using kernels::Side;

// On the CPU, each phase of a block ends before the next begins, so barriers do nothing.
template <class Recipe>
struct SerialMachine {
  const Recipe& recipe;

  template <class Body>
  void each_stage(Body body) const {
    for (int stage = 0; stage < recipe.stages; ++stage) body(stage);
  }
  static int counted_back(int turn, int stages) { return stages - 1 - turn; }
  void barrier() const {}
  void block_barrier() const {}
  void cluster_barrier(bool /*after_reading*/) const {}
};

// A pass's op, with what the CPU needs to call its user code.
struct HostOp {
  std::shared_ptr<const OpChain> chain;
  std::array<UserCalls, kernels::kMaxFormulas> calls{};
};

// A machine that works on one value at a time, for load and store maps and for pointwise ops.
template <class T>
struct ScalarMachine : SerialMachine<kernels::SweepRecipe> {
  using Real = T;
  using Half16 = kernels::Half16;

  Complex<T>* shared;
  const kernels::OpRecipe& op_recipe;
  const kernels::OpArguments& op_arguments;
  HostOp* op;

  // Placeholders. Only HostBlock, which emulates a GPU's block, hands lines over in shared memory.
  Complex<T>* handed_over() const { return shared; }
  void write_to_block(unsigned /*block*/, unsigned /*index*/, Complex<T> /*value*/) const {}

  template <class Body>
  void each_formula(Body body) const {
    for (int formula = 0; formula < op_recipe.count; ++formula) body(formula);
  }
  void call_user_code(int formula, const kernels::Place<T>& place, const Complex<T>* stored, double* sums,
                      const Complex<T>* in, Complex<T>* out) const {
    op->calls[formula].call(*op->chain->steps[formula], op_arguments.parameters, place, stored, sums, in, out);
  }
  static unsigned copy_among(unsigned /*copies*/) { return 0; }
  static void accumulate(double* total, double sum, bool /*together*/) { *total += sum; }
  static auto reciprocal(auto value) { return 1 / value; }
  static double square_root(double value) { return std::sqrt(value); }

  static float widen(Half16 value) { return std::bit_cast<Half>(value); }
  static Complex<Half16> to_half(Complex<T> value) {
    return {{Half(static_cast<float>(value.re)).bits}, {Half(static_cast<float>(value.im)).bits}};
  }

  static auto* advance(auto* first, std::size_t stride, std::size_t step) { return first + stride * step; }
  static void write(auto* address, auto value) { *address = value; }
  static void add(auto* address, auto value) { *address = *address + value; }
  // The GPU's three kinds of load differ only in their caching, so on the CPU they are alike.
  static auto read(const auto* address) { return *address; }
  static auto constant(const auto* address) { return *address; }
  static auto fetch(const auto* address) { return *address; }
};

}  // namespace fleetfft
