// A moving average of several signals, in one process, with or without a GPU:
//
//   build/bin/example_smoothing
//
// Each signal is a level with a ripple whose period is the width of the average, so only the level should remain.
#include <cmath>
#include <fleetfft/fleetfft.hpp>
#include <iostream>
#include <numbers>
#include <vector>

int main() try {
  constexpr int kSignals = 4;
  constexpr int kSamples = 10000;
  constexpr int kWidth = 25;

  // `valid` keeps the outputs for which the whole filter lies over the signal.
  fleetfft::RealConvolution<float> average({kSignals, kSamples}, kWidth, {.mode = fleetfft::ConvolutionMode::valid});
  auto filter = average.make_filters();
  auto signals = average.make_signals();
  auto result = average.make_result();

  filter.upload(std::vector<float>(kWidth, 1.0F / kWidth));
  average.set_filters(filter);  // its spectrum is kept for every later apply()

  std::vector<float> samples;
  for (int level = 0; level < kSignals; ++level)
    for (int time = 0; time < kSamples; ++time)
      samples.push_back(static_cast<float>(level + std::sin(2 * std::numbers::pi * time / kWidth)));
  signals.upload(samples);
  average.apply(signals, result);

  const std::vector<float> smooth = result.download();
  const fleetfft::Layout layout = average.description().result;
  double squares = 0;
  for (int level = 0; level < kSignals; ++level)
    for (int time = 0; time < layout.shape[1]; ++time)
      squares += std::pow(smooth[layout.offset(level, time)] - static_cast<double>(level), 2);
  const double ripple = std::sqrt(squares / static_cast<double>(smooth.size()));
  std::cout << "RMS of the ripple that is left: " << ripple << '\n';
  return ripple < 1e-5 ? 0 : 1;
} catch (const fleetfft::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
