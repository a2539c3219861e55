#include "tests/api/exchange/barrage.hpp"

#include <algorithm>

namespace fleetfft::test {
namespace {

constexpr int kInputs = 12;  // fields and spectra in turn
constexpr std::size_t kSlotAlignment = 256;
constexpr unsigned kTransformsPerDelay = 16;
constexpr unsigned kLongestDelayMicroseconds = 2000;  // several transforms

Bytes download(const Buffer& buffer) {
  Bytes bytes(buffer.bytes());
  buffer.download(bytes.data(), bytes.size());
  return bytes;
}

}  // namespace

Barrage::Barrage(MPI_Comm group, const Spec& spec, int transforms)
    : runner_(group, spec), stream_(make_stream(runner_.plan())), transforms_(transforms), delays_(2 + rank_in(group)) {
  const Example example = random_example(spec);
  runner_.use_stream(stream_.get());
  runner_.expect_matches(example);

  Plan& plan = runner_.plan();
  const Description& mine = plan.description();
  slot_bytes_ = (std::max(mine.field_bytes, mine.spectrum_bytes) / kSlotAlignment + 1) * kSlotAlignment;
  inputs_ = plan.make_buffer(kInputs * slot_bytes_);
  outputs_ = plan.make_buffer(transforms_ * slot_bytes_);
  const Buffer synchronised = plan.make_buffer(inputs_.bytes());
  for (int input = 0; input < kInputs; ++input) {
    const bool forward = direction_of(input) == Direction::forward;
    const Format format = forward ? Format{mine.field, mine.field_bytes, spec.domain, spec.precision}
                                  : Format{mine.spectrum, mine.spectrum_bytes, mine.spectrum_domain, spec.precision};
    const Shape& shape = (forward ? example.field : example.spectrum).shape;
    const Bytes bytes = scatter(random_field(shape, format.domain, 10 + input), format);
    inputs_.upload(bytes.data(), bytes.size(), input * slot_bytes_);
    MPI_Barrier(group);
    transform(direction_of(input), slot(inputs_, input), slot(synchronised, input));
    plan.synchronize(stream_.get());
  }
  synchronised_ = download(synchronised);
}

void Barrage::transform(Direction direction, const void* input, void* output) {
  (runner_.plan().*(direction == Direction::forward ? &Plan::forward : &Plan::inverse))(input, output, stream_.get());
}

void Barrage::use_graphs() {
  graph_operands_ = runner_.plan().make_buffer(2 * slot_bytes_);
  for (const Direction direction : {Direction::forward, Direction::inverse})
    graphs_.push_back(
        capture(stream_.get(), [&] { transform(direction, slot(graph_operands_, 0), slot(graph_operands_, 1)); }));
}

void Barrage::fire() {
  const int input = static_cast<int>(choices_() % kInputs);
  void* output = slot(outputs_, fired_.size());
  fired_.push_back(input);
  if (delays_() % kTransformsPerDelay == 0)
    pause_on(stream_.get(), std::chrono::microseconds(delays_() % kLongestDelayMicroseconds));
  if (graphs_.empty()) return transform(direction_of(input), slot(inputs_, input), output);
  copy_on(stream_.get(), slot(graph_operands_, 0), slot(inputs_, input), slot_bytes_);
  graphs_[static_cast<int>(direction_of(input))]();
  copy_on(stream_.get(), output, slot(graph_operands_, 1), slot_bytes_);
}

Bytes Barrage::read_output(int input, const Bytes& slots, std::size_t index) {
  const Description& mine = runner_.plan().description();
  const std::uint8_t* first = slots.data() + index * slot_bytes_;
  return {first, first + (direction_of(input) == Direction::forward ? mine.spectrum_bytes : mine.field_bytes)};
}

void Barrage::finish() {
  while (fired_.size() < transforms_) fire();
  runner_.plan().synchronize(stream_.get());
  const Bytes outputs = download(outputs_);
  std::vector<std::size_t> wrong;
  for (std::size_t index = 0; index < transforms_; ++index) {
    const int input = fired_[index];
    if (read_output(input, outputs, index) != read_output(input, synchronised_, input)) wrong.push_back(index);
  }
  EXPECT_EQ(wrong, std::vector<std::size_t>()) << wrong.size() << " transforms differ; " << runner_.plan().summary();
  graphs_.clear();  // NCCL's teardown waits for the graphs that use it
  runner_.plan().close();
}

}  // namespace fleetfft::test
