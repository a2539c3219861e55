#include "tests/plan/simulation.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>

#include "api/blueprint.hpp"
#include "host/host_passes.hpp"
#include "plan/layouts.hpp"
#include "plan/tables.hpp"

namespace fleetfft::test {
namespace {

using Bytes = std::vector<unsigned char>;
constexpr unsigned char kNaN = 0xff;

struct Rank {
  Schedule schedule;
  LocalArray input_array;
  LocalArray output_array;
  Bytes input;
  Bytes output;
  Bytes workspace;
  Addresses addresses;
  std::size_t next_step = 0;
};

// Calls visit(indices, address) for each point of an array.
template <class T, class Visit>
void each_point(const LocalArray& array, void* memory, Visit visit) {
  for (Index number = 0; number < array.box.points(); ++number) {
    Indices indices{};
    Index offset = 0;
    Index rest = number;
    for (int axis = kMaxAxes - 1; axis >= 0; rest /= array.box[axis--].size()) {
      indices[axis] = array.box[axis].begin + rest % array.box[axis].size();
      offset += rest % array.box[axis].size() * array.strides[axis];
    }
    visit(indices, static_cast<T*>(memory) + offset * (array.real ? 1 : 2));
  }
}

// Runs passes up to the next exchange, which it returns, or to the end.
const Exchange* advance(Rank& rank) {
  while (rank.next_step < rank.schedule.steps.size()) {
    Step& step = rank.schedule.steps[rank.next_step++];
    if (const auto* exchange = std::get_if<Exchange>(&step)) return exchange;
    Pass& pass = std::get<Pass>(step);
    Tables tables;
    tables.add(pass);
    Bytes copy(tables.bytes().begin(), tables.bytes().end());
    tables.point_into(copy.data());
    make_host_launcher(pass.recipe)(bind_arguments(pass, rank.addresses), nullptr);
  }
  return nullptr;
}

void run_all(std::vector<Rank>& ranks) {
  for (std::vector<const Exchange*> exchanges(ranks.size());;) {
    std::transform(ranks.begin(), ranks.end(), exchanges.begin(), advance);
    if (exchanges[0] == nullptr) return;
    for (int from = 0; from < std::ssize(ranks); ++from) {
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
Field simulate_in(const Job& job, Direction direction, const Field& input) {
  const Problem problem = make_problem(job.shape, job.domain, job.precision, job.options);
  const bool forward = direction == Direction::forward;
  std::vector<Rank> ranks(job.ranks);
  std::vector<Bytes> originals;
  for (int number = 0; number < job.ranks; ++number) {
    Rank& rank = ranks[number];
    const Blueprint blueprint(problem, job.options, job.limits, job.ranks, number);
    const CallerArrays arrays = caller_arrays(problem, blueprint.description.grid, number);
    rank.schedule = blueprint.schedules[static_cast<int>(direction)];
    rank.input_array = forward ? arrays.field : arrays.spectrum;
    rank.output_array = forward ? arrays.spectrum : arrays.field;
    rank.input.assign(rank.input_array.bytes, kNaN);
    rank.output.assign(rank.output_array.bytes, kNaN);
    rank.workspace.assign(rank.schedule.workspace_bytes, kNaN);
    rank.addresses = {{rank.input.data(), (problem.in_place ? rank.input : rank.output).data(), rank.workspace.data()}};
    each_point<T>(rank.input_array, rank.input.data(), [&](const Indices& indices, T* value) {
      value[0] = static_cast<T>(input.at(indices).real());
      if (!rank.input_array.real) value[1] = static_cast<T>(input.at(indices).imag());
    });
    originals.push_back(rank.input);
  }
  run_all(ranks);

  Shape shape(problem.shape.begin(), problem.shape.begin() + problem.axes);
  if (forward && problem.real_axis >= 0) shape[problem.real_axis] = shape[problem.real_axis] / 2 + 1;
  Field result = make_field(shape, [](const Indices&) { return Exact(NAN); });
  for (int number = 0; number < job.ranks; ++number) {
    const Rank& rank = ranks[number];
    EXPECT_TRUE(problem.in_place || problem.overwrite_input || rank.input == originals[number]);
    each_point<T>(rank.output_array, rank.addresses[{Space::output, 0}], [&](const Indices& indices, const T* value) {
      result.values[result.offset(indices)] = {value[0], rank.output_array.real ? 0 : value[1]};
    });
  }
  return result;
}

}  // namespace

Field simulate(const Job& job, Direction direction, const Field& input) {
  return job.precision == Precision::f32 ? simulate_in<float>(job, direction, input)
                                         : simulate_in<double>(job, direction, input);
}

}  // namespace fleetfft::test
