#include "plan/filtering.hpp"

#include <algorithm>

#include "plan/chains.hpp"
#include "plan/lengths.hpp"
#include "support/names.hpp"

namespace fleetfft {
namespace {

using kernels::kIn;
using kernels::kOut;

int filtered_axis(const Problem& problem) {
  return static_cast<int>(std::find(problem.kinds.begin(), problem.kinds.end(), Kind::dft) - problem.kinds.begin());
}

// The points of a block that give no output, rounded up so that blocks start on cache lines.
Index overlap_of(Index taps) { return taps <= 8 ? taps - 1 : kernels::round_up<Index>(taps - 1, 16); }

Extents filter_counts(const Problem& convolution, const Box& box) {
  return convolution.filtering.value().options.filter_per_signal ? extents_of(box) : Extents{1, 1, 1, 1};
}

// Each filter's spectrum is contiguous, whichever axis the signals run along.
Strides spectrum_strides(Extents counts, int axis, Index block) {
  counts[axis] = 1;
  Strides strides = dense_strides(counts);
  for (Index& stride : strides) stride *= block;
  strides[axis] = 1;
  return strides;
}

}  // namespace

Problem make_convolution(const Shape& shape, Index taps, Domain domain, Precision precision,
                         const ConvolutionOptions& options, const DeviceLimits& limits, int ranks) {
  Problem problem = make_problem(shape, domain, precision, {.axes = {options.axis}});
  if (shape.size() == 1 && ranks > 1) fold_into_rows(problem, 1);
  const int axis = filtered_axis(problem);
  const ConvolutionWindow window = convolution_window(options.mode, problem.shape[axis], taps);
  problem.real_axis = -1;
  problem.spectrum_shape[axis] = window.outputs;
  Extents others = problem.shape;
  others[axis] = 0;
  problem.grid_axes[0] = static_cast<int>(std::max_element(others.begin(), others.end()) - others.begin());
  const LineRoom room(limits, problem.arithmetic_bytes(), is_rows(problem.shape, axis));
  problem.filtering = {.options = options,
                       .taps = taps,
                       .first_output = window.first,
                       .factors = room.block_factors(problem.spectrum_shape[axis], overlap_of(taps))};
  return problem;
}

Problem make_filter_transform(const Problem& convolution, const Box& box) {
  const int axis = filtered_axis(convolution);
  Problem problem = convolution;
  Filtering& filtering = problem.filtering.value();
  filtering.transforms_filters = true;
  problem.is_line = false;
  problem.shape = problem.spectrum_shape = filter_counts(convolution, box);
  problem.shape[axis] = filtering.taps;
  problem.spectrum_shape[axis] = filtering.block();
  const Strides strides = spectrum_strides(problem.shape, axis, filtering.block());
  problem.spectrum.strides.assign(strides.begin(), strides.begin() + problem.axes);
  return problem;
}

Layout filter_layout(const Problem& convolution, const Box& box, LocalArray filters) {
  const int axis = filtered_axis(convolution);
  const Filtering& filtering = convolution.filtering.value();
  Problem whole = convolution;
  whole.shape = filter_counts(convolution, whole_box(convolution.shape));
  whole.shape[axis] = filtering.taps;
  for (int other = 0; other < kMaxAxes && filtering.options.filter_per_signal; ++other)
    if (other != axis) filters.box[other] = box[other];
  return public_layout(whole, filters, false);
}

std::vector<Sweep> filtering_sweeps(const Problem& problem, const Leg& leg, const Box& box) {
  const Filtering& filtering = problem.filtering.value();
  const ConvolutionOptions& options = filtering.options;
  const Sweep whole{leg.axis, leg.before, leg.after};
  Chain chain = (filtering.transforms_filters ? scrambled_dft_chain : convolution_chain)(whole, filtering.factors,
                                                                                         problem.arithmetic_bytes());
  kernels::PortRecipe& in = chain.front().recipe.ports[kIn];
  kernels::PortRecipe& out = chain.back().recipe.ports[kOut];
  in.window = static_cast<int>(problem.shape[leg.axis]);
  chain.front().in_place = false;
  if (filtering.transforms_filters) return chain;
  chain.back().in_place = false;

  Sweep& middle = chain[chain.size() / 2];
  middle.recipe.correlates = options.correlate;
  if (options.filter_per_signal) middle.axis_filters = spectrum_strides(extents_of(box), leg.axis, filtering.block());

  // A block's outputs are its last points, or to correlate its first.
  const Index outputs = problem.spectrum_shape[leg.axis];
  const Index overlap = overlap_of(filtering.taps);
  const Index hop = filtering.block() - overlap;
  in.wraps = options.mode == ConvolutionMode::circular;
  const Index reach_back = !options.correlate ? overlap : in.wraps != 0 ? 0 : filtering.taps - 1;
  in.first_position = static_cast<int>(filtering.first_output - reach_back);
  out.first_position = static_cast<int>(options.correlate ? 0 : -overlap);
  out.window = static_cast<int>(outputs);
  out.swaps = 1;
  if (outputs > hop) {
    middle.digits = {{kernels::divide_up(outputs, hop), {hop, hop}}};
    out.hop = static_cast<int>(hop);
  }
  return chain;
}

}  // namespace fleetfft
