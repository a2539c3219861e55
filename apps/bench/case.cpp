#include "bench/case.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "support/names.hpp"

namespace fleetfft::bench {
namespace {

double points_of(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), 1.0,
                         [](double product, Index length) { return product * static_cast<double>(length); });
}

}  // namespace

const std::map<std::string, Domain>& kinds() {
  static const std::map<std::string, Domain> all{{"c2c", Domain::complex}, {"r2c", Domain::real}};
  return all;
}

std::string Case::name() const {
  std::string text = fmt::format("{}/{}", job, name_of(shape));
  for (const auto& kind : kinds())
    if (kind.second == domain) text += fmt::format("/{}/{}", kind.first, name_of(precision));
  if (batch > 1) text += fmt::format("/batch{}", batch);
  return in_place ? text + "/in-place" : text;
}

double Case::field_bytes() const {
  return points_of(shape) * static_cast<double>(batch * scalars_per_point() * scalar_bytes());
}

double Case::spectrum_bytes() const {
  Shape modes = shape;
  if (domain == Domain::real) modes.back() = modes.back() / 2 + 1;
  return points_of(modes) * static_cast<double>(batch * 2 * scalar_bytes());
}

double Case::flops() const { return 5 * static_cast<double>(batch) * points_of(shape) * std::log2(points_of(shape)); }

}  // namespace fleetfft::bench
