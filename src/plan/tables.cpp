#include "plan/tables.hpp"

#include <cmath>
#include <complex>
#include <numbers>

#include "kernels/pass.cuh"

namespace fleetfft {
namespace {

using Exact = std::complex<long double>;

// exp(-2 pi i k / n). The angle is reduced in integers, so that quarter turns are exact.
Exact root(Index k, Index n) {
  const Index quarters = (8 * (k % n) + n) / (2 * n);
  const auto rest = static_cast<long double>(4 * (k % n) - quarters * n) / static_cast<long double>(n);
  Exact value = std::polar(1.0L, -rest * std::numbers::pi_v<long double> / 2);
  for (Index turn = 0; turn < quarters; ++turn) value = {value.imag(), -value.real()};
  return value;
}

template <class Value>
std::string bytes_of(const std::vector<Value>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value)};
}

std::string rounded(const std::vector<Exact>& values, int real_bytes) {
  if (real_bytes == 4) return bytes_of(std::vector<std::complex<float>>(values.begin(), values.end()));
  return bytes_of(std::vector<std::complex<double>>(values.begin(), values.end()));
}

std::vector<Exact> stage_twiddles(const kernels::SweepRecipe& sweep) {
  std::vector<Exact> table;
  for (int stage = 1; stage < sweep.stages; ++stage) {
    const Index done = sweep.done_before(stage);
    for (Index r = 1; r < sweep.radices[stage]; ++r)
      for (Index k = 0; k < done; ++k) table.push_back(root(r * k, done * sweep.radices[stage]));
  }
  return table;
}

std::vector<Exact> real_twiddles(const kernels::SweepRecipe& sweep) {
  std::vector<Exact> table;
  const Index length = sweep.length;
  for (Index k = 0; sweep.is_halved() && k <= sweep.points / 2; ++k) table.push_back(root(4 * k + length, 4 * length));
  return table;
}

}  // namespace

template <class Pointer>
void Tables::append(Pointer& pointer, const std::string& table) {
  constexpr std::size_t kCacheLine = 128;
  pointers_.emplace_back([&pointer, offset = bytes_.size()](char* copy) {
    pointer = static_cast<Pointer>(static_cast<void*>(copy + offset));
  });
  bytes_ += table;
  bytes_.resize(kernels::round_up(bytes_.size(), kCacheLine));
}

void Tables::add(Pass& pass) {
  for (int index = 0; index < pass.recipe.sweep_count; ++index) {
    const kernels::SweepRecipe& sweep = pass.recipe.sweeps[index];
    kernels::SweepArguments& arguments = pass.arguments.sweeps[index];
    append(arguments.twiddles, rounded(stage_twiddles(sweep), pass.recipe.real_bytes));
    append(arguments.real_twiddles, rounded(real_twiddles(sweep), pass.recipe.real_bytes));
    for (const auto side : {kernels::kIn, kernels::kOut})
      append(arguments.ports[side].pieces, bytes_of(pass.memory[index][side].pieces));
  }
  if (pass.recipe.sweep_count == 2)
    append(pass.arguments.counters, bytes_of(std::vector<unsigned>(kernels::counter_count(pass.arguments.order))));
}

void Tables::point_into(void* copy) const {
  for (const auto& point : pointers_) point(static_cast<char*>(copy));
}

kernels::PassArguments bind_arguments(const Pass& pass, const Addresses& addresses) {
  kernels::PassArguments arguments = pass.arguments;
  for (int index = 0; index < pass.recipe.sweep_count; ++index) {
    for (const auto side : {kernels::kIn, kernels::kOut}) {
      arguments.sweeps[index].ports[side].base = addresses[pass.memory[index][side].base];
      arguments.sweeps[index].ports[side].own = addresses[pass.memory[index][side].own];
    }
  }
  return arguments;
}

}  // namespace fleetfft
