#include "tests/api/harness/memory.hpp"

#include <algorithm>
#include <cstring>

#include "fleetfft/half.hpp"

namespace fleetfft::test {
namespace {

constexpr std::uint8_t kPoison = 0xff;  // a NaN in every precision

bool is_poison(const Bytes& bytes) { return bytes == Bytes(bytes.size(), kPoison); }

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

// Calls visit(first byte, element of the whole array, 0 for a real part or 1) for each of the rank's scalars.
template <class Visit>
void for_each_scalar(const Format& format, const Visit& visit) {
  const int parts = format.domain == Domain::real ? 1 : 2;
  const std::size_t size = scalar_bytes(format.precision);
  for_each_point(format.layout, [&](Index local, Index global) {
    for (int part = 0; part < parts; ++part)
      visit(format.split ? part * format.bytes + local * size : (local * parts + part) * size, global, part);
  });
}

// Calls `work` with a value of the precision's type.
template <class Work>
void with_scalar(Precision precision, const Work& work) {
  if (precision == Precision::f16) return work(Half{});
  return precision == Precision::f32 ? work(float{}) : work(double{});
}

}  // namespace

Bytes scatter(const Field& whole, const Format& format) {
  Bytes bytes(format.bytes * (format.split ? 2 : 1), kPoison);
  with_scalar(format.precision, [&]<class Real>(Real scalar) {
    for_each_scalar(format, [&](std::size_t byte, Index global, int part) {
      scalar = static_cast<Real>(part == 0 ? whole.values.at(global).real() : whole.values.at(global).imag());
      std::memcpy(&bytes.at(byte), &scalar, sizeof(scalar));
    });
  });
  return bytes;
}

// By summing, so that a point which no rank holds, or two do, comes out wrong.
Field gather(const Bytes& bytes, const Format& format, MPI_Comm communicator) {
  const Layout& layout = format.layout;
  Shape shape(layout.shape, layout.shape + layout.axes);
  if (layout.fields > 1) shape.insert(shape.begin(), layout.fields);
  std::vector<std::complex<double>> sums(count_points(shape));
  with_scalar(format.precision, [&](auto scalar) {
    for_each_scalar(format, [&](std::size_t byte, Index global, int part) {
      std::memcpy(&scalar, &bytes.at(byte), sizeof(scalar));
      part == 0 ? sums.at(global).real(scalar) : sums.at(global).imag(scalar);
    });
  });
  if (communicator != MPI_COMM_NULL)
    MPI_Allreduce(MPI_IN_PLACE, sums.data(), static_cast<int>(2 * sums.size()), MPI_DOUBLE, MPI_SUM, communicator);
  return {shape, {sums.begin(), sums.end()}};
}

bool gaps_intact(Bytes bytes, const std::vector<Format>& formats) {
  for (const Format& format : formats) {
    for_each_scalar(format, [&](std::size_t byte, Index /*global*/, int /*part*/) {
      std::fill_n(&bytes.at(byte), scalar_bytes(format.precision), kPoison);
    });
  }
  return is_poison(bytes);
}

void* Region::data(std::size_t part) const {
  return part < buffers_.size() ? static_cast<std::uint8_t*>(buffers_[part].data()) + guard_bytes_ : nullptr;
}

void Region::write(const Bytes& bytes) {
  for (std::size_t part = 0; part < buffers_.size(); ++part)
    buffers_[part].upload(bytes.data() + part * bytes_, bytes_, guard_bytes_);
}

Bytes Region::read() const {
  Bytes bytes(bytes_ * buffers_.size());
  for (std::size_t part = 0; part < buffers_.size(); ++part)
    buffers_[part].download(bytes.data() + part * bytes_, bytes_, guard_bytes_);
  return bytes;
}

void Region::poison() {
  for (Buffer& buffer : buffers_) buffer.upload(Bytes(buffer.bytes(), kPoison).data(), buffer.bytes());
}

bool Region::guards_intact() const {
  return std::all_of(buffers_.begin(), buffers_.end(), [&](const Buffer& buffer) {
    Bytes guards(2 * guard_bytes_);
    buffer.download(guards.data(), guard_bytes_);
    buffer.download(guards.data() + guard_bytes_, guard_bytes_, guard_bytes_ + bytes_);
    return is_poison(guards);
  });
}

}  // namespace fleetfft::test
