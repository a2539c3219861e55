// The jobs whose result has another shape than their field: resampling and linear convolution.
#include <algorithm>
#include <numbers>

#include "fleetfft/solvers.hpp"
#include "plan/lengths.hpp"
#include "plan/problem.hpp"
#include "support/fail.hpp"
#include "support/names.hpp"

namespace fleetfft {

Operator make_resampler(Ranks ranks, const Shape& shape, const Shape& new_shape, Domain domain, Precision precision,
                        Options options) {
  if (new_shape.size() != shape.size())
    refuse("the new shape {} needs as many axes as {}", name_of(new_shape), name_of(shape));
  options = for_all_modes(options);
  options.norm = Norm::forward;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const bool changes = shape[axis] != new_shape[axis];
    options.kinds.push_back(changes ? Kind::dft : Kind::none);
    options.cutoffs.push_back(changes ? std::max<Index>(std::min(shape[axis], new_shape[axis]), 0) / 2 : -1);
  }
  return {ranks, shape, domain, precision, {}, {.output_shape = new_shape}, options};
}

struct FieldConvolution::Design {
  Design(const Shape& field, const Shape& kernel, const FieldConvolutionOptions& wanted, const Options& common)
      : shape(field), kernel_shape(kernel), result_shape(field), options(for_all_modes(common)), product(stored()) {
    if (kernel.size() != field.size())
      refuse("the kernel {} needs as many axes as the field {}", name_of(kernel), name_of(field));
    const std::vector<int> axes = checked_axes(field, wanted.axes);
    options.lengths = field;
    product.conjugates = wanted.correlate;
    shifts.resize(field.size());
    for (int axis = 0; axis < std::ssize(field); ++axis) {
      const bool is_listed = std::ranges::count(axes, axis) != 0;
      if (!is_listed && kernel[axis] != field[axis] && kernel[axis] != 1)
        refuse("axis {} is not convolved, so the kernel's length {} there must be 1 or the field's {}", axis,
               kernel[axis], field[axis]);
      options.kinds.push_back(is_listed || kernel[axis] != field[axis] ? Kind::dft : Kind::none);
      if (options.kinds.back() == Kind::dft) add_axis(axis, wanted);
    }
  }

  // The transform is just long enough that nothing wraps round into the outputs that are kept.
  void add_axis(int axis, const FieldConvolutionOptions& wanted) {
    const ConvolutionWindow window = convolution_window(wanted.mode, shape[axis], kernel_shape[axis]);
    result_shape[axis] = window.outputs;
    if (wanted.mode == ConvolutionMode::circular) return;
    const Index least = std::max(
        {window.first + window.outputs, shape[axis] + kernel_shape[axis] - 1 - window.first, kernel_shape[axis]});
    options.lengths[axis] = least == 1 ? 1 : 2 * next_seven_smooth((least + 1) / 2);
    shifts[axis] = wanted.correlate ? kernel_shape[axis] - 1 - window.first : window.first;
  }

  // Moves the kernel so that the first output that is kept comes first.
  Pointwise phases(const Layout& modes) const {
    std::vector<std::vector<std::complex<double>>> vectors(shape.size());
    for (int axis = 0; axis < modes.axes; ++axis) {
      const Index length = options.lengths[axis];
      for (Index mode = 0; shifts[axis] != 0 && mode < modes.shape[axis]; ++mode)
        vectors[axis].push_back(std::polar(
            1.0,
            2 * std::numbers::pi * static_cast<double>(mode * shifts[axis] % length) / static_cast<double>(length)));
    }
    return separable(vectors);
  }

  Options kernel_options(const Operator& convolution) const {
    return {.kinds = options.kinds,
            .lengths = options.lengths,
            .spectrum = {.box = convolution.description().stored.box},
            .backend = convolution.backend(),
            .transport = options.transport,
            .deadline_seconds = options.deadline_seconds,
            .device = convolution.device()};
  }

  Shape shape;
  Shape kernel_shape;
  Shape result_shape;
  Options options;
  Pointwise product;
  Shape shifts;
};

FieldConvolution::FieldConvolution(Ranks ranks, const Shape& shape, const Shape& kernel_shape, Domain domain,
                                   Precision precision, const FieldConvolutionOptions& convolution,
                                   const Options& options)
    : FieldConvolution(ranks, domain, precision, Design(shape, kernel_shape, convolution, options)) {}

FieldConvolution::FieldConvolution(Ranks ranks, Domain domain, Precision precision, const Design& design)
    : convolution_(ranks, design.shape, domain, precision, {design.product},
                   {.output_shape = design.result_shape == design.shape ? Shape() : design.result_shape},
                   design.options),
      kernel_transform_(ranks, design.kernel_shape, domain, precision,
                        {design.phases(convolution_.description().stored)}, {.output = Basis::spectrum},
                        design.kernel_options(convolution_)),
      spectrum_(kernel_transform_.make_output()) {}

void FieldConvolution::set_kernel(const void* kernel, Stream stream) {
  kernel_transform_(kernel, spectrum_.data(), stream);
  convolution_.set_stored(spectrum_.data());
  has_kernel_ = true;
}

void FieldConvolution::apply(const void* field, void* result, Stream stream) {
  if (!has_kernel_) refuse("the convolution has no kernel yet: call set_kernel() first");
  convolution_(field, result, stream);
}

void FieldConvolution::close() {
  kernel_transform_.close();
  convolution_.close();
}

}  // namespace fleetfft
