#include "plan/algorithm/radices.hpp"

#include <algorithm>

#include "kernels/butterfly.cuh"

namespace fleetfft {
namespace {

using kernels::divide_up;

// These costs are instructions, counted in the machine code.
constexpr double kStageCost = 10;     // per point: the twiddle, and the trip through shared memory
constexpr double kThreadCost = 40;    // per thread: finding its line
constexpr double kButterflyCost = 6;  // per butterfly: finding its points and twiddles
constexpr double kMatrixCost = 100;   // per butterfly on tensor cores, conversions included
constexpr int kLargestMatrix = 16;
constexpr int kMostThreadsPerLine = 1024;

double butterfly_cost(int radix) {
  if (radix == 1) return 0;
  const int prime = kernels::smallest_prime_factor(radix);
  return (prime == 2 ? 2.5 : prime + 2) + butterfly_cost(radix / prime);
}

class Search {
 public:
  Search(int points, int most_points, Butterflies kind, PlaneRows rows = {})
      : points_(points),
        rows_(rows),
        most_points_(most_points),
        sharers_(kind == Butterflies::on_tensor_cores ? 4 : 1),
        is_hermitian_(kind == Butterflies::hermitian) {}

  std::vector<Factoring> run(bool with_wasteful = false) {
    if (points_ == 1) return {{{1}, 1, 1, kThreadCost}};
    extend(points_, sharers_ == 1 ? kernels::kLargestRadix : kLargestMatrix);
    const auto by_cost = [](const Factoring& a, const Factoring& b) { return a.instructions < b.instructions; };
    std::stable_sort(found_.begin(), found_.end(), by_cost);
    const double worst_ratio = with_wasteful ? 3 : 1.6;
    std::vector<Factoring> kept;
    for (const Factoring& next : found_) {
      const auto beats = [&](const Factoring& f) {
        return f.threads_per_line == next.threads_per_line && f.points_per_thread <= next.points_per_thread;
      };
      if (next.instructions <= worst_ratio * found_[0].instructions && std::none_of(kept.begin(), kept.end(), beats))
        kept.push_back(next);
    }
    return kept;
  }

 private:
  // Radices are listed in falling order, so that each set of them is met once. A plane has three such lists: its first
  // radix, the rest of its rows', and its columns'.
  void extend(int rest, int largest) {
    if (rest == 1) return choose_threads();
    if (radices_.size() == kernels::kMaxStages / 2) return;
    const int done = points_ / rest;
    const int left = done < rows_.points ? rows_.points / done : rest;
    const bool starts_plane = done == 1 && rows_.points > 1;
    for (int radix = std::min(left, starts_plane ? rows_.largest_first_radix : largest); radix > 1; --radix) {
      if (left % radix != 0 || radix % sharers_ != 0) continue;
      radices_.push_back(radix);
      extend(rest / radix, starts_plane || radix == left ? kernels::kLargestRadix : radix);
      radices_.pop_back();
    }
  }

  int butterflies(int radix, int done) const { return points_ / radix / done * (is_hermitian_ ? done / 2 + 1 : done); }
  // The points of a Hermitian line's first stage are real, which takes half the registers and half the work.
  int complex_points(int radix, int done) const { return is_hermitian_ && done == 1 ? radix / 2 + 1 : radix; }

  void choose_threads() {
    for (int done = 1; const int radix : radices_) {
      for (int rounds = 1; rounds * complex_points(radix, done) <= most_points_ * sharers_; ++rounds)
        consider(sharers_ * divide_up(butterflies(radix, done), rounds));
      done *= radix;
    }
  }

  void consider(int threads_per_line) {
    int held = 0;
    double instructions = kThreadCost * threads_per_line / points_;
    for (int done = 1; const int radix : radices_) {
      const int rounds = divide_up(butterflies(radix, done), threads_per_line / sharers_);
      const int slots = rounds * complex_points(radix, done) / sharers_;
      held = std::max(held, slots);
      instructions +=
          (kStageCost + (sharers_ == 1 ? butterfly_cost(radix) + kButterflyCost / radix : kMatrixCost / radix)) *
          slots * threads_per_line / points_;
      done *= radix;
    }
    if (held <= most_points_ && threads_per_line <= kMostThreadsPerLine)
      found_.push_back({radices_, threads_per_line, held, instructions});
  }

  int points_;
  PlaneRows rows_;
  int most_points_;
  int sharers_;  // the threads that share one butterfly
  bool is_hermitian_;
  std::vector<int> radices_;
  std::vector<Factoring> found_;
};

}  // namespace

bool has_butterflies(Index length) { return is_smooth(length, kernels::kLargestRadix); }

bool is_smooth(Index length, int largest_prime) {
  for (int factor = 2; factor <= largest_prime; ++factor)
    while (length % factor == 0) length /= factor;
  return length == 1;
}

bool suits_tensor_cores(int length) {
  return length > 1 && !Search(length, kernels::kLargestRadix, Butterflies::on_tensor_cores).run().empty();
}

std::vector<Factoring> factorings_of(int points, int most_points_per_thread, Butterflies kind, bool with_wasteful,
                                     PlaneRows rows) {
  std::vector<Factoring> found = Search(points, most_points_per_thread, kind, rows).run(with_wasteful);
  return found.empty() ? Search(points, 2 * kernels::kLargestRadix, kind, rows).run() : found;
}

}  // namespace fleetfft
