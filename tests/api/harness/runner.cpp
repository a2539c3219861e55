#include "tests/api/harness/runner.hpp"

#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>

#include "support/names.hpp"
#include "tests/support/reference.hpp"

namespace fleetfft::test {
namespace {

constexpr std::uint8_t kPoison = 0xff;  // a NaN in every precision

Shape with_fields(Shape shape, Index fields) {
  if (fields > 1) shape.insert(shape.begin(), fields);
  return shape;
}

// The transformed axes of an Example's arrays. Counted from the end, they are the same with an axis of fields.
std::vector<int> axes_from_end(const Spec& spec) {
  const int count = static_cast<int>(spec.shape.size());
  std::vector<int> axes = spec.options.axes;
  for (int axis = 0; spec.options.axes.empty() && axis < count; ++axis) axes.push_back(axis);
  for (int& axis : axes)
    if (axis >= 0) axis -= count;
  return axes;
}

// Calls visit(element of the rank's buffer, element of the whole array) for each of the rank's points.
template <class Visit>
void for_each_point(const Layout& layout, const Visit& visit) {
  const Box& box = layout.box;
  const Index* shape = layout.shape;
  for (Index field = 0; field < layout.fields; ++field)
    for (Index i = 0; i < box[0].size(); ++i)
      for (Index j = 0; j < box[1].size(); ++j)
        for (Index k = 0; k < box[2].size(); ++k) {
          const Index plane = (field * shape[0] + box[0].begin + i) * shape[1] + box[1].begin + j;
          const Index row = (plane * shape[2] + box[2].begin + k) * shape[3] + box[3].begin;
          for (Index l = 0; l < box[3].size(); ++l)
            visit(field * layout.field_stride + layout.offset(i, j, k, l), row + l);
        }
}

// How one of a plan's two arrays lies in a rank's buffer.
struct Storage {
  Layout layout;
  std::size_t bytes;
  int parts;  // scalars in an element
};

Storage storage_of(const Plan& plan, Domain domain, bool is_field) {
  const Description& mine = plan.description();
  if (is_field) return {mine.field, mine.field_bytes, domain == Domain::real ? 1 : 2};
  return {mine.spectrum, mine.spectrum_bytes, 2};
}

template <class Real>
Bytes scatter(const Field& whole, const Storage& storage) {
  const std::size_t size = storage.parts * sizeof(Real);
  Bytes bytes(storage.bytes, kPoison);
  for_each_point(storage.layout, [&](Index local, Index global) {
    const std::complex<Real> value(whole.values.at(global));
    std::memcpy(&bytes.at(local * size), &value, size);
  });
  return bytes;
}

// By summing, so that a point which no rank holds, or two do, comes out wrong.
template <class Real>
Field gather(const Bytes& bytes, const Storage& storage, MPI_Comm communicator) {
  const Layout& layout = storage.layout;
  const std::size_t size = storage.parts * sizeof(Real);
  std::vector<std::complex<double>> sums(layout.fields * layout.shape[0] * layout.shape[1] * layout.shape[2] *
                                         layout.shape[3]);
  for_each_point(layout, [&](Index local, Index global) {
    Real parts[2] = {};
    std::memcpy(parts, &bytes.at(local * size), size);
    sums.at(global) = {parts[0], parts[1]};
  });
  if (communicator != MPI_COMM_NULL)
    MPI_Allreduce(MPI_IN_PLACE, sums.data(), static_cast<int>(2 * sums.size()), MPI_DOUBLE, MPI_SUM, communicator);
  return {with_fields({layout.shape, layout.shape + layout.axes}, layout.fields), {sums.begin(), sums.end()}};
}

}  // namespace

std::string text_of(const Spec& spec) {
  const Options& options = spec.options;
  return fmt::format("{} {} {}, {} fields, axes [{}], norm {}, grid {}{}{}{}{}", name_of(spec.shape),
                     name_of(spec.domain), name_of(spec.precision), options.fields, fmt::join(options.axes, ","),
                     name_of(options.norm), name_of(options.grid), options.in_place ? ", in place" : "",
                     options.overwrite_input ? ", overwriting" : "", options.caller_workspace ? ", own workspace" : "",
                     options.spectrum_boxes == SpectrumBoxes::natural ? ", natural boxes" : "");
}

Plan make_plan(MPI_Comm communicator, const Spec& spec) {
  return {communicator, spec.shape, spec.domain, spec.precision, spec.options};
}

Example random_example(const Spec& spec) {
  const Shape shape = with_fields(spec.shape, spec.options.fields);
  const std::vector<int> axes = axes_from_end(spec);
  Example example;
  example.field = random_field(shape, spec.domain, 1);
  example.forward_of_field = reference_forward(example.field, spec.domain, axes, spec.options.norm);
  example.spectrum = random_field(example.forward_of_field.shape, Domain::complex, 2);
  example.inverse_of_spectrum = reference_inverse(example.spectrum, shape, spec.domain, axes, spec.options.norm);
  return example;
}

Example example_of(const Field& field, const Spec& spec) {
  const Field spectrum = reference_forward(field, spec.domain, axes_from_end(spec), spec.options.norm);
  return {field, spectrum, spectrum, field};
}

Example example_r(const Spec& spec) { return example_of(field_r(spec.shape), spec); }

Region::Region(const Plan& plan, std::size_t bytes, std::size_t guard_bytes)
    : bytes_(bytes), guard_bytes_(guard_bytes), buffer_(plan.make_buffer(bytes + 2 * guard_bytes)) {
  poison();
}

void Region::write(const Bytes& bytes) { buffer_.upload(bytes.data(), bytes.size(), guard_bytes_); }

Bytes Region::read() const {
  Bytes bytes(bytes_);
  buffer_.download(bytes.data(), bytes_, guard_bytes_);
  return bytes;
}

void Region::poison() { buffer_.upload(Bytes(buffer_.bytes(), kPoison).data(), buffer_.bytes()); }

bool Region::guards_intact() const {
  Bytes guards(2 * guard_bytes_);
  buffer_.download(guards.data(), guard_bytes_);
  buffer_.download(guards.data() + guard_bytes_, guard_bytes_, guard_bytes_ + bytes_);
  return guards == Bytes(guards.size(), kPoison);
}

Runner::Runner(MPI_Comm communicator, const Spec& spec, std::size_t guard_bytes)
    : Runner(make_plan(communicator, spec), communicator, spec, guard_bytes) {}

Runner::Runner(Plan plan, MPI_Comm communicator, Spec spec, std::size_t guard_bytes)
    : plan_(std::move(plan)),
      communicator_(communicator),
      spec_(std::move(spec)),
      field_(plan_, plan_.description().field_bytes, guard_bytes),
      spectrum_(plan_, plan_.description().spectrum_bytes, guard_bytes),
      workspace_(plan_, spec_.options.caller_workspace ? plan_.description().workspace_bytes : 0, guard_bytes),
      one_buffer_(spec_.options.in_place) {
  if (spec_.options.caller_workspace) plan_.set_workspace(workspace_.data(), plan_.description().workspace_bytes);
}

Field Runner::transform(Direction direction, const Field& input) {
  const bool forward = direction == Direction::forward;
  const bool single = spec_.precision == Precision::f32;
  Region& source = forward ? field_ : spectrum_;
  Region& other = forward ? spectrum_ : field_;
  Region& target = one_buffer_ ? source : other;
  const Bytes bytes = (single ? scatter<float> : scatter<double>)(input, storage_of(plan_, spec_.domain, forward));
  workspace_.poison();
  target.poison();
  source.write(bytes);

  (plan_.*(forward ? &Plan::forward : &Plan::inverse))(source.data(), target.data(), stream_);
  plan_.synchronize(stream_);

  if (!spec_.options.in_place && !spec_.options.overwrite_input) {
    EXPECT_TRUE(source.read() == bytes) << "the input changed";
  }
  EXPECT_TRUE(field_.guards_intact());
  EXPECT_TRUE(spectrum_.guards_intact());
  EXPECT_TRUE(workspace_.guards_intact());
  return (single ? gather<float> : gather<double>)(target.read(), storage_of(plan_, spec_.domain, !forward),
                                                   communicator_);
}

void Runner::expect_output(Direction direction, const Field& input, const Field& expected) {
  SCOPED_TRACE(fmt::format("{} of {}; {}", name_of(direction), text_of(spec_), plan_.summary()));
  EXPECT_LE(relative_error(transform(direction, input), expected), tolerance(spec_.precision));
}

void Runner::expect_matches(const Example& example) {
  if (spec_.options.directions != Directions::inverse)
    expect_output(Direction::forward, example.field, example.forward_of_field);
  if (spec_.options.directions != Directions::forward)
    expect_output(Direction::inverse, example.spectrum, example.inverse_of_spectrum);
}

}  // namespace fleetfft::test
