// The bytes that a step touches.
#pragma once

#include <map>
#include <vector>

#include "plan/schedule.hpp"

namespace fleetfft::test {

// Throws std::logic_error.
void require(bool holds, const char* fault);

struct Interval {
  Space space;
  Index begin;
  Index end;

  auto operator<=>(const Interval&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};
using Footprint = std::vector<Interval>;

// Sorted, with neighbours joined. No byte may be named twice.
Footprint tidy(Footprint parts);
bool overlap(const Footprint& a, const Footprint& b);

// By the rank whose memory it is. From the first to the last element that the kernel's own address arithmetic reaches,
// piece by piece.
std::map<int, Footprint> footprints_of(const Pass& pass, int sweep, kernels::Side side, int rank);
Interval last_modes_of(const Pass& pass, int sweep, kernels::Side side);  // of a port that keeps them apart
Footprint footprint_of(const std::vector<Message>& messages);

// Which stage's data each byte holds.
class Contents {
 public:
  static constexpr int kNothing = -1;

  void write(const Footprint& footprint, int stage);
  Index bytes_holding(const Interval& interval, int stage) const;

 private:
  using Place = std::pair<Space, Index>;
  int stage_at(Place place) const { return std::prev(starts_.upper_bound(place))->second; }

  std::map<Place, int> starts_{{{Space::input, -1}, kNothing}};
};

}  // namespace fleetfft::test
