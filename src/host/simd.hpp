// All that the CPU executor does with SIMD instructions, as one table of functions per instruction set.
//
// A bundle is as many lines as a register has lanes. Each point of a bundle is stored as the real parts of all its
// lines, followed by their imaginary parts.
#pragma once

#include <functional>

#include "kernels/maps.cuh"

namespace fleetfft {

inline constexpr int kWidestSimdBytes = 64;

// The recipe of a sweep on the CPU: one thread, whose one line is a bundle.
struct LaneRecipe : kernels::SweepRecipe {
  static constexpr unsigned padded(int /*stage*/, unsigned point) { return point; }  // a CPU has no banks
};

template <class T>
struct Bundle {
  T* points;
  T* spare;                         // as large as `points`
  const kernels::Line* lines[2]{};  // indexed by Side, then by lane
  bool lines_are_alike[2]{};        // by Side: all lanes read the same entries of every table
  // Applies the pointwise op between two DFTs, if there is one, to one point of the bundle.
  std::function<void(int point, T* parts)> op{};
};

// A move of one or several bundles whose lines are columns: neighbouring lines are neighbours in memory.
template <class T>
struct Columns {
  T* memory;
  kernels::Offset stride;  // from one point to the next in `memory`; this and bundle_stride count reals
  bool are_complex;        // if false, only one part of each point moves
  int count;               // points per line
  T* points;
  int bundles;
  kernels::Offset bundle_stride;
  T scale;  // multiplies what is stored to memory
};

// A move of one bundle whose lines are rows: the same stretch of contiguous reals in each line.
template <class T>
struct Rows {
  T* const* memory;  // where the stretch starts, for each lane
  bool are_complex;
  int count;  // reals per line; at least the number of lanes
  T* points;
  T scale;
};

template <class T>
struct Simd {
  int width;
  void (*transform)(const LaneRecipe&, const kernels::SweepArguments&, const Bundle<T>&);
  void (*move_columns[2])(const Columns<T>&);  // indexed by Side, as is move_rows
  void (*move_rows[2])(const Rows<T>&);
};

// The narrowest instruction set that has `lines` lanes, or else the widest that this CPU has.
template <class T>
Simd<T> simd_for(unsigned lines);

}  // namespace fleetfft
