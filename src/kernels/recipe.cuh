// All that a kernel is specialised on. Every member is 4 bytes, so a recipe's words are its name and its stub.
//
// A sweep transforms every line along one axis, a tile of lines for each block. A pass is one launch: one sweep, or
// two that meet in the L2 cache.
#pragma once

#include "base.cuh"

namespace fleetfft::kernels {

inline constexpr int kMaxStages = 8;
inline constexpr int kMaxLoops = 4;

enum Side : int { kIn, kOut };

enum class Operation : int {
  copy,
  dft,
  real_forward,  // n reals to n/2+1 modes
  real_inverse,
};

enum class Element : int {
  complex,  // or two neighbouring reals of a halved line, aligned so that one access moves both
  real,
};

enum class Caching : int {
  normal,
  stream,  // touched once: first to leave L2
  wide,    // a load fetches 256 bytes into L2, for the neighbouring tiles
};

// Which thread works on which line: `lanes` threads a line, on `abreast` lines at a time.
struct Mapping {
  int along_points = 0;  // neighbouring threads take neighbouring points (rows), not neighbouring lines (columns)
  int lanes = 1;
  int abreast = 1;
};

// How a sweep reaches memory on one side.
struct PortRecipe {
  Element element = Element::complex;
  int length = 0;        // stored points a line
  int unit_stride = 0;   // they are adjacent
  int pieces = 0;        // ranks among which an exchange cuts the line; 0 where it lies in one array
  int outer_loops = 0;   // with pieces: how many loops run over axes slower than the line's
  int staged = 0;        // points go through shared memory, not straight to or from a butterfly
  Caching caching = Caching::normal;
  Mapping mapping{};
};

struct SweepRecipe {
  Operation operation = Operation::copy;
  int inverse = 0;
  int length = 0;  // of the transform
  int points = 0;  // complex points of a line on chip: length, half of an even real length, or a copy's chunk
  int stages = 0;
  int radices[kMaxStages] = {};
  int lines = 0;       // of a tile
  int pitch = 0;       // from line to line in shared memory
  int warp_local = 0;  // no line leaves its warp, so barriers need not span the block
  int loops = 0;       // nested loops that count the lines
  int scaled = 0;
  Mapping mapping{};  // of the stages that touch no port
  PortRecipe ports[2];

  constexpr bool is_real() const { return operation == Operation::real_forward || operation == Operation::real_inverse; }
  // An even real line is transformed as a complex line of half its length.
  constexpr bool is_halved() const { return is_real() && length % 2 == 0; }

  // The product of the radices before `stage`.
  constexpr int done_before(int stage) const {
    int product = 1;
    for (int earlier = 0; earlier < stage; ++earlier) product *= radices[earlier];
    return product;
  }

  // Between stages, one spare slot follows each run of an even first radix, so that the runs start in different banks.
  constexpr unsigned padded(unsigned point) const { return radices[0] % 2 == 0 ? point + point / radices[0] : point; }

  constexpr const Mapping& stage_mapping(int stage) const {
    if (stage == 0 && ports[kIn].staged == 0) return ports[kIn].mapping;
    if (stage == stages - 1 && ports[kOut].staged == 0) return ports[kOut].mapping;
    return mapping;
  }

  // What a staged port or a copy deals out to threads: single points, or for a halved line the pairs k and n/2 - k.
  constexpr bool pairs_modes(Side side) const {
    return is_halved() && (side == kOut) == (operation == Operation::real_forward);
  }
  constexpr int port_items(Side side) const { return pairs_modes(side) ? points / 2 + 1 : points; }

  constexpr int rounds(const Mapping& of, int items) const {
    return divide_up(lines, of.abreast) * divide_up(items, of.lanes);
  }

  // The most points that a thread holds at once.
  constexpr int points_a_thread() const {
    int most = 0;
    if (ports[kIn].staged != 0 || operation == Operation::copy)
      most = rounds(ports[kIn].mapping, port_items(kIn)) * (pairs_modes(kIn) ? 2 : 1);
    for (int stage = 0; stage < stages; ++stage) {
      const int held = rounds(stage_mapping(stage), points / radices[stage]) * radices[stage];
      most = held > most ? held : most;
    }
    return most;
  }
};

struct PassRecipe {
  int real_bytes = 4;
  int threads = 0;
  int blocks_an_sm = 1;  // what the registers must allow
  int sweep_count = 1;
  int ring = 0;  // two sweeps meet in a ring of slots that stays in L2, not in their destination
  SweepRecipe sweeps[2];

  constexpr int shared_bytes() const {
    const int first = sweeps[0].lines * sweeps[0].pitch;
    const int second = sweeps[1].lines * sweeps[1].pitch;
    return (first > second ? first : second) * 2 * real_bytes;
  }
};

}  // namespace fleetfft::kernels
