#include "cuda/l2_halves.hpp"

#include <array>
#include <cstdint>
#include <map>
#include <mutex>
#include <numeric>

#include "fleetfft/array.hpp"

namespace fleetfft {

kernels::L2Halves l2_halves_from(const kernels::L2Probe& timed) {
  const auto& first = timed.quickness[0];
  const double mean = std::accumulate(std::begin(first), std::end(first), 0.0) / kernels::kProbedPages;
  kernels::L2Halves halves;
  for (unsigned sm = 0; sm < kernels::kMostSms; ++sm) {
    double likeness = 0;
    for (unsigned page = 0; page < kernels::kProbedPages; ++page)
      likeness -= (first[page] - mean) * ~timed.quickness[sm][page];
    if (likeness < 0) halves.words[sm / 32] |= 1U << sm % 32;
  }
  return halves;
}

kernels::L2Halves find_l2_halves(GpuDevice& device, cudaKernel_t probe) {
  static std::mutex mutex;
  static std::map<int, kernels::L2Halves> known;
  const std::lock_guard lock(mutex);
  if (const auto found = known.find(device.ordinal()); found != known.end()) return found->second;

  const auto timed = std::make_unique<kernels::L2Probe>();
  Buffer memory(device.shared_from_this(), sizeof *timed + alignof(kernels::L2Probe));
  const std::size_t offset = -reinterpret_cast<std::uintptr_t>(memory.data()) % alignof(kernels::L2Probe);
  memory.upload(timed.get(), sizeof *timed, offset);
  void* argument = static_cast<char*>(memory.data()) + offset;
  check_cuda(cudaLaunchKernel(probe, 2 * device.limits().multiprocessors, 1, std::array<void*, 1>{&argument}.data(), 0,
                              nullptr),
             "cudaLaunchKernel");
  memory.download(timed.get(), sizeof *timed, offset);
  return known[device.ordinal()] = l2_halves_from(*timed);
}

}  // namespace fleetfft
