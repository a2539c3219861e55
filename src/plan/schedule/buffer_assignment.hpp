// Buffer assignment: in which kind of memory the array between each sweep and the next lives.
//
// The tiles of a sweep run in any order, and so do the two sweeps of an L2-fused pass, plane by plane. Every assignment
// therefore keeps these invariants, which the race checker of the tests enforces:
//
// 1. Same place. A sweep writes the buffer that it reads only if each tile writes exactly where it has read.
// 2. Input. The input is written only with overwrite_input, or in place. In place, the output is the input, so until
//    the first pass has ended it may be written only where each line replaces its own.
// 3. Delivery. An exchange delivers only into memory that is laid out as its messages are. A transport that stores
//    directly delivers only into the mapped space.
// 4. Tail. Once the data is in the output it stays there, so no exchange follows and nothing else borrows the output.
// 5. Planes. A ring holds whole planes, and the two sides of a fused pass agree on whether the Nyquist column is apart.
// 6. Output. An output that is added to, or that may be smaller than planned, is written only by the last store.
//
// The rules try the cheapest buffers first. The output takes the longest tail of the arrays that it can, and each
// array before that takes the first of messages, ring, source and scratch that the invariants allow.
#pragma once

#include "plan/schedule/passes.hpp"

namespace fleetfft {

enum class Home {
  output,              // the caller's output, in which every later sweep then works in place
  output_but_nyquist,  // the same for a half spectrum in a real output, which has no room for the Nyquist column
  messages,            // the send buffer of the exchange after the next sweep, which works in place there
  ring,                // a few planes at a time, which stay in L2
  source,              // wherever the sweep read its own input
  scratch,             // a new array, or an exchange's receive buffer, which direct stores put in Space::mapped
};

struct Assignment {
  std::vector<Home> homes;   // for the array after each sweep but the last
  int first_in_output = 0;   // the first sweep that writes the output as a part of the tail
  bool aligns_rows = false;  // of the complex arrays in scratch
};

Assignment assign_buffers(const Passes& passes);

// Whether a sweep leaves the array's shape and type as they are, and can work in place on it. If it pairs reals on one
// side only, the array on its other side has strides that do not allow that.
inline bool keeps_array(const Sweep& sweep) {
  return sweep.in_place && sweep.before == sweep.after && sweep.paired[kernels::kIn] == sweep.paired[kernels::kOut];
}

}  // namespace fleetfft
