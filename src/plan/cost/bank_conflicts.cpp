#include "plan/cost/bank_conflicts.hpp"

#include <algorithm>
#include <array>

#include "plan/lowering/tile_layout.hpp"

namespace fleetfft {
namespace {

using kernels::kIn;
using kernels::kOut;

// The cycles that a sample of the threads takes for one access, divided by the fewest that as many points could take.
template <class SlotOf>
double slowdown(const kernels::ThreadMapping& mapping, int items, int pitch, int banks, SlotOf slot_of) {
  constexpr int kSample = 96;
  const bool rows = mapping.along_points != 0;
  const int run = rows ? mapping.threads_per_line : mapping.lines_per_block;
  const int threads = std::min(kSample, mapping.threads_per_line * mapping.lines_per_block);
  int cycles = 0;
  int points = 0;
  for (int first = 0, slow = 0, fast = 0; first < threads; first += banks) {
    std::array<char, kWarp> hits{};
    for (int thread = first; thread < std::min(first + banks, threads); ++thread) {
      if (const int item = rows ? fast : slow; item < items) {
        ++hits[((rows ? slow : fast) * pitch + slot_of(item)) & (banks - 1)];
        ++points;
      }
      if (++fast == run) fast = 0, ++slow;
    }
    cycles += std::ranges::max(hits);
  }
  return static_cast<double>(cycles * banks) / points;
}

}  // namespace

double shared_trips(const kernels::SweepRecipe& sweep, int element_bytes) {
  const int banks = kLineBytes / element_bytes;
  double accesses = 0;
  for (int stage = 0; stage < sweep.stages; ++stage) {
    const int radix = sweep.radices[stage];
    const int done = sweep.done_before(stage);
    const int span = sweep.points / radix;  // a Hermitian line has much the same pattern
    const auto add = [&](auto slot_of) {
      accesses += slowdown(sweep.stage_mapping(stage), span, sweep.pitch, banks, slot_of);
    };
    const auto unpadded = [&](int j) { return sweep.first_point(stage, j); };
    if (stage == 0 && sweep.maps[kIn].staged != 0) add(unpadded), ++accesses;
    if (done != 1) add([&](int j) { return sweep.padded(stage, unpadded(j)); });
    if (done != span) add([&](int j) { return sweep.padded(stage, (j - j % done) * radix + j % done); });
    if (stage == sweep.stages - 1 && sweep.maps[kOut].staged != 0) add(unpadded), ++accesses;
  }
  return accesses / 2;
}

}  // namespace fleetfft
