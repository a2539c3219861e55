#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "fleetfft/plan.hpp"
#include "plan/schedule.hpp"
#include "plan/strategy.hpp"
#include "transport/communicator.hpp"

namespace fleetfft {

using Launcher = std::function<void(const kernels::PassArguments&, Stream)>;

// A GPU or the host: memory, and an executor of passes. Any thread may call it.
class Device {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  virtual int ordinal() const = 0;  // -1 for the host
  virtual std::string name() const = 0;
  virtual std::string identity() const = 0;  // equal on ranks that share the memory
  virtual DeviceLimits limits() const = 0;
  // What this rank can hold in all, its present arrays included, when `sharers` ranks use the memory.
  virtual std::size_t capacity(int sharers) const = 0;
  virtual std::size_t free_bytes() const = 0;

  virtual void* allocate(std::size_t bytes) = 0;  // null where there is no room
  virtual void release(void* memory) noexcept = 0;
  // Host memory that copy() reaches at full speed.
  virtual std::shared_ptr<char> allocate_staging(std::size_t bytes) = 0;
  // Between the device's memory and the host's, either way, in the stream's order.
  virtual void copy(void* to, const void* from, std::size_t bytes, Stream stream) = 0;
  virtual bool can_reach(const void* memory) const = 0;

  // Collective: one launcher for each recipe.
  virtual std::vector<Launcher> load(const Communicator& communicator,
                                     const std::vector<kernels::PassRecipe>& recipes) = 0;
  virtual void synchronize(Stream stream) = 0;
  virtual bool is_capturing(Stream stream) const = 0;
  // Calls step(0) to step(count - 1), waits, and returns the milliseconds that each took on the stream.
  virtual std::vector<double> time(std::size_t count, const std::function<void(std::size_t)>& step, Stream stream) = 0;
};

}  // namespace fleetfft
