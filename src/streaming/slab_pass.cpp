#include "streaming/slab_pass.hpp"

#include <algorithm>

#include "plan/blueprint.hpp"
#include "plan/front_end/transform.hpp"
#include "streaming/layout_axes.hpp"
#include "support/fail.hpp"
#include "support/names.hpp"

namespace fleetfft {
namespace {

// Copies reach their full speed well below this size.
constexpr std::size_t kLargestUsefulSlab = std::size_t{1} << 30;

struct SlabPlan {
  SlabPlan(Shape slab_shape, ElementType element, const Options& options)
      : shape(std::move(slab_shape)),
        plan(shape, element.domain, element.precision, options),
        field(plan.make_field()),
        spectrum(plan.make_spectrum()) {}

  Shape shape;
  Plan plan;
  Buffer field;
  Buffer spectrum;
};

}  // namespace

SlabPass::SlabPass(StreamingContext& context, const Shape& shape, ElementType element, Options options)
    : context_(context),
      options_(context.on_own_device(std::move(options))),
      field_{shape, element, {}},
      spectrum_(field_) {
  Shape line_counts = shape;
  for (const int axis : options_.axes) line_counts[axis] = 1;
  lines_ = share_of(line_counts, context.world.rank(), context.world.size());
  context.world.agree([&] {
    const Description line = describe_slab({});
    for (const int axis : options_.axes) spectrum_.shape[axis] = line.spectrum.shape[axis];
    spectrum_.element.domain = line.spectrum_domain;
    lines_per_slab_ = most_lines(line);
  });
  for (TransformSide* side : {&field_, &spectrum_})
    side->layout = dense_layout(box_of(lines_, side->shape), static_cast<int>(shape.size()), options_.fields);
}

Box SlabPass::box_of(Box lines, const Shape& shape) const {
  if (lines.points() == 0) return lines;
  for (const int axis : options_.axes) lines[axis] = {0, shape[axis]};
  return lines;
}

Shape SlabPass::slab_shape(const Box& lines) const {
  const Extents extents = extents_of(box_of(lines, field_.shape));
  return {extents.begin(), extents.begin() + std::ssize(field_.shape)};
}

// Plans for the actual device, whose passes may need more workspace than describe() assumes.
Description SlabPass::describe_slab(const Box& lines) const {
  const auto transform = make_transform({slab_shape(lines), field_.element.domain, field_.element.precision, options_});
  const Strategy strategy = choose_strategy(transform->problem, options_, {context_.placement.device->limits()});
  return Blueprint(*transform, strategy, 0, options_.memory_limit).description;
}

Index SlabPass::most_lines(const Description& line) const {
  const std::size_t room = options_.memory_limit;
  std::size_t count =
      std::max<std::size_t>(1, std::min(room, kLargestUsefulSlab) / (line.field_bytes + line.spectrum_bytes));
  for (;; count /= 2) {
    const Pieces slabs(lines_, 1, count);
    const auto lines = [&](Index index) { return lines_.points() == 0 ? Box{} : slabs[index]; };
    std::size_t needed = 0;
    for (const Index index : {Index{0}, slabs.count() - 1}) {  // the last slab may be thinner, and get other passes
      const Description slab = describe_slab(lines(index));
      needed = std::max(needed, slab.field_bytes + slab.spectrum_bytes + slab.workspace_bytes);
    }
    if (needed <= room) return static_cast<Index>(count);
    if (count == 1)
      fail(Status::out_of_memory, "its thinnest slab, {}, needs {}", name_of(slab_shape(lines(0))),
           name_of_bytes(static_cast<double>(needed)));
  }
}

void SlabPass::run(Direction direction, const SlabTransfer& load, const SlabTransfer& store) const {
  const Communicator& world = context_.world;
  const bool forward = direction == Direction::forward;
  Options options = options_;
  options.directions = forward ? Directions::forward : Directions::inverse;
  const Pieces slabs(lines_, 1, lines_per_slab_);
  const auto rounds = static_cast<Index>(world.reduce_all(static_cast<double>(slabs.count()), MPI_MAX));
  const Buffer nothing;
  std::optional<SlabPlan> slab;
  for (Index round = 0; round < rounds; ++round) {
    const bool has_slab = round < slabs.count();
    world.agree([&] {
      if (has_slab && (!slab || slab->shape != slab_shape(slabs[round])))
        slab.emplace(slab_shape(slabs[round]), field_.element, options);
    });
    const auto region = [&](bool is_spectrum) {
      const TransformSide& side = is_spectrum ? spectrum_ : field_;
      Layout layout = !has_slab ? side.layout : is_spectrum ? slab->plan.spectrum_layout() : slab->plan.field_layout();
      layout.box = has_slab ? box_of(slabs[round], side.shape) : kNoPoints;
      return Region{context_.staging,
                    !has_slab     ? nothing
                    : is_spectrum ? slab->spectrum
                                  : slab->field,
                    layout, side.element};
    };
    load(region(!forward));
    world.agree([&] {
      if (!has_slab) return;
      if (forward)
        slab->plan.forward(slab->field.data(), slab->spectrum.data());
      else
        slab->plan.inverse(slab->spectrum.data(), slab->field.data());
      slab->plan.synchronize();
    });
    store(region(forward));
  }
}

}  // namespace fleetfft
