#include "cli/jobs/gaussian_field.hpp"

#include <cmath>

#include "cli/jobs/file_job.hpp"
#include "cli/jobs/patterns.hpp"
#include "streaming/layout_axes.hpp"
#include "support/fail.hpp"

namespace fleetfft {
namespace {

// A line gets a leading axis of length 1, because an operator on several ranks needs two axes.
ModeGrid grid_of(const io::Conventions& field) {
  const Shape& shape = field.real_shape;
  if (shape.size() > 3) refuse("gaussian needs 1 to 3 axes, and the shape {} has {}", name_of(shape), shape.size());
  if (shape.size() == 1) return {{1, shape[0]}, {1, field.box[0]}, " x"};
  return {shape, field.box, std::string("xyz").substr(0, shape.size())};
}

// White noise of variance 1 has the power of a cell's volume.
Multiplier root_of(Formula power, const ModeGrid& grid, const io::Conventions& field) {
  if (power.results.size() != 2 || power.constant_in(power.results[1]) != 0.0)
    refuse("--power must be one real expression");
  double scale = 1;
  for (std::size_t axis = 0; axis < field.box.size(); ++axis)
    scale *= std::sqrt(static_cast<double>(field.real_shape[axis]) / field.box[axis]);
  power.results[0] = power.call("*", {power.call("sqrt", {power.results[0]}), power.constant(scale)});
  Multiplier root(std::move(power), grid, "the square root of P(k)", 0);
  if (field.domain == Domain::real && root.asymmetric_mode())
    refuse("a real field has the same power at k and -k, but --power differs at {}; give --complex",
           *root.asymmetric_mode());
  return root;
}

class GaussianJob {
 public:
  GaussianJob(const Communicator& world, const JobOptions& options, const io::Conventions& field, ElementType element,
              const ExpressionOptions& power, std::uint64_t seed)
      : field_(field),
        element_(element),
        grid_(grid_of(field)),
        root_(root_of(power.parse(world, grid_, Interpolation::log, "power"), grid_, field)),
        exponent_(scaling_exponent(element.precision, 1, root_.gain())),
        noise_(white_noise_pattern(field.real_shape, element, seed, std::ldexp(1.0, exponent_.value_or(0)))),
        plan_options_(options.plan_options()),
        job_(world, options, {}) {
    if (field.real_shape.size() == 1) plan_options_.axes = {1};
  }

  void run() {
    job_.run([&] { run_resident(); }, [&] { run_streamed(); });
  }

 private:
  Region as_stored(const Region& region) const {
    return field_.real_shape.size() == 1 ? region.as(with_axes(region.layout, {1})) : region;
  }

  void create_output() {
    job_.create_output(field_, element_.precision,
                       {"check that P(k) is finite and not negative at every mode, or scale it down", "scale P(k) up"});
  }

  void run_resident() {
    Operator colour(job_.world().handle(), grid_.shape, element_.domain, element_.precision, {root_.step(1)}, {},
                    plan_options_);
    const Layout& layout = colour.description().input;
    Buffer values;
    job_.world().agree([&] { values = colour.make_input(); });
    create_output();
    const Region region = as_stored(job_.region(values, layout, element_));
    job_.for_each_snapshot([&](Index /*the only one*/) {
      job_.begin_computing(points_in(layout));
      job_.fill(region, noise_);
      colour(values.data(), values.data());
      job_.world().agree([&] { colour.synchronize(); });
      job_.begin_writing(points_in(layout), {.exponent = exponent_});
      job_.write(region);
    });
    finish(colour.summary());
    colour.close();
  }

  void run_streamed() {
    const StreamedTransform transform = job_.plan_streaming(grid_.shape, element_, plan_options_);
    const ModePass colour(job_.streaming(), grid_.shape, element_, plan_options_, std::vector{root_.step(1)});
    create_output();
    const Index points = points_in(transform.field().layout);
    job_.for_each_snapshot([&](Index /*the only one*/) {
      job_.begin_computing(points + 2 * transform.second_pass_points());
      HostArray modes = transform.first_pass_forward([&](const Region& slab) { job_.fill(as_stored(slab), noise_); });
      transform.second_pass(Direction::forward, modes);
      colour.apply(modes);
      transform.second_pass(Direction::inverse, modes);
      job_.begin_writing(points, {.exponent = exponent_});
      transform.first_pass_inverse(std::move(modes), [&](const Region& slab) { job_.write(as_stored(slab)); });
    });
    finish(transform.summary());
  }

  void finish(const std::string& placement) {
    job_.finish(fmt::format("generate gaussian {} {}", name_of(field_.real_shape), io::name_of_element(element_)),
                placement);
  }

  const io::Conventions& field_;
  const ElementType element_;
  const ModeGrid grid_;
  const Multiplier root_;
  const std::optional<int> exponent_;
  const PieceSource noise_;
  Options plan_options_;
  FileJob job_;
};

}  // namespace

void write_gaussian_field(const Communicator& world, const JobOptions& options, const io::Conventions& field,
                          ElementType element, const ExpressionOptions& power, std::uint64_t seed) {
  if (element.precision == Precision::f16) refuse("gaussian computes in f32 or f64, and --precision is f16");
  io::require_addressable(field.real_shape, element, "the field");
  GaussianJob(world, options, field, element, power, seed).run();
}

}  // namespace fleetfft
