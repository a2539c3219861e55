#include "cli/jobs/convolver.hpp"

#include "fleetfft/convolution.hpp"
#include "fleetfft/solvers.hpp"

namespace fleetfft {
namespace {

Convolver along_lines(const Communicator& ranks, const ConvolutionShapes& shapes, ElementType element,
                      const Options& options) {
  const Index taps = shapes.kernel[shapes.axes.front()];
  const auto plan =
      std::make_shared<Convolution>(ranks.handle(), shapes.field, taps, element.domain, element.precision,
                                    ConvolutionOptions{.mode = shapes.mode,
                                                       .correlate = shapes.correlate,
                                                       .axis = shapes.axes.front(),
                                                       .filter_per_signal = points_of(shapes.kernel) != taps,
                                                       .backend = options.backend,
                                                       .device = options.device});
  const auto apply = [&ranks, plan](const void* signals, const void* filters, void* result) {
    ranks.agree([&] {  // the ranks exchange nothing, so one may fail alone
      plan->set_filters(filters);
      plan->apply(signals, result);
      plan->synchronize();
    });
  };
  const ConvolutionDescription& sizes = plan->description();
  return {{sizes.signals, sizes.signal_bytes},
          {sizes.filters, sizes.filter_bytes},
          {sizes.result, sizes.result_bytes},
          sizes.signal_bytes + sizes.filter_bytes + sizes.result_bytes + sizes.workspace_bytes,
          plan->summary(),
          apply,
          [] {}};
}

Convolver along_axes(const Communicator& ranks, const ConvolutionShapes& shapes, ElementType element,
                     const Options& options) {
  const auto plan =
      std::make_shared<FieldConvolution>(ranks.handle(), shapes.field, shapes.kernel, element.domain, element.precision,
                                         FieldConvolutionOptions{shapes.mode, shapes.correlate, shapes.axes}, options);
  const auto apply = [&ranks, plan](const void* field, const void* kernel, void* result) {
    plan->set_kernel(kernel);
    plan->apply(field, result);
    ranks.agree([&] { plan->synchronize(); });
  };
  const OperatorDescription& sizes = plan->convolution().description();
  const OperatorDescription& kernel = plan->kernel_transform().description();
  return {{sizes.input, sizes.input_bytes},
          {kernel.input, kernel.input_bytes},
          {sizes.output, sizes.output_bytes},
          sizes.input_bytes + sizes.output_bytes + sizes.stored_bytes + sizes.workspace_bytes + kernel.input_bytes +
              kernel.workspace_bytes,
          plan->convolution().summary(),
          apply,
          [plan] { plan->close(); }};
}

}  // namespace

Convolver make_convolver(const Communicator& ranks, const ConvolutionShapes& shapes, ElementType element,
                         const Options& options) {
  return (shapes.axes.size() == 1 ? along_lines : along_axes)(ranks, shapes, element, options);
}

}  // namespace fleetfft
