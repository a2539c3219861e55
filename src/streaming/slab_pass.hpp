// One pass of a streamed transform: each rank moves its lines through the device, a slab at a time.
#pragma once

#include "streaming/context.hpp"

namespace fleetfft {

// The field or the spectrum of a transform: its global shape, and the layout of this rank's part in host memory.
struct TransformSide {
  Shape shape;
  ElementType element;
  Layout layout;

  double bytes() const { return static_cast<double>(points_in(layout)) * static_cast<double>(element.bytes()); }
};

// Transforms some axes of an array, one slab at a time. Only the other axes are divided among ranks and slabs.
class SlabPass {
 public:
  // Collective. `options.axes` lists the axes to transform. Throws out_of_memory if not even the thinnest slab fits.
  SlabPass(StreamingContext& context, const Shape& shape, ElementType element, Options options);

  const TransformSide& field() const { return field_; }
  const TransformSide& spectrum() const { return spectrum_; }
  // Collective.
  void run(Direction direction, const SlabTransfer& load, const SlabTransfer& store) const;

 private:
  // `lines` is a box of lines: it has one point on each transformed axis, which stands for that whole axis.
  Shape slab_shape(const Box& lines) const;
  Box box_of(Box lines, const Shape& shape) const;
  Description describe_slab(const Box& lines) const;
  Index most_lines(const Description& line) const;

  StreamingContext& context_;
  Options options_;
  Box lines_;
  TransformSide field_;
  TransformSide spectrum_;
  Index lines_per_slab_ = 1;
};

}  // namespace fleetfft
