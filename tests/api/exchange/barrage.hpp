// Transforms in a row with nothing to synchronise them, while each rank's stream stalls at random.
#pragma once

#include <random>

#include "tests/api/harness/fixture.hpp"
#include "tests/api/harness/streams.hpp"

namespace fleetfft::test {

// For an out-of-place plan, which gets a stream of its own. All members are collective.
class Barrage {
 public:
  // Checks the plan against the reference, and records its synchronised output for a few inputs.
  Barrage(MPI_Comm group, const Spec& spec, int transforms);

  // From now on each transform is a graph's launch, between copies to and from the graph's buffers.
  void use_graphs();
  // Enqueues one transform, of a random input and direction.
  void fire();
  // Enqueues the rest, expects every output to equal the synchronised one bit for bit, and closes the plan.
  void finish();

 private:
  static Direction direction_of(int input) { return static_cast<Direction>(input % 2); }
  char* slot(const Buffer& slots, std::size_t index) const {
    return static_cast<char*>(slots.data()) + index * slot_bytes_;
  }
  void transform(Direction direction, const void* input, void* output);
  Bytes read_output(int input, const Bytes& slots, std::size_t index);

  Runner runner_;
  std::shared_ptr<CUstream_st> stream_;
  std::size_t transforms_;
  std::size_t slot_bytes_ = 0;
  Buffer inputs_;
  Buffer outputs_;
  Buffer graph_operands_;
  Bytes synchronised_;
  std::vector<int> fired_;                     // the input of each transform
  std::vector<std::function<void()>> graphs_;  // by direction
  std::mt19937 choices_{1};                    // the same on all ranks
  std::mt19937 delays_;
};

}  // namespace fleetfft::test
