// The pointwise work on a spectrum in host memory: each rank moves its modes through the device, a part at a time.
#pragma once

#include "fleetfft/shells.hpp"
#include "plan/request/pipeline.hpp"
#include "streaming/context.hpp"
#include "streaming/host_array.hpp"

namespace fleetfft {

// All calls except the accessors are collective.
class ModePass {
 public:
  // The spectrum is that of a field of this shape, under these options. The steps must all be in its basis.
  ModePass(StreamingContext& context, const Shape& shape, ElementType element, const Options& options,
           const std::vector<Pointwise>& steps);
  ModePass(StreamingContext& context, const Shape& shape, ElementType element, const Options& options,
           const ShellOptions& shells);
  // Whether the sums need no transform, which a part of a spectrum cannot have.
  static bool can_sum(const ShellOptions& shells);

  Index output_fields() const { return output_fields_; }

  // Replaces the spectrum by the result of the steps, and returns what Operator::removed_means() would.
  std::vector<std::complex<double>> apply(HostArray& spectrum) const;
  // `other` is read only by cross sums, and must lie as `spectrum` does.
  std::vector<Shell> sum(const HostArray& spectrum, const HostArray& other) const;

 private:
  ModePass(StreamingContext& context, const Shape& shape, ElementType element, const Options& options,
           OperatorRequest request);

  // Calls work(operator, input) for each part, equally often on all ranks. Once a rank has no part left, the operator
  // is null and the input empty.
  void for_each_part(const HostArray& spectrum, const std::function<void(Operator*, const Region&)>& work) const;
  // Adds up the ranks' lists, of which some may be empty.
  void sum_over_ranks(std::vector<double>& values) const;
  Box with_whole_lines(Box lines) const;

  StreamingContext& context_;
  Request field_;
  OperatorRequest request_;
  Shape modes_;
  std::optional<int> solved_axis_;  // of a tridiagonal solve, whose lines must be whole
  Index output_fields_ = 0;
  std::size_t lines_per_part_ = 1;  // or without a solved axis, points
};

}  // namespace fleetfft
