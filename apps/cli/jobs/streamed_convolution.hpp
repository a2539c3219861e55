#pragma once

#include "cli/jobs/convolver.hpp"

namespace fleetfft {

// A convolution of a field that the GPUs cannot hold, by overlap-save. Each rank takes a slab of the result, and keeps
// the part of the field that it depends on in host memory. A block of the result is then a `valid` convolution on the
// device. All calls except the accessors are collective.
class StreamedConvolution {
 public:
  // Throws out_of_memory if the GPU cannot hold the kernel, or the host cannot hold the field.
  StreamedConvolution(StreamingContext& context, const ConvolutionShapes& shapes, ElementType element,
                      const Options& options);

  const Shape& result_shape() const { return result_shape_; }
  Index points_to_read() const { return share(shapes_.field).points() + share(shapes_.kernel).points(); }
  Index points_to_write() const { return share(result_shape_).points(); }

  // Each reads every point once, on one of the ranks.
  HostArray load_field(const SlabTransfer& read) const;
  HostArray load_kernel(const SlabTransfer& read) const;
  void run(const HostArray& field, const HostArray& kernel, const SlabTransfer& write) const;

 private:
  Box share(const Shape& shape) const { return share_of(shape, context_.world.rank(), context_.world.size()); }
  HostArray host_array(const Box& box) const;
  // What a block of the result depends on. The field's box may reach beyond the field.
  Box field_box(Box block) const;
  Box kernel_box(Box block) const;
  Convolver plan(const Box& block) const;
  bool fits(const Box& block) const;

  StreamingContext& context_;
  ConvolutionShapes shapes_;
  ElementType element_;
  Options options_;
  Communicator alone_{MPI_COMM_SELF};
  Shape result_shape_;
  Shape lags_;  // by axis: how far the first input of a point lies before that point
  std::size_t block_points_ = 1;
};

}  // namespace fleetfft
