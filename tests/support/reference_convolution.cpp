#include <algorithm>

#include "tests/support/reference.hpp"

namespace fleetfft::test {

Field reference_convolution(const Field& signals, const Field& filters, const ConvolutionOptions& options) {
  const int axis = options.axis < 0 ? options.axis + static_cast<int>(signals.shape.size()) : options.axis;
  const Index length = signals.shape.at(axis);
  const Index taps = filters.shape.at(axis);
  const bool circular = options.mode == ConvolutionMode::circular;

  Shape shape = signals.shape;
  Index first = 0;  // of the outputs of `full` that the mode keeps
  if (options.mode == ConvolutionMode::full) shape[axis] = length + taps - 1;
  if (options.mode == ConvolutionMode::valid) shape[axis] = length - taps + 1;
  if (options.mode == ConvolutionMode::same) first = (taps - 1) / 2;
  if (options.mode == ConvolutionMode::valid || (circular && options.correlate)) first = taps - 1;

  Indices step{};
  step[axis] = 1;
  const Index signal_stride = signals.offset(step);
  const Index filter_stride = filters.offset(step);
  return make_field(shape, [&](Indices at) {
    const Index output = first + at[axis];
    at[axis] = 0;
    const Exact* signal = &signals.at(at);
    for (std::size_t other = 0; other < shape.size(); ++other) at[other] %= filters.shape[other];
    const Exact* filter = &filters.at(at);

    Exact sum = 0;
    const Index end = circular ? taps : std::min(taps, output + 1);
    for (Index tap = circular ? 0 : std::max<Index>(0, output - length + 1); tap < end; ++tap) {
      const Index point = circular ? (output - tap + length) % length : output - tap;
      sum += signal[point * signal_stride] *
             (options.correlate ? std::conj(filter[(taps - 1 - tap) * filter_stride]) : filter[tap * filter_stride]);
    }
    return sum;
  });
}

}  // namespace fleetfft::test
