#include "transport/watchdog.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>

namespace fleetfft {

Watchdog::Watchdog(Device& device, int rank, double deadline_seconds, std::vector<std::string> steps)
    : device_(device), steps_(std::move(steps)), words_(device.allocate_staging(kLanes * sizeof(unsigned))) {
  std::fill_n(word(0), kLanes, 0);
  thread_ = std::thread(&Watchdog::watch, this, rank, deadline_seconds);
}

Watchdog::~Watchdog() {
  device_.drain();  // the streams may still write the words, and may still stall
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  thread_.join();
}

// A word that is marked as seen and stays so has not been written since. Time is counted in ticks, so a job that was
// suspended as a whole carries on.
void Watchdog::watch(int rank, double deadline_seconds) {
  constexpr unsigned kSeen = 1U << 31;
  const std::chrono::duration<double> tick(std::min(1.0, deadline_seconds / 8));
  std::array<double, kLanes> waited{};
  std::unique_lock lock(mutex_);
  while (!wake_.wait_for(lock, tick, [&] { return stopping_; })) {
    for (int lane = 0; lane < kLanes; ++lane) {
      const unsigned value = __atomic_fetch_or(word(lane), kSeen, __ATOMIC_RELAXED);
      waited[lane] = value > kSeen ? waited[lane] + tick.count() : 0;
      if (waited[lane] < deadline_seconds) continue;
      fmt::print(stderr,
                 "fleetfft: rank {} waited over {} s in {}: another rank has stalled or died. Ending the job.\n", rank,
                 deadline_seconds, steps_[value - kSeen - 1]);
      std::_Exit(EXIT_FAILURE);
    }
  }
}

}  // namespace fleetfft
