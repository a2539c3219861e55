#include "io/staging.hpp"

#include <cstring>
#include <utility>

namespace fleetfft::io {

std::size_t Staging::first_byte(const Box& piece) const {
  const auto local = [&](int axis) { return piece[axis].begin - layout_.box[axis].begin; };
  return layout_.offset(local(0), local(1), local(2), local(3)) * element_bytes_;
}

std::size_t Staging::spanned_bytes(const Box& piece) const {
  const auto last = [&](int axis) { return piece[axis].size() - 1; };
  return (layout_.offset(last(0), last(1), last(2), last(3)) - layout_.origin + 1) * element_bytes_;
}

// Calls copy(dense offset, padded offset, bytes) for each run of the piece that has no padding inside.
template <class Copy>
void Staging::for_each_run(const Box& piece, Copy copy) const {
  Index runs[kMaxAxes];
  for (int axis = 0; axis < kMaxAxes; ++axis) runs[axis] = piece[axis].size();
  Index run = 1;
  for (int axis = kMaxAxes - 1; axis >= 0 && (runs[axis] == 1 || layout_.strides[axis] == run); --axis)
    run *= std::exchange(runs[axis], 1);

  const std::size_t run_bytes = run * element_bytes_;
  std::size_t dense = 0;
  for (Index i = 0; i < runs[0]; ++i)
    for (Index j = 0; j < runs[1]; ++j)
      for (Index k = 0; k < runs[2]; ++k)
        for (Index l = 0; l < runs[3]; ++l, dense += run_bytes)
          copy(dense, (layout_.offset(i, j, k, l) - layout_.origin) * element_bytes_, run_bytes);
}

void Staging::upload(const Box& piece, const void* dense) {
  const std::size_t span = spanned_bytes(piece);
  if (span == piece.points() * element_bytes_) return buffer_.upload(dense, span, first_byte(piece));
  padded_.resize(span);
  for_each_run(piece, [&](std::size_t from, std::size_t to, std::size_t bytes) {
    std::memcpy(&padded_[to], static_cast<const std::byte*>(dense) + from, bytes);
  });
  buffer_.upload(padded_.data(), span, first_byte(piece));
}

void Staging::download(const Box& piece, void* dense) {
  const std::size_t span = spanned_bytes(piece);
  if (span == piece.points() * element_bytes_) return buffer_.download(dense, span, first_byte(piece));
  padded_.resize(span);
  buffer_.download(padded_.data(), span, first_byte(piece));
  for_each_run(piece, [&](std::size_t to, std::size_t from, std::size_t bytes) {
    std::memcpy(static_cast<std::byte*>(dense) + to, &padded_[from], bytes);
  });
}

}  // namespace fleetfft::io
