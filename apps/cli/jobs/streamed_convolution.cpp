#include "cli/jobs/streamed_convolution.hpp"

#include <algorithm>

#include "plan/request/problem.hpp"
#include "streaming/layout_axes.hpp"
#include "support/fail.hpp"
#include "support/names.hpp"

namespace fleetfft {

StreamedConvolution::StreamedConvolution(StreamingContext& context, const ConvolutionShapes& shapes,
                                         ElementType element, const Options& options)
    : context_(context),
      shapes_(shapes),
      element_(element),
      options_(context.on_own_device(options)),
      result_shape_(shapes.field),
      lags_(shapes.field.size()) {
  options_.overwrite_input = false;
  for (const int axis : shapes.axes) {
    const ConvolutionWindow window = convolution_window(shapes.mode, shapes.field[axis], shapes.kernel[axis]);
    result_shape_[axis] = window.outputs;
    const bool looks_ahead = shapes.mode == ConvolutionMode::circular && shapes.correlate;
    lags_[axis] = looks_ahead ? 0 : shapes.kernel[axis] - 1 - window.first;
  }
  const Box own = share(result_shape_);
  context.require_host_memory(
      static_cast<double>(element.bytes()) *
      static_cast<double>(points_to_read() + field_box(own).points() + kernel_box(own).points()));
  context.world.agree([&] {
    constexpr std::size_t kArrays = 6;  // the field, the result, and padded spectra
    block_points_ =
        std::clamp<std::size_t>(options_.memory_limit / kArrays / element.bytes(), 1, std::max<Index>(1, own.points()));
    for (; own.points() > 0; block_points_ /= 2) {
      const Pieces blocks(own, 1, block_points_);
      if (fits(blocks[0]) && fits(blocks[blocks.count() - 1])) break;
      // Each block reads the kernel's reach again, so smaller ones would take for ever.
      if (block_points_ == 1 || 16 * blocks[0].points() < kernel_box(blocks[0]).points())
        fail(Status::out_of_memory, "a kernel of {} leaves no room for the field", name_of(shapes.kernel));
    }
  });
}

Box StreamedConvolution::field_box(Box block) const {
  if (block.points() == 0) return block;
  for (const int axis : shapes_.axes)
    block[axis] = {block[axis].begin - lags_[axis], block[axis].end - lags_[axis] + shapes_.kernel[axis] - 1};
  return block;
}

Box StreamedConvolution::kernel_box(Box block) const {
  if (block.points() == 0) return block;
  for (int axis = 0; axis < std::ssize(shapes_.kernel); ++axis)
    if (shapes_.kernel[axis] == 1 || std::ranges::count(shapes_.axes, axis) != 0)
      block[axis] = {0, shapes_.kernel[axis]};
  return block;
}

Convolver StreamedConvolution::plan(const Box& block) const {
  const auto shape_of = [&](const Box& box) {
    const Extents extents = extents_of(box);
    return Shape(extents.begin(), extents.begin() + std::ssize(shapes_.field));
  };
  return make_convolver(alone_,
                        {shape_of(field_box(block)), shape_of(kernel_box(block)), shapes_.axes, ConvolutionMode::valid,
                         shapes_.correlate},
                        element_, options_);
}

bool StreamedConvolution::fits(const Box& block) const {
  if (2 * field_box(block).points() * element_.bytes() > options_.memory_limit) return false;  // without compiling
  try {
    return plan(block).bytes <= options_.memory_limit;
  } catch (const Error& error) {
    if (error.status() != Status::out_of_memory) throw;
    return false;
  }
}

HostArray StreamedConvolution::host_array(const Box& box) const {
  return {context_.world, dense_layout(box, static_cast<int>(shapes_.field.size()), 1), element_};
}

HostArray StreamedConvolution::load_field(const SlabTransfer& read) const {
  const HostArray own = host_array(share(shapes_.field));
  read(own.region());
  HostArray padded = host_array(field_box(share(result_shape_)));
  padded.clear();
  // A circular convolution also takes the field's periodic images on one side.
  const std::size_t periodic_axes = shapes_.mode == ConvolutionMode::circular ? shapes_.axes.size() : 0;
  for (unsigned image = 0; image < 1U << periodic_axes; ++image) {
    Extents shift{};
    for (std::size_t entry = 0; entry < periodic_axes; ++entry)
      if (const int axis = shapes_.axes[entry]; (image >> entry & 1) != 0)
        shift[axis] = shapes_.correlate ? shapes_.field[axis] : -shapes_.field[axis];
    padded.take(own, shift);
  }
  return padded;
}

HostArray StreamedConvolution::load_kernel(const SlabTransfer& read) const {
  const HostArray own = host_array(share(shapes_.kernel));
  read(own.region());
  HostArray needed = host_array(kernel_box(share(result_shape_)));
  needed.take(own);
  return needed;
}

void StreamedConvolution::run(const HostArray& field, const HostArray& kernel, const SlabTransfer& write) const {
  const Communicator& world = context_.world;
  const Pieces blocks(share(result_shape_), 1, block_points_);
  const auto rounds = static_cast<Index>(world.reduce_all(static_cast<double>(blocks.count()), MPI_MAX));
  Convolver convolver;
  std::array<Buffer, 3> buffers;
  const auto region = [&](int array, Layout layout, const Box& box) {
    if (box.points() == 0) layout = field.layout();
    layout.box = box;
    return Region{context_.staging, buffers.at(array), layout, element_};
  };
  for (Index round = 0; round < rounds; ++round) {
    const Box block = round < blocks.count() ? blocks[round] : kNoPoints;
    world.agree([&] {
      if (block.points() == 0 || (round > 0 && extents_of(block) == extents_of(blocks[round - 1]))) return;
      convolver = {};
      buffers = {};
      convolver = plan(block);
      for (auto buffer = buffers.begin(); const auto* array : {&convolver.field, &convolver.kernel, &convolver.result})
        *buffer++ = Buffer(context_.placement.device, array->bytes);
    });
    field.load(region(0, convolver.field.layout, field_box(block)));
    kernel.load(region(1, convolver.kernel.layout, kernel_box(block)));
    world.agree([&] {
      if (block.points() > 0) convolver.apply(buffers[0].data(), buffers[1].data(), buffers[2].data());
    });
    write(region(2, convolver.result.layout, block));
  }
}

}  // namespace fleetfft
