#include "plan/radices.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/butterfly.cuh"
#include "kernels/recipe.cuh"

namespace fleetfft {
namespace {

using kernels::divide_up;

// Instructions for each point, counted in the machine code.
constexpr double kStageCost = 10;    // twiddle, and the trip through shared memory
constexpr double kThreadCost = 40;   // finding the line, once a thread
constexpr double kStagingCost = 10;  // both sides

double butterfly_cost(int radix) {
  if (radix == 1) return 0;
  const int prime = kernels::smallest_prime_factor(radix);
  return (prime == 2 ? 2.5 : prime + 2) + butterfly_cost(radix / prime);
}

class Search {
 public:
  Search(int points, int most_points, int fewest_lanes)
      : points_(points), most_points_(most_points), fewest_lanes_(fewest_lanes) {
    extend(points, kernels::kLargestRadix);
  }
  const Factoring& best() const { return best_; }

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
      for (int rounds = 1; rounds == 1 || rounds * radix <= most_points_; ++rounds)
        consider(divide_up(points_ / radix, rounds));
  }

  void consider(int lanes) {
    int held = 0;
    double cost = kThreadCost * lanes / points_ + (lanes < fewest_lanes_ ? kStagingCost : 0);
    for (const int radix : radices_) {
      const int slots = divide_up(points_ / radix, lanes) * radix;
      held = std::max(held, slots);
      cost += (kStageCost + butterfly_cost(radix)) * slots * lanes / points_;
    }
    const std::pair<int, double> rank{std::max(held, most_points_), cost};
    if (rank < best_rank_) {
      best_rank_ = rank;
      best_ = {radices_, lanes, held};
    }
  }

  int points_;
  int most_points_;
  int fewest_lanes_;
  std::vector<int> radices_;
  Factoring best_{{1}, 1, 1};
  std::pair<int, double> best_rank_{std::numeric_limits<int>::max(), 0};
};

}  // namespace

Factoring factor(int points, int most_points, int fewest_lanes) {
  return Search(points, most_points, fewest_lanes).best();
}

}  // namespace fleetfft
