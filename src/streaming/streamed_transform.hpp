#pragma once

#include "streaming/host_array.hpp"
#include "streaming/slab_pass.hpp"

namespace fleetfft {

// A distributed transform of a field that the GPUs cannot hold. Going forward, the first pass gets slabs of the field
// from a callback, and transforms all axes but one. The second pass takes slabs of that result from host memory, and
// transforms the remaining axis. The inverse runs the two in the opposite order. So host memory holds the spectrum, but
// need never hold the field. Of the options, those on decomposition, transport, placement and memory are not used. All
// calls except the accessors are collective.
class StreamedTransform {
 public:
  // Throws out_of_memory if the GPU cannot hold a slab, or the host cannot hold the spectrum.
  StreamedTransform(StreamingContext& context, const Shape& shape, ElementType element, const Options& options);

  const TransformSide& field() const { return first_.field(); }
  const TransformSide& spectrum() const { return (second_ ? *second_ : first_).spectrum(); }
  // The points that one second pass reports as progress on this rank.
  Index second_pass_points() const { return second_ ? points_in(second_->spectrum().layout) : 0; }
  std::string summary() const { return context_.summary(); }

  HostArray first_pass_forward(const SlabTransfer& read) const;
  // Transforms the remaining axis, in either direction. `array` may get another layout.
  void second_pass(Direction direction, HostArray& array) const;
  void first_pass_inverse(HostArray array, const SlabTransfer& write) const;

  // The options for a host plan that works on the whole spectrum in host memory, for what a ModePass cannot do.
  static Options on_the_host(Options options);

 private:
  StreamingContext& context_;
  std::optional<int> second_axis_;
  SlabPass first_;
  std::optional<SlabPass> second_;  // absent if only one axis is transformed
};

}  // namespace fleetfft
