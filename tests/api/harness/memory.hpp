// Moves whole arrays into and out of the buffers of the ranks.
#pragma once

#include <cstdint>
#include <vector>

#include "fleetfft/plan.hpp"
#include "tests/support/fields.hpp"

namespace fleetfft::test {

using Bytes = std::vector<std::uint8_t>;

// How a rank's part of an array lies in Bytes. A split array's imaginary buffer follows its real one.
struct Format {
  Layout layout;
  std::size_t bytes;  // of one buffer
  Domain domain;
  Precision precision;
  bool split = false;
};

// All but the rank's points is NaN.
Bytes scatter(const Field& whole, const Format& format);
// Collective, unless the communicator is MPI_COMM_NULL. Several fields are an extra first axis.
Field gather(const Bytes& bytes, const Format& format, MPI_Comm communicator);
// Whether all that lies outside the points of these formats is the NaN that it started as.
bool gaps_intact(Bytes bytes, const std::vector<Format>& formats);

// One buffer or a split pair, each of exactly the size asked for or between two guards. It starts as NaNs.
class Region {
 public:
  template <class PlanOrConvolution>
  Region(const PlanOrConvolution& owner, std::size_t bytes, std::size_t guard_bytes, bool split = false)
      : bytes_(bytes), guard_bytes_(guard_bytes) {
    for (int part = 0; part < (split ? 2 : 1); ++part) buffers_.push_back(owner.make_buffer(bytes + 2 * guard_bytes));
    poison();
  }

  void* data(std::size_t part = 0) const;  // null for a part that is not there
  void write(const Bytes& bytes);
  Bytes read() const;
  void poison();
  bool guards_intact() const;

 private:
  std::size_t bytes_;
  std::size_t guard_bytes_;
  std::vector<Buffer> buffers_;
};

// Aligned as the library requires and no better, so guarded buffers are also offset pointers.
inline constexpr std::size_t kGuardBytes = 4096 + 16;

}  // namespace fleetfft::test
