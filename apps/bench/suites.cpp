#include "bench/case.hpp"

namespace fleetfft::bench {
namespace {

std::vector<Case> cubes() {
  std::vector<Case> cases;
  for (const Index side : {256, 384, 500, 512, 600, 768, 1024})
    for (const Domain domain : {Domain::complex, Domain::real})
      for (const Precision precision : {Precision::f32, Precision::f64})
        cases.push_back({.suite = "cubes", .shape = {side, side, side}, .domain = domain, .precision = precision});
  return cases;
}

}  // namespace

std::vector<Case> suite_cases() {
  std::vector<Case> all;
  for (const std::vector<Case>& suite : {cubes()}) all.insert(all.end(), suite.begin(), suite.end());
  return all;
}

}  // namespace fleetfft::bench
