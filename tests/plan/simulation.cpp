#include "tests/plan/simulation.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>

#include "api/program.hpp"
#include "fleetfft/half.hpp"
#include "plan/box_route.hpp"
#include "plan/layouts.hpp"
#include "plan/planner.hpp"
#include "plan/tables.hpp"
#include "tests/plan/library_stand_in.hpp"

namespace fleetfft::test {
namespace {

using Bytes = std::vector<unsigned char>;
using Parts = std::array<Bytes, 2>;  // the second is empty unless the array is split
constexpr unsigned char kNaN = 0xff;

struct Operand {
  Layout layout;
  LocalArray array;
  Parts parts;

  Operand(const Problem& problem, const CallerArrays& arrays, bool is_spectrum)
      : layout(public_layout(problem, is_spectrum ? arrays.spectrum : arrays.field, is_spectrum)),
        array(is_spectrum ? arrays.spectrum : arrays.field),
        parts{Bytes(array.bytes, kNaN), Bytes(array.split ? array.bytes : 0, kNaN)} {}

  // Calls visit(indices, real part, imaginary part or null) for each point.
  template <class T, class Visit>
  void each_point(Parts& memory, Visit visit) const {
    const int first = layout.fields > 1 ? 1 : 0;
    for (Index number = 0; number < layout.fields * layout.box.points(); ++number) {
      Indices indices{};
      Index offset = layout.origin;
      Index rest = number;
      for (int axis = layout.axes - 1; axis >= 0; rest /= layout.box[axis--].size()) {
        indices[first + axis] = layout.box[axis].begin + rest % layout.box[axis].size();
        offset += rest % layout.box[axis].size() * layout.strides[axis];
      }
      indices[0] += rest;
      offset = (offset + rest * layout.field_stride) * array.element_bytes();
      T* real = reinterpret_cast<T*>(&memory[0].at(offset));
      visit(indices, real, array.real ? nullptr : array.split ? reinterpret_cast<T*>(&memory[1].at(offset)) : real + 1);
    }
  }
};

struct Rank {
  Operand input;
  Operand output;
  Schedule schedule;
  LauncherMaker executor;
  Bytes workspace = Bytes(schedule.workspace_bytes, kNaN);
  Bytes mapped = Bytes(schedule.mapped_bytes, kNaN);
  std::vector<Index> distances{};
  Parts original{};
  Addresses addresses{};
  std::size_t next_step = 0;
};

// Runs passes up to the next exchange, which it returns, or to the end.
const Exchange* advance(Rank& rank) {
  while (rank.next_step < rank.schedule.steps.size()) {
    Step& step = rank.schedule.steps[rank.next_step++];
    if (const auto* exchange = std::get_if<Exchange>(&step)) return exchange;
    Pass& pass = std::get<Pass>(step);
    if (pass.library) {
      run_library_call(pass, rank.addresses);
      continue;
    }
    aim_at_peers(pass, rank.distances);
    Tables tables(host_dft);
    tables.add(pass);
    Bytes copy(tables.bytes().begin(), tables.bytes().end());
    tables.point_into(copy.data());
    rank.executor(pass)(bind_arguments(pass, rank.addresses), nullptr);
  }
  return nullptr;
}

void run_all(std::vector<Rank>& ranks) {
  for (std::vector<const Exchange*> exchanges(ranks.size());;) {
    std::transform(ranks.begin(), ranks.end(), exchanges.begin(), advance);
    if (exchanges[0] == nullptr) return;
    for (int from = 0; from < std::ssize(ranks) && exchanges[0]->transport != Transport::peer; ++from) {
      for (const Message& sent : exchanges[from]->sends) {
        const std::vector<Message>& receives = exchanges[sent.peer]->receives;
        const auto match = std::find_if(receives.begin(), receives.end(), [&](auto& m) { return m.peer == from; });
        ASSERT_TRUE(match != receives.end() && match->bytes == sent.bytes);
        std::memcpy(ranks[sent.peer].addresses[match->location], ranks[from].addresses[sent.location], sent.bytes);
      }
    }
  }
}

template <class T>
T narrowed(long double value) {
  return T(static_cast<std::conditional_t<sizeof(T) == 8, double, float>>(value));
}

template <class T>
Field simulate_in(const Job& job, Direction direction, const Field& input, LauncherMaker executor) {
  const Problem problem = problem_of(job);
  const Strategy strategy = job.strategy(problem);
  const bool forward = direction == Direction::forward;
  std::vector<Rank> ranks;
  for (int number = 0; number < job.ranks; ++number) {
    const CallerArrays arrays = caller_arrays(problem, strategy.grid, number);
    ranks.push_back({{problem, arrays, !forward},
                     {problem, arrays, forward},
                     make_schedule(problem, strategy, direction, number),
                     executor});
  }
  const auto result_of = [&](Rank& rank) -> Parts& { return problem.in_place ? rank.input.parts : rank.output.parts; };
  for (Rank& rank : ranks) {
    Parts& from = rank.input.parts;
    Parts& to = result_of(rank);
    rank.addresses = {{from[0].data(), to[0].data(), rank.workspace.data(), from[1].data(), to[1].data(), nullptr,
                       rank.mapped.data()}};
    for (const Rank& other : ranks)
      rank.distances.push_back(reinterpret_cast<Index>(other.mapped.data()) -
                               reinterpret_cast<Index>(rank.mapped.data()));
    rank.input.each_point<T>(from, [&](const Indices& indices, T* real, T* imaginary) {
      *real = narrowed<T>(input.at(indices).real());
      if (imaginary != nullptr) *imaginary = narrowed<T>(input.at(indices).imag());
    });
    rank.original = from;
  }
  run_all(ranks);

  const Layout& layout = ranks[0].output.layout;
  Shape shape(layout.shape, layout.shape + layout.axes);
  if (layout.fields > 1) shape.insert(shape.begin(), layout.fields);
  Field result = make_field(shape, [](const Indices&) { return Exact(NAN); });
  for (Rank& rank : ranks) {
    EXPECT_TRUE(problem.in_place || problem.overwrite_input || rank.input.parts == rank.original);
    Parts& memory = result_of(rank);
    const auto take = [](T* part) {
      const long double value = part == nullptr ? 0 : *part + 0.0;
      if (part != nullptr) std::fill_n(reinterpret_cast<unsigned char*>(part), sizeof(T), kNaN);
      return value;
    };
    rank.output.each_point<T>(memory, [&](const Indices& indices, T* real, T* imaginary) {
      result.values[result.offset(indices)] = {take(real), take(imaginary)};
    });
    for (const Bytes& part : memory)
      EXPECT_TRUE(problem.in_place || std::count(part.begin(), part.end(), kNaN) == std::ssize(part))
          << "a gap changed";
  }
  return result;
}

}  // namespace

Problem problem_of(const Job& job) {
  Problem problem = make_problem(job.shape, job.domain, job.precision, job.options, job.ranks);
  for (const int side : {0, 1})
    if (!job.boxes[side].empty()) give_boxes(problem, side == 1, job.boxes[side]);
  return problem;
}

Field simulate(const Job& job, Direction direction, const Field& input, LauncherMaker executor) {
  if (job.precision == Precision::f16) return simulate_in<Half>(job, direction, input, executor);
  return job.precision == Precision::f32 ? simulate_in<float>(job, direction, input, executor)
                                         : simulate_in<double>(job, direction, input, executor);
}

}  // namespace fleetfft::test
