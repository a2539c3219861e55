#include "plan/radices.hpp"

#include <algorithm>

#include "kernels/butterfly.cuh"
#include "kernels/recipe.cuh"

namespace fleetfft {
namespace {

using kernels::divide_up;

// Instructions for each point, counted in the machine code.
constexpr double kStageCost = 10;   // twiddle, and the trip through shared memory
constexpr double kThreadCost = 40;  // finding the line, once a thread

double butterfly_cost(int radix) {
  if (radix == 1) return 0;
  const int prime = kernels::smallest_prime_factor(radix);
  return (prime == 2 ? 2.5 : prime + 2) + butterfly_cost(radix / prime);
}

class Search {
 public:
  Search(int points, int most_points) : points_(points), most_points_(most_points) {}

  std::vector<Factoring> run() {
    if (points_ == 1) return {{{1}, 1, 1, kThreadCost}};
    extend(points_, kernels::kLargestRadix);
    const auto by_cost = [](const Factoring& a, const Factoring& b) { return a.instructions < b.instructions; };
    std::stable_sort(found_.begin(), found_.end(), by_cost);
    constexpr double kWorstRatio = 1.6;
    std::vector<Factoring> kept;
    for (const Factoring& next : found_) {
      const auto beats = [&](const Factoring& f) {
        return f.lanes == next.lanes && f.points_a_thread <= next.points_a_thread;
      };
      if (next.instructions <= kWorstRatio * found_[0].instructions && std::none_of(kept.begin(), kept.end(), beats))
        kept.push_back(next);
    }
    return kept;
  }

 private:
  // Radices never rise, so the first, which sets the padding, is the largest.
  void extend(int rest, int largest) {
    if (rest == 1) return choose_lanes();
    if (radices_.size() == kernels::kMaxStages) return;
    for (int radix = std::min(rest, largest); radix > 1; --radix) {
      if (rest % radix != 0) continue;
      radices_.push_back(radix);
      extend(rest / radix, radix);
      radices_.pop_back();
    }
  }

  void choose_lanes() {
    for (const int radix : radices_)
      for (int rounds = 1; rounds * radix <= most_points_; ++rounds) consider(divide_up(points_ / radix, rounds));
  }

  void consider(int lanes) {
    int held = 0;
    double instructions = kThreadCost * lanes / points_;
    for (const int radix : radices_) {
      const int slots = divide_up(points_ / radix, lanes) * radix;
      held = std::max(held, slots);
      instructions += (kStageCost + butterfly_cost(radix)) * slots * lanes / points_;
    }
    if (held <= most_points_) found_.push_back({radices_, lanes, held, instructions});
  }

  int points_;
  int most_points_;
  std::vector<int> radices_;
  std::vector<Factoring> found_;
};

}  // namespace

std::vector<Factoring> factorings_of(int points, int most_points_a_thread) {
  return Search(points, most_points_a_thread).run();
}

}  // namespace fleetfft
