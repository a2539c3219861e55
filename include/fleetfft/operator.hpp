// Transforms and pointwise steps, fused into as few passes over memory as they allow.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "fleetfft/plan.hpp"
#include "fleetfft/pointwise.hpp"

namespace fleetfft {

using Ranks = std::optional<MPI_Comm>;  // std::nullopt for one process, which needs no MPI_Init

struct Addresses;
struct Pipeline;

struct StoredArray {
  Layout layout;
  Domain domain = Domain::complex;
  std::size_t bytes = 0;
};

struct OperatorDescription {
  Grid grid;
  Layout input;
  Layout output;
  Layout stored;  // this, stored_domain and stored_bytes describe the first of stored_arrays
  Domain input_domain = Domain::complex;
  Domain output_domain = Domain::complex;
  Domain stored_domain = Domain::complex;
  std::size_t input_bytes = 0;
  std::size_t output_bytes = 0;
  std::size_t stored_bytes = 0;
  std::size_t workspace_bytes = 0;
  std::size_t mapped_bytes = 0;
  std::size_t wire_bytes = 0;
  Traffic traffic{};
  std::vector<StoredArray> stored_arrays{};  // those that the steps read, in the order of the steps
};

// The steps run in order, with a transform wherever the basis changes. It takes f32 or f64 on up to three axes, and on
// several ranks at least two. Options::fields counts the input's fields.
class Operator : private Plan {
 public:
  // Collective. Plan::make_operator() is the same with a plan's ranks, shape and options.
  Operator(Ranks ranks, const Shape& shape, Domain domain, Precision precision, const std::vector<Pointwise>& steps,
           const Ends& ends = {}, const Options& options = {});
  // For the library's own solvers.
  Operator(Ranks ranks, const Shape& shape, Domain domain, Precision precision, const Options& options,
           const OperatorRequest& request);

  // Collective, and ordered on `stream`. The input is unchanged unless it is also the output. One buffer may be both if
  // the two ends have the same basis and shape, or with Options::in_place.
  void operator()(Operand<const void> input, Operand<void> output, Stream stream = nullptr);
  // The same for arrays or spans, whose sizes are checked.
  template <Sized Input, Sized Output>
  void operator()(const Input& input, Output&& output, Stream stream = nullptr) {
    check_size("input", bytes_of(input), description().input_bytes);
    check_size("output", bytes_of(output), description().output_bytes);
    (*this)(input.data(), output.data(), stream);
  }
  std::vector<StepTime> profile(Operand<const void> input, Operand<void> output, Stream stream = nullptr);
  std::vector<StepTime> profile_kernels(Operand<const void> input, Operand<void> output, Stream stream = nullptr);

  // These set what later calls use: the Site::parameters of user code, and one of the stored arrays, which is not
  // copied.
  void set_parameters(std::span<const double> parameters);
  void set_stored(const void* values, int array = 0);
  void set_stored(Buffer values, int array = 0);  // the operator then owns the array
  // Sets the shift of the one inverse Helmholtz step or tridiagonal solve for later calls. Give all ranks the same.
  void set_shift(double shift);
  // Collective, and waits for `stream`. What the last call's user code added up on all ranks, in the order of the
  // steps.
  std::vector<double> sums(Stream stream = nullptr);
  // Collective, and waits for `stream`. For each field, the mean that the last call's singular inverse Laplacian or
  // tridiagonal solve removed; empty if the operator has none.
  std::vector<std::complex<double>> removed_means(Stream stream = nullptr);

  const OperatorDescription& description() const;
  Buffer make_input() const;
  Buffer make_output() const;

  using Plan::backend;
  using Plan::close;
  using Plan::device;
  using Plan::make_buffer;
  using Plan::ranks_share_a_gpu;
  using Plan::row_transport;
  using Plan::set_workspace;
  using Plan::summary;
  using Plan::synchronize;
  using Plan::transport;

 private:
  friend class Shells;
  friend struct PlanAccess;
  const Pipeline& pipeline() const;
  Addresses begin_call(Operand<const void> input, Operand<void> output, Stream stream);
  std::vector<double> summed_results(Stream stream);  // over the ranks

  OperatorDescription description_;
  std::array<double, kMostParameters> parameters_{};
  std::optional<double> shift_;
  std::array<const void*, kMostStored> stored_{};
  std::array<Buffer, kMostStored> owned_stored_;
  Buffer results_;
  bool adds_to_results_ = false;
  bool counts_modes_ = true;
};

// The cutoffs of the 2/3 rule, 3|n| < N, for Options::cutoffs.
Shape two_thirds_cutoffs(const Shape& shape);

}  // namespace fleetfft
