#include <fmt/ranges.h>

#include <algorithm>

#include "cli/commands/commands.hpp"
#include "cli/jobs/streamed_convolution.hpp"
#include "streaming/layout_axes.hpp"
#include "support/fail.hpp"

namespace fleetfft {
namespace {

struct ConvolveOptions : JobOptions {
  std::string kernel;
  ConvolutionMode mode = ConvolutionMode::full;
  bool correlate = false;
};

// Whether a kernel that has all of the field's axes holds 1D filters along `axis`: one for all signals, or one per
// signal.
bool holds_lines(const Shape& kernel, Shape signals, int axis) {
  Shape for_all(signals.size(), 1);
  signals[axis] = for_all[axis] = kernel[axis];
  return kernel == for_all || kernel == signals;
}

// The shape to which IN is repeated if the kernel is a bank of filters for it, as SciPy broadcasts it.
std::optional<Shape> shape_for_a_bank(Shape signals, const Shape& kernel, const JobOptions& options) {
  const bool is_a_line = signals.size() == 1 && kernel.size() > 1;
  if (!is_a_line && (signals.size() != kernel.size() || options.axes.size() != 1)) return std::nullopt;
  const std::vector<int> axes = options.axes_for(kernel);
  if (is_a_line && !options.axes.empty() && axes != std::vector{static_cast<int>(kernel.size()) - 1})
    refuse("one signal meets a bank of filters along the bank's last axis; leave out --axes, or give --axes -1");
  signals.insert(signals.begin(), kernel.size() - signals.size(), 1);
  Shape repeated = signals;
  for (int axis = 0; axis < std::ssize(kernel); ++axis)
    if (axis != axes.back() && signals[axis] == 1) repeated[axis] = kernel[axis];
  return is_a_line || repeated != signals ? std::optional(repeated) : std::nullopt;
}

class ConvolveJob {
 public:
  ConvolveJob(const Communicator& world, const ConvolveOptions& options)
      : options_(options),
        inputs_(world, options.each, options.input, options.reading),
        kernels_(world, std::nullopt, options.kernel, {.fill_with = options.reading.fill_with}),
        input_(inputs_.first()),
        kernel_(kernels_.first()),
        has_bank_(repeat_for_a_bank()),
        order_(options.axis_order_for(input_)),
        element_{input_.element().domain == Domain::real ? kernel_.element().domain : Domain::complex,
                 options.common.precision.value_or(std::max(input_.element().precision, kernel_.element().precision))},
        axes_(convolved_axes()),
        job_(world, options, {&inputs_, &kernels_}) {}

  void run() {
    job_.run([&] { run_resident(); }, [&] { run_streamed(); });
  }

 private:
  bool repeat_for_a_bank() {
    const std::optional<Shape> shape = shape_for_a_bank(input_.shape(), kernel_.shape(), options_);
    if (shape) inputs_.broadcast_to(*shape);
    return shape.has_value();
  }

  std::vector<int> convolved_axes() const {
    const Shape shape = input_.shape();
    const Shape kernel = kernel_.shape();
    std::vector<int> axes = options_.axes_for(shape, order_);
    const bool has_all_axes = kernel.size() == shape.size();
    if (options_.axes.empty() && has_bank_) axes = {axes.back()};
    if (options_.axes.empty() && kernel == shape &&
        std::any_of(axes.begin(), axes.end() - 1, [&](int axis) { return shape[axis] > 1; }))
      refuse(
          "the kernel {} has the field's whole shape, {}; give --axes {} for one kernel of those axes, or --axes {} "
          "for a filter for each line",
          kernel_.name(), name_of(shape), fmt::join(axes, ","), axes.back());
    if (options_.axes.empty() && (kernel.size() == 1 || (has_all_axes && holds_lines(kernel, shape, axes.back()))))
      axes = {axes.back()};
    if (!has_all_axes && kernel.size() != axes.size())
      refuse(
          "the kernel {} is {}, but the field is {} and is convolved along {}; give the kernel those axes, or all of "
          "the field's, or choose others with --axes",
          kernel_.name(), name_of(kernel), name_of(shape), fmt::join(axes, ","));
    if (has_all_axes && axes.size() == 1 && !holds_lines(kernel, shape, axes.front())) {
      Shape for_each = shape;
      for_each[axes.front()] = kernel[axes.front()];
      refuse(
          "the kernel {} is {}, but the signals are {} along axis {}; give one line of taps, or {} for a filter of {} "
          "each",
          kernel_.name(), name_of(kernel), name_of(shape), axes.front(), name_of(for_each), kernel[axes.front()]);
    }
    if (const auto option = first_strategy_option(options_.plan_options()); option && axes.size() == 1)
      refuse(
          "{} does not apply along one axis, where the ranks exchange nothing and only fleetfft's kernels run; leave "
          "it out",
          *option);
    std::ranges::sort(axes);
    return axes;
  }

  bool kernel_lacks_axes() const { return kernel_.shape().size() < input_.shape().size(); }

  // The kernel's shape, with 1 on the axes of the field that it lacks.
  Shape kernel_shape() const {
    if (!kernel_lacks_axes()) return kernel_.shape();
    Shape shape(input_.shape().size(), 1);
    for (std::size_t own = 0; own < axes_.size(); ++own) shape[axes_[own]] = kernel_.shape()[own];
    return shape;
  }

  ConvolutionShapes shapes() const {
    return {input_.shape(), kernel_shape(), axes_, options_.mode, options_.correlate};
  }

  void read_kernel(const Region& region) {
    job_.read(kernel_, kernel_lacks_axes() ? region.as(with_axes(region.layout, axes_)) : region);
  }

  io::Conventions describe_result(const Shape& shape) const {
    std::vector<double> box = input_.box();  // the box is resized so that the points keep their spacing
    for (std::size_t axis = 0; axis < box.size(); ++axis)
      box[axis] *= static_cast<double>(shape[axis]) / static_cast<double>(input_.shape()[axis]);
    return {.domain = element_.domain,
            .real_shape = shape,
            .box = options_.output.box_for(shape, box, order_),
            .axis_order = order_};
  }

  void run_resident() {
    const Convolver convolver = make_convolver(job_.world(), shapes(), element_, options_.plan_options());
    job_.require_within_limit(convolver.bytes);
    const Layout& field = convolver.field.layout;
    const Layout& result = convolver.result.layout;
    std::vector<Buffer> operands;
    Buffer output;
    job_.world().agree([&] {
      for (const auto* array : {&convolver.field, &convolver.kernel})
        operands.emplace_back(job_.placement().device, array->bytes);
      output = Buffer(job_.placement().device, convolver.result.bytes);
    });
    job_.create_output(describe_result({result.shape, result.shape + result.axes}), element_.precision);
    // The kernel's scale may depend on the snapshot's, so it is read with each.
    job_.pipeline(operands, [&](Index snapshot, const std::vector<Buffer>& buffers) {
      job_.begin_reading(points_in(field) + points_in(convolver.kernel.layout));
      const SharedReader input = inputs_.open(snapshot);
      const ConvolutionConditioning conditioning(job_, *input, kernel_, shapes(), element_);
      read_kernel(job_.region(buffers[1], convolver.kernel.layout, element_));
      job_.read(*input, job_.region(buffers[0], field, element_));
      return [&, input, conditioning, values = buffers[0].data(), taps = buffers[1].data()] {
        job_.begin_computing();
        convolver.apply(values, taps, output.data());
        job_.begin_writing(points_in(result), conditioning.restoration());
        job_.write(job_.region(output, result, element_));
      };
    });
    finish(convolver.summary);
    convolver.close();
  }

  void run_streamed() {
    const StreamedConvolution convolution(job_.streaming(), shapes(), element_, options_.plan_options());
    job_.check_streaming_options();
    job_.create_output(describe_result(convolution.result_shape()), element_.precision);
    job_.for_each_snapshot([&](Index snapshot) {
      job_.begin_reading(convolution.points_to_read());
      const SharedReader input = inputs_.open(snapshot);
      const ConvolutionConditioning conditioning(job_, *input, kernel_, shapes(), element_);
      const HostArray kernel = convolution.load_kernel([&](const Region& part) { read_kernel(part); });
      const HostArray field = convolution.load_field([&](const Region& part) { job_.read(*input, part); });
      job_.begin_computing();
      job_.begin_writing(convolution.points_to_write(), conditioning.restoration());
      convolution.run(field, kernel, [&](const Region& block) { job_.write(block); });
    });
    finish(job_.streaming().summary());
  }

  void finish(const std::string& placement) {
    const std::string kernel = axes_.size() == 1 ? fmt::format("{} taps", kernel_shape()[axes_.front()])
                                                 : fmt::format("a kernel of {} along axes {}", name_of(kernel_.shape()),
                                                               fmt::join(axes_, ","));
    job_.finish(fmt::format("{} {} {} with {}, {}", options_.correlate ? "correlate" : "convolve",
                            name_of(input_.shape()), io::name_of_element(element_), kernel, name_of(options_.mode)),
                placement);
  }

  const ConvolveOptions& options_;
  Series inputs_;
  const Series kernels_;
  const io::FieldReader& input_;  // the first snapshot
  const io::FieldReader& kernel_;
  const bool has_bank_;
  const std::string order_;
  const ElementType element_;
  const std::vector<int> axes_;
  FileJob job_;
};

void run_convolve(const Communicator& world, const ConvolveOptions& options) { ConvolveJob(world, options).run(); }

}  // namespace

void add_convolve_command(CommandLine line) {
  const auto [command, options] =
      line.add(run_convolve, "convolve", "Convolve or correlate with a kernel, along one, two or three axes",
               "mpirun -np 4 fleetfft convolve in.h5:/volume psf.h5 out.h5 --mode same");
  add_input_options(command, options, "The axes to convolve (default: the last for 1D filters, else all)");
  add_required_text(command, "KERNEL", "FIELD", options.kernel,
                    "It has the convolved axes, or all of IN's axes for one kernel per signal, or is a bank of filters "
                    "for one signal");
  add_output_options(command, options.output);
  add_enum_option<ConvolutionMode>(command, "--mode", options.mode, "Which outputs to keep (default: full)");
  add_flag(command, "--correlate", options.correlate, "Correlate: the kernel is reversed and conjugated");
  add_nan_option(command, options);
  add_common_options(command, options.common);
}

}  // namespace fleetfft
