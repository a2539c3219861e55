// Sums over the modes of a spectrum, in fp64 and with Hermitian weights: energy, shell spectra and cross spectra.
#pragma once

#include "fleetfft/operator.hpp"

namespace fleetfft {

inline constexpr int kMostShells = 1 << 20;

struct ShellOptions {
  Basis input = Basis::spectrum;  // a field is transformed on the way, and its spectrum never stored
  BoxLengths box{};
  std::vector<double> edges{};     // rising; shell i has edges[i] <= |k| < edges[i + 1]. Empty: one shell of all modes
  bool cross = false;              // the call takes a second spectrum, and sums their product
  int assignment_order = 0;        // amplitudes are divided by sinc^order: 1 to 4 for NGP, CIC, TSC and PCS
  std::vector<Pointwise> steps{};  // applied first, such as a window or a curl
  std::optional<int> other_assignment_order{};  // of the second spectrum, if it differs
  std::optional<int> line_of_sight{};           // an axis; mu is the cosine of the angle between k and it
  int mu_bins = 1;  // divides each shell evenly by |mu|, and makes bin j of shell i the result i * mu_bins + j
  // With Basis::field, the values of the field itself are summed, in shells of periodic distance from its first point.
  Basis binned = Basis::spectrum;
};

struct Shell {
  // Counted in the whole spectrum of one field, so a mode of a half spectrum also counts for its mirror image.
  Index modes = 0;
  double mean_k = 0;
  // The sum of a conj(b) over the modes and fields, for amplitudes a and b, whatever the norm. Over all shells it is
  // the mean of the fields' product along the transformed axes, summed along any others. Half of it is the energy.
  std::complex<double> power;
  // With a line of sight: the mean of |mu|, and the sums of the power's real part times the Legendre polynomials P2(mu)
  // and P4(mu).
  double mean_mu = 0;
  double quadrupole = 0;
  double hexadecapole = 0;
};

class Shells {
 public:
  // Collective. Every transformed axis must be a dft. Plan::make_shells() is the same with a plan's options.
  Shells(Ranks ranks, const Shape& shape, Domain domain, Precision precision, const ShellOptions& shells = {},
         const Options& options = {});
  // For the library's own use.
  explicit Shells(Operator summation) : summation_(std::move(summation)) {}

  // Collective, and waits for `stream`; every rank gets the sums. `other` lies as a plan's spectrum of as many fields.
  std::vector<Shell> operator()(Operand<const void> input, const void* other = nullptr, Stream stream = nullptr);
  void close() { summation_.close(); }
  // For Options::caller_workspace, as a plan's.
  std::size_t workspace_bytes() const { return summation_.description().workspace_bytes; }
  void set_workspace(void* workspace, std::size_t bytes) { summation_.set_workspace(workspace, bytes); }

  // The operator that does the sums. Its description has the input's layout, and `other` is its last stored array.
  const Operator& summation() const { return summation_; }
  Operator& summation() { return summation_; }  // to set the parameters and the stored arrays of ShellOptions::steps

 private:
  Operator summation_;
  std::vector<Shell> shells_;  // of the last call. Only the first counts the modes, and sums their k and mu
};

// Edges of the shells around 0, unit, 2 unit and so on, out to the corners of a periodic box's spectrum.
std::vector<double> rounded_shell_edges(const Shape& shape, const BoxLengths& box, double unit);

}  // namespace fleetfft
