#include <cstring>
#include <fstream>

#include "bench/rig.hpp"
#include "bench/timing.hpp"

namespace fleetfft::bench {
namespace {

template <class Real>
void fill_points(const Case& which, void* field, const Layout& layout) {
  const Index points = local_points(layout);
  for (Index nth = 0; nth < points; ++nth)
    fill_point(static_cast<Real*>(field), layout, which.scalars_per_point(), nth);
}

std::string processor_name() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);)
    if (line.starts_with("model name")) return line.substr(line.find(": ") + 2);
  return "unknown processor";
}

class HostRig final : public Rig {
 public:
  void fill(const Case& which, void* field, const Layout& layout) override {
    (which.precision == Precision::f32 ? fill_points<float> : fill_points<double>)(which, field, layout);
  }

  void copy(void* target, const void* source, std::size_t bytes) override {
    if (bytes > 0) std::memcpy(target, source, bytes);
  }

  std::vector<double> time(const std::vector<Step>& steps) override {
    std::vector<double> milliseconds;
    milliseconds.reserve(steps.size());
    for (const Step& step : steps) milliseconds.push_back(wall_milliseconds(step));
    return milliseconds;
  }

  std::unique_ptr<Baseline> make_baseline(const Case& /*which*/, const Plan& /*plan*/) override { return nullptr; }

  Facts facts() const override { return {{"hardware", processor_name()}}; }
};

}  // namespace

std::unique_ptr<Rig> make_host_rig() { return std::make_unique<HostRig>(); }

}  // namespace fleetfft::bench
