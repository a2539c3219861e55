#include "plan/chains.hpp"

#include <algorithm>
#include <numeric>

namespace fleetfft {
namespace {

using kernels::kIn;
using kernels::kOut;

Index product(const std::vector<int>& factors, std::size_t begin, std::size_t end) {
  return std::accumulate(factors.data() + begin, factors.data() + end, Index{1}, std::multiplies());
}

Sweep digit_sweep(Sweep sweep, int points, Index step) {
  sweep.recipe.operation = kernels::Operation::dft;
  sweep.recipe.points = points;
  sweep.recipe.ports[kIn].point_step = sweep.recipe.ports[kOut].point_step = static_cast<int>(step);
  sweep.in_place = true;
  return sweep;
}

Chain linked(Chain chain, const std::vector<int>& factors, int arithmetic_bytes) {
  const Index length = product(factors, 0, factors.size());
  const State between = complex_state(chain[0].before, chain[0].axis, length, arithmetic_bytes);
  for (std::size_t index = 1; index < chain.size(); ++index) chain[index - 1].after = chain[index].before = between;
  for (Sweep& sweep : chain) sweep.tables.root_order = length;
  return chain;
}

Chain scrambling_sweeps(const Sweep& whole, const std::vector<int>& factors) {
  const std::size_t count = factors.size();
  Chain chain;
  for (std::size_t index = 0; index < count; ++index) {
    const Index step = product(factors, index + 1, count);
    const Index lines_before = product(factors, 0, index);
    const Index stride = step * factors[index];
    Sweep& sweep = chain.emplace_back(digit_sweep(whole, factors[index], step));
    sweep.digits = {{lines_before, {stride, stride}, 0, step == 1 ? stride : 0}, {step, {1, 1}, lines_before}};
    sweep.recipe.ports[kOut].turns = step > 1;
  }
  return chain;
}

}  // namespace

State complex_state(State state, int axis, Index length, int arithmetic_bytes) {
  state.distribution.shape[axis] = length;
  return {state.distribution, false, arithmetic_bytes};
}

Chain dft_chain(const Sweep& whole, const std::vector<int>& factors, int arithmetic_bytes) {
  const std::size_t count = factors.size();
  Chain chain;
  for (std::size_t index = 0; index < count; ++index) {
    const Index step = product(factors, 0, index);
    Sweep& sweep = chain.emplace_back(digit_sweep(whole, factors[index], step));
    sweep.recipe.ports[kOut].turns = index + 1 < count;
    sweep.last_digit_stays = index > 1;
    for (std::size_t other = 0; other < count; ++other) {
      const Index natural = product(factors, other + 1, count);
      const Index reversed = product(factors, 0, other);
      const Digit digit{
          factors[other], {index == 0 ? natural : reversed, reversed}, other > index ? step * natural : 0};
      if (other != index) sweep.digits.insert(index == 0 ? sweep.digits.end() : sweep.digits.begin(), digit);
    }
  }
  chain[0].recipe.ports[kIn].point_step = static_cast<int>(product(factors, 1, count));
  chain[0].in_place = count == 1;
  return linked(chain, factors, arithmetic_bytes);
}

Chain mirrored(Chain chain) {
  std::reverse(chain.begin(), chain.end());
  for (Sweep& sweep : chain) {
    std::swap(sweep.recipe.ports[kIn], sweep.recipe.ports[kOut]);
    for (Digit& digit : sweep.digits) std::swap(digit.positions[kIn], digit.positions[kOut]);
  }
  return chain;
}

Chain scrambled_dft_chain(const Sweep& whole, const std::vector<int>& factors, int arithmetic_bytes) {
  return linked(scrambling_sweeps(whole, factors), factors, arithmetic_bytes);
}

Chain convolution_chain(const Sweep& whole, const std::vector<int>& factors, int arithmetic_bytes) {
  Chain chain = scrambling_sweeps(whole, factors);
  chain.back().recipe.operation = kernels::Operation::convolve;
  for (std::size_t index = factors.size() - 1; index-- > 0;) {
    Sweep back = chain[index];
    std::swap(back.recipe.ports[kIn].turns, back.recipe.ports[kOut].turns);
    chain.push_back(back);
  }
  return linked(chain, factors, arithmetic_bytes);
}

}  // namespace fleetfft
