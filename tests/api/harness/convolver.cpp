#include "tests/api/harness/convolver.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "support/names.hpp"
#include "tests/support/reference.hpp"

namespace fleetfft::test {
namespace {

constexpr int kTransformsInAResult = 3;  // of the signal, of the filter, and back: each may add its error

ConvolutionOptions on_backend(ConvolutionOptions options, Backend backend) {
  options.backend = backend;
  return options;
}

std::string text_of(const ConvolutionSpec& spec) {
  const ConvolutionOptions& options = spec.options;
  return fmt::format("{} {} {} {} along axis {} with {} taps{}, mode {}",
                     options.correlate ? "correlating" : "convolving", name_of(spec.shape), name_of(spec.domain),
                     name_of(spec.precision), options.axis, spec.taps, options.filter_per_signal ? " each" : "",
                     static_cast<int>(options.mode));
}

}  // namespace

Convolver::Convolver(MPI_Comm communicator, ConvolutionSpec spec, Backend backend)
    : communicator_(communicator),
      spec_(std::move(spec)),
      convolution_(communicator, spec_.shape, spec_.taps, spec_.domain, spec_.precision,
                   on_backend(spec_.options, backend)) {}

Format Convolver::format(const Layout& layout, std::size_t bytes) const {
  return {layout, bytes, spec_.domain, spec_.precision};
}

void Convolver::set_random_filters(std::uint64_t seed) {
  Shape shape = spec_.options.filter_per_signal ? spec_.shape : Shape(spec_.shape.size(), 1);
  shape[(spec_.options.axis + shape.size()) % shape.size()] = spec_.taps;
  filters_ = random_field(shape, spec_.domain, seed, spec_.precision);

  const ConvolutionDescription& mine = convolution_.description();
  Region filters(convolution_, mine.filter_bytes, kGuardBytes);
  filters.write(scatter(filters_, format(mine.filters, mine.filter_bytes)));
  convolution_.set_filters(filters.data());
  convolution_.synchronize();
  filters.poison();
}

double Convolver::expect_random_signals_match(std::uint64_t seed) {
  SCOPED_TRACE(text_of(spec_) + "; " + convolution_.summary());
  const ConvolutionDescription& mine = convolution_.description();
  const Field whole = random_field(spec_.shape, spec_.domain, seed, spec_.precision);
  const Bytes bytes = scatter(whole, format(mine.signals, mine.signal_bytes));
  Region signals(convolution_, mine.signal_bytes, kGuardBytes);
  const Region result(convolution_, mine.result_bytes, kGuardBytes);
  signals.write(bytes);
  convolution_.apply(signals.data(), result.data());
  convolution_.synchronize();
  EXPECT_TRUE(signals.read() == bytes) << "the signals changed";
  EXPECT_TRUE(result.guards_intact());

  const Field actual = gather(result.read(), format(mine.result, mine.result_bytes), communicator_);
  const Field expected = reference_convolution(whole, filters_, spec_.options);
  EXPECT_LE(relative_error(actual, expected), kTransformsInAResult * tolerance(spec_.precision));
  long double largest = 0;
  for (std::size_t point = 0; point < expected.values.size(); ++point)
    largest = std::max(largest, std::norm(actual.values.at(point) - expected.values[point]));
  return static_cast<double>(std::sqrt(largest));
}

double Convolver::expect_matches() {
  set_random_filters(1);
  return expect_random_signals_match(2);
}

}  // namespace fleetfft::test
