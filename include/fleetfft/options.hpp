#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "fleetfft/layout.hpp"

namespace fleetfft {

using Shape = std::vector<Index>;  // in C order

enum class Domain { complex, real };
enum class Precision { f16, f32, f64 };  // f16 is stored so, and computed in f32

constexpr int scalar_bytes(Precision precision) { return 2 << static_cast<int>(precision); }

// The forward transform along one axis. The cosine and sine kinds are SciPy's, on real and imaginary parts alike.
enum class Kind { dft, dct1, dct2, dct3, dct4, dst1, dst2, dst3, dst4, none };

enum class Direction { forward, inverse };
enum class Directions { both, forward, inverse };

// Which direction is scaled by 1/N, as in NumPy: `ortho` gives both 1/sqrt(N), and `none` scales neither.
enum class Norm { backward, forward, ortho, none };

enum class Backend { automatic, cuda, host };
enum class Decomposition { automatic, slab, pencil };
enum class Transport { automatic, nccl, mpi, peer };

// What transforms a rank's lines. `cufft` is for comparison: plain DFTs in f32 and f64, in dense arrays.
enum class Engine { fleetfft, cufft };

// How the spectrum is spread over the ranks. Within a rank it is in C order either way.
enum class SpectrumBoxes {
  transposed,  // as the last pass leaves it: no exchange beyond those that the transform needs
  natural,     // split like the field
};

// Ranks along the field's first and second axis. Rank r has row r / columns and column r % columns.
struct Grid {
  int rows = 0;  // 0x0 leaves the choice to the planner
  int columns = 0;

  bool operator==(const Grid&) const = default;
};

// How this rank's part of an array lies in its buffer. Counts are in elements: complex numbers, or reals where the
// array is real or split. The gaps that strides leave, such as halos, are never touched.
struct Storage {
  std::vector<Index> strides{};  // one an axis; empty means C order with no gaps
  Index field_stride = 0;        // from one field to the next; 0 means one after another
  Index offset = 0;              // of the first point
  bool split = false;            // real and imaginary parts are two arrays of this layout
  // This rank's own box, in place of the plan's choice. The ranks' boxes hold each point once, and some may be empty.
  std::optional<Box> box{};
};

// All ranks give the same options, except for `device`, `memory_limit`, strides, offsets and boxes.
struct Options {
  Index fields = 1;         // transformed together, stored one after another
  std::vector<int> axes{};  // those to transform, negative from the end; empty means all
  // The next three have one entry for each of `axes`, or none.
  std::vector<Kind> kinds{};  // a real field is halved along the last `dft`; with none, its spectrum is real
  Shape lengths{};            // of the transforms, as NumPy's `n` and `s`: the field is padded with zeros or cropped
  Shape spectrum_lengths{};   // modes stored, where the spectrum is likewise shorter or longer than the transform's
  // For each of `axes`, or none: the spectrum keeps only |n| <= cutoff, in NumPy's order, or with -1 all modes. Where
  // twice the cutoff is a dft's length, +n and -n each have half of the Nyquist mode.
  Shape cutoffs{};
  Norm norm = Norm::backward;
  Storage field{};
  Storage spectrum{};
  bool tensor_cores =
      false;              // f16 only: butterflies as matrix products, where a length is a product of 4, 8, 12 and 16
  bool in_place = false;  // field and spectrum may share one buffer; real rows are then padded as in FFTW
  bool overwrite_input = false;  // an out-of-place call may use its input as scratch
  SpectrumBoxes spectrum_boxes = SpectrumBoxes::transposed;
  Directions directions = Directions::both;  // one direction plans sooner and may need less workspace
  Backend backend = Backend::automatic;
  Decomposition decomposition = Decomposition::automatic;
  Grid grid{};
  Transport transport = Transport::automatic;      // `automatic` picks for each exchange
  Transport row_transport = Transport::automatic;  // if given, for exchanges among the ranks of one row of the grid
  int chunks = 0;            // in which an nccl or mpi exchange travels beside the kernels; 0 leaves it to the planner
  int tiling = 0;            // 0 takes each kernel's best tiling by the cost model, 1 its second best, and so on
  bool narrow_wire = false;  // f64 and f32 travel in half their bytes, and lose as many digits
  Engine engine = Engine::fleetfft;
  std::string tuning_file{};       // of tune(); its entry for this problem, if any, sets what is left automatic or 0
  double deadline_seconds = 1800;  // an exchange that takes longer ends the job, with a message; 0 waits for ever
  int device = -1;                 // -1: the GPU that this thread already uses, else one by node-local rank
  bool caller_workspace = false;   // the plan allocates none, and waits for set_workspace()
  std::size_t memory_limit = 0;    // most bytes for this rank's field, spectrum and workspace; 0: what the device has
};

enum class Basis { field, spectrum };

// What an operator takes and gives.
struct Ends {
  Basis input = Basis::field;
  Basis output = Basis::field;
  Shape output_shape{};  // of an output field that differs from the input's; the two must have the same modes
};

// Which outputs are kept, for n points and m taps. The first three are SciPy's.
enum class ConvolutionMode {
  full,      // n + m - 1
  same,      // n, from output (m - 1) / 2 of `full`
  valid,     // n - m + 1; needs m <= n
  circular,  // n: the sum over j of h[j] x[(i - j) mod n], or to correlate conj(h[j]) x[(i + j) mod n]; needs m <= n
};

struct ConvolutionOptions {
  ConvolutionMode mode = ConvolutionMode::full;
  bool correlate = false;          // with the filter reversed and conjugated, as in scipy.signal.correlate
  int axis = -1;                   // along which the signals run
  bool filter_per_signal = false;  // else one filter serves all
  Backend backend = Backend::automatic;
  int device = -1;
};

// What a rank's kernels move to and from device memory, by count. Data that waits in L2 within a pass is left out.
struct Traffic {
  std::size_t read_bytes = 0;
  std::size_t written_bytes = 0;
};

}  // namespace fleetfft
