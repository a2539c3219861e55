#include "tests/plan/schedule_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "api/blueprint.hpp"
#include "plan/layouts.hpp"
#include "plan/planner.hpp"
#include "tests/plan/footprints.hpp"

namespace fleetfft::test {
namespace {

using kernels::kIn;
using kernels::kOut;

std::uint64_t fingerprint(int exchange, int from, int to, const Message& message, bool by_peers) {
  std::uint64_t hash = 0;
  const auto mix = [&](Index value) {
    hash = (hash ^ static_cast<std::uint64_t>(value)) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 29;
  };
  for (const Index value : {Index{exchange} + 1, Index{from}, Index{to}, message.bytes}) mix(value);
  if (by_peers) mix(message.location.offset);
  for (const Range& range : message.box.ranges) mix(range.begin << 31 | range.end);
  return hash;
}

// Replays one rank's steps in their listed order. That order stands for every real one, since any two steps that touch
// the same bytes must be ordered by their lanes and waits.
class RankCheck {
 public:
  RankCheck(const Problem& problem, int rank, const LocalArray& input, const LocalArray& output,
            const Schedule& schedule)
      : problem_(problem), rank_(rank), output_(output) {
    sizes_ = {{Space::input, input.bytes},
              {Space::output, output.bytes},
              {Space::workspace, schedule.workspace_bytes},
              {Space::mapped, schedule.mapped_bytes}};
    contents_.write(aliased(tidy({{Space::input, 0, input.bytes}})), 0);
  }

  void check(const Step& step) {
    const int lane = is_beside(step) ? 1 : 0;
    require(awaited_step(step) < std::ssize(history_), "a step waits for a later one");
    awaited_[lane] = std::max(awaited_[lane], awaited_step(step));
    now_ = {lane, {}, {}};
    std::visit([&](const auto& work) { replay(work); }, step);
    for (int earlier = awaited_[lane] + 1; earlier < std::ssize(history_); ++earlier) {
      const Access& other = history_[earlier];
      require(other.lane == lane || !(overlap(other.written, now_.written) || overlap(other.written, now_.read) ||
                                      overlap(other.read, now_.written)),
              "nothing orders two steps that touch the same bytes");
    }
    history_.push_back(now_);
  }

  void finish() const {
    require(contents_.bytes_holding({Space::output, 0, output_.bytes}, last_stage_ + 1) >=
                output_.box.points() * output_.element_bytes(),
            "the result does not fill the output");
  }

 private:
  struct Access {
    int lane;
    Footprint read;
    Footprint written;
  };

  void read(const Footprint& footprint, int stage) {
    now_.read = aliased(footprint);
    for (const Interval& interval : now_.read)
      require(contents_.bytes_holding(interval, stage) == interval.end - interval.begin,
              "a step reads what the stage before did not leave there");
  }

  void write(const Footprint& footprint, int stage) {
    for (const Interval& interval : footprint) {
      require(interval.begin >= 0 && interval.end <= sizes_.at(interval.space), "a write is out of bounds");
      require(interval.space != Space::input || problem_.overwrite_input, "the input is overwritten");
    }
    const Footprint written = aliased(footprint);
    require(!overlap(written, now_.read) || is_in_place(written, now_.read), "a step overwrites what it reads");
    require(!overlap(written, now_.written) || is_in_place(written, now_.written), "a step overwrites what it wrote");
    now_.written.insert(now_.written.end(), written.begin(), written.end());
    contents_.write(written, stage);
  }

  void replay(const Pass& pass) {
    const int last = pass.recipe.sweep_count - 1;
    read(footprints_of(pass, 0, kIn, rank_)[rank_], pass.stage);
    if (pass.recipe.sweeps[last].ports[kIn].last_apart != 0) {
      const Interval apart = last_modes_of(pass, last, kIn);
      require(contents_.bytes_holding(apart, pass.stage + 1) == apart.end - apart.begin,
              "the Nyquist modes are not ready");
    }
    if (pass.recipe.is_interleaved()) {
      // Where the pieces cut across the first sweep's lines, it must have the second's own.
      const bool cut_across = pass.recipe.sweeps[0].ports[kOut].point_step == 0;
      std::map<int, Footprint> between = footprints_of(pass, 1, kIn, rank_);
      require(cut_across ? pass.memory[0][kOut].base == pass.memory[1][kIn].base &&
                               pass.memory[0][kOut].own == pass.memory[1][kIn].own
                         : footprints_of(pass, 0, kOut, rank_) == between,
              "a pass's sweeps do not meet");
      write(between[rank_], Contents::kNothing);
    }
    std::map<int, Footprint> written = footprints_of(pass, last, kOut, rank_);
    write(written[rank_], pass.stage + 1);
    written.erase(rank_);
    require(written.empty() || claimed_stage_ == pass.stage, "a pass stores to peers whose buffers may be in use");
    for (const auto& entry : written) {
      Footprint& stored = stored_to_peers_[entry.first];
      stored.insert(stored.end(), entry.second.begin(), entry.second.end());
    }
    last_stage_ = pass.stage;
  }

  // From a claim on, peers may write at any time.
  void replay(const Exchange& exchange) {
    if (exchange.transport != Transport::peer) read(footprint_of(exchange.sends), exchange.stage + 1);
    write(footprint_of(exchange.receives), exchange.is_claim ? Contents::kNothing : exchange.stage + 1);
    if (exchange.is_claim) claimed_stage_ = exchange.stage;
    if (exchange.transport != Transport::peer || exchange.is_claim) return;
    require(claimed_stage_ == exchange.stage, "peers store to a buffer that may be in use");
    std::map<int, Footprint> stored = std::exchange(stored_to_peers_, {});
    require(stored.size() == exchange.sends.size(), "the stores to peers are not the exchange's messages");
    for (const Message& sent : exchange.sends)
      require(tidy(stored[sent.peer]) == footprint_of({sent}), "the stores to peers are not the exchange's messages");
  }

  Footprint aliased(Footprint footprint) const {
    for (Interval& interval : footprint)
      if (problem_.in_place && interval.space == Space::input) interval.space = Space::output;
    return footprint;
  }

  // A sweep may replace an array where it lies. A padded real array ends up to one complex number before its spectrum.
  bool is_in_place(const Footprint& a, const Footprint& b) const {
    if (a == b) return true;
    return a.size() == 1 && b.size() == 1 && a[0].begin == b[0].begin &&
           std::abs(a[0].end - b[0].end) <=
               (problem_.in_place && problem_.real ? 2 * scalar_bytes(problem_.precision) : 0);
  }

  const Problem& problem_;
  int rank_;
  LocalArray output_;
  std::map<Space, Index> sizes_;
  Contents contents_;
  Access now_{};
  std::vector<Access> history_;
  std::array<int, 2> awaited_{kNoStep, kNoStep};  // by lane: the other's last step that is known to be done
  std::map<int, Footprint> stored_to_peers_;
  int claimed_stage_ = -1;
  int last_stage_ = -1;
};

void check_cover(const std::vector<Box>& boxes, const Box& whole) {
  Index points = 0;
  for (auto box = boxes.begin(); box != boxes.end(); ++box) {
    require(intersect(*box, whole).points() == box->points(), "a box leaves the array");
    require(std::none_of(boxes.begin(), box, [&](const Box& other) { return intersect(*box, other).points() > 0; }),
            "two ranks own one point");
    points += box->points();
  }
  require(points == whole.points(), "no rank owns some point");
}

}  // namespace

std::string find_fault(const Job& job, Direction direction, const std::function<void(int, Schedule&)>& tamper) try {
  const Problem problem = make_problem(job.shape, job.domain, job.precision, job.options, job.ranks);
  const Strategy strategy = job.strategy(problem);
  const bool forward = direction == Direction::forward;
  std::vector<Box> field_boxes;
  std::vector<Box> spectrum_boxes;
  std::uint64_t unmatched = 0;  // sums stand in for the lists, which hold 16 million messages at 4,096 ranks
  for (int rank = 0; rank < job.ranks; ++rank) {
    const CallerArrays arrays = caller_arrays(problem, strategy.grid, rank);
    field_boxes.push_back(arrays.field.box);
    spectrum_boxes.push_back(arrays.spectrum.box);
    Schedule schedule = make_schedule(problem, strategy, direction, rank);
    if (tamper) tamper(rank, schedule);

    RankCheck check(problem, rank, forward ? arrays.field : arrays.spectrum, forward ? arrays.spectrum : arrays.field,
                    schedule);
    int exchanges = 0;
    for (const Step& step : schedule.steps) {
      check.check(step);
      if (const auto* exchange = std::get_if<Exchange>(&step)) {
        const bool by_peers = exchange->transport == Transport::peer;
        for (const Message& sent : exchange->sends)
          unmatched += fingerprint(exchanges, rank, sent.peer, sent, by_peers);
        for (const Message& got : exchange->receives)
          unmatched -= fingerprint(exchanges, got.peer, rank, got, by_peers);
        ++exchanges;
      }
    }
    check.finish();
  }
  require(unmatched == 0, "sends and receives do not match");

  check_cover(field_boxes, whole_box(problem.shape));
  check_cover(spectrum_boxes, whole_box(problem.spectrum_shape));
  return "";
} catch (const std::logic_error& fault) {
  return fmt::format("{}: {}", job.name(), fault.what());
}

}  // namespace fleetfft::test
