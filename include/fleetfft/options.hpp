#pragma once

#include <cstddef>
#include <vector>

#include "fleetfft/layout.hpp"

namespace fleetfft {

using Shape = std::vector<Index>;  // in C order

enum class Domain { complex, real };  // of the field; a spectrum is complex
enum class Precision { f32, f64 };
enum class Direction { forward, inverse };
enum class Directions { both, forward, inverse };

// Which direction is scaled by 1/N, as in NumPy: `ortho` gives both 1/sqrt(N), and `none` scales neither.
enum class Norm { backward, forward, ortho, none };

enum class Backend { automatic, cuda, host };
enum class Decomposition { automatic, slab, pencil };
enum class Transport { automatic, nccl, mpi };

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

// All ranks give the same options, except for `device` and `memory_limit`.
struct Options {
  Index fields = 1;         // transformed together, stored one after another
  std::vector<int> axes{};  // those to transform, negative from the end; empty means all
  Norm norm = Norm::backward;
  bool in_place = false;         // field and spectrum may share one buffer; real rows are then padded as in FFTW
  bool overwrite_input = false;  // an out-of-place call may use its input as scratch
  SpectrumBoxes spectrum_boxes = SpectrumBoxes::transposed;
  Directions directions = Directions::both;  // one direction plans sooner and may need less workspace
  Backend backend = Backend::automatic;
  Decomposition decomposition = Decomposition::automatic;
  Grid grid{};
  Transport transport = Transport::automatic;
  int device = -1;                // -1: the GPU that this thread already uses, else one by node-local rank
  bool caller_workspace = false;  // the plan allocates none, and waits for set_workspace()
  std::size_t memory_limit = 0;   // most bytes for this rank's field, spectrum and workspace; 0: what the device has
};

}  // namespace fleetfft
