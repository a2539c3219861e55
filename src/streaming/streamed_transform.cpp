#include "streaming/streamed_transform.hpp"

#include <algorithm>

#include "plan/request/problem.hpp"

namespace fleetfft {
namespace {

bool is_idle(const Options& options, std::size_t entry) {
  return !options.kinds.empty() && options.kinds[entry] == Kind::none;
}

// Chooses the longest axis, which lets the first pass use the thinnest slabs. It is never the halved axis, which must
// be transformed first. It is the array's last axis only if there is no other, since the first pass's slabs would then
// have short rows.
std::optional<int> axis_for_second_pass(const Shape& shape, Domain domain, const Options& options) {
  std::vector<int> axes = checked_axes(shape, options.axes);
  bool awaits_halved_axis = domain == Domain::real;
  int transformed = 0;
  for (std::size_t entry = axes.size(); entry-- > 0;) {
    const bool is_halved = awaits_halved_axis && (options.kinds.empty() || options.kinds[entry] == Kind::dft);
    if (is_halved) awaits_halved_axis = false;
    if (!is_idle(options, entry)) ++transformed;
    if (is_halved || is_idle(options, entry)) axes.erase(axes.begin() + static_cast<std::ptrdiff_t>(entry));
  }
  if (transformed < 2) return std::nullopt;
  const auto merit = [&](int axis) { return axis + 1 == std::ssize(shape) ? 0 : shape[axis]; };
  return *std::max_element(axes.begin(), axes.end(), [&](int a, int b) { return merit(a) < merit(b); });
}

// The options of one pass: the per-axis lists keep only the entry of `second_axis`, or only the others that are
// transformed.
Options for_pass(const Shape& shape, Options options, std::optional<int> second_axis, bool is_second) {
  options.axes = checked_axes(shape, options.axes);
  for (auto entry = std::ssize(options.axes); entry-- > 0;) {
    const bool is_needless = is_idle(options, entry) && options.axes.size() > 1;
    if ((options.axes[entry] == second_axis) == is_second && !is_needless) continue;
    const auto drop = [entry](auto&... lists) {
      ((lists.empty() ? lists.end() : lists.erase(lists.begin() + entry)), ...);
    };
    drop(options.axes, options.kinds, options.lengths, options.spectrum_lengths, options.cutoffs);
  }
  return options;
}

}  // namespace

StreamedTransform::StreamedTransform(StreamingContext& context, const Shape& shape, ElementType element,
                                     const Options& options)
    : context_(context),
      second_axis_(axis_for_second_pass(shape, element.domain, options)),
      first_(context, shape, element, for_pass(shape, options, second_axis_, false)) {
  if (second_axis_)
    second_.emplace(context, first_.spectrum().shape, first_.spectrum().element,
                    for_pass(shape, options, second_axis_, true));
  const bool is_copied = second_ && (context.world.size() > 1 || second_->field().shape != spectrum().shape);
  context.require_host_memory(std::max(first_.spectrum().bytes(), spectrum().bytes()) * (is_copied ? 2 : 1));
}

HostArray StreamedTransform::first_pass_forward(const SlabTransfer& read) const {
  HostArray array(context_.world, first_.spectrum().layout, first_.spectrum().element);
  first_.run(Direction::forward, read, [&](const Region& slab) { array.store(slab); });
  return array;
}

void StreamedTransform::second_pass(Direction direction, HostArray& array) const {
  if (!second_) return;
  const bool forward = direction == Direction::forward;
  const TransformSide& from = forward ? second_->field() : second_->spectrum();
  const TransformSide& to = forward ? second_->spectrum() : second_->field();
  array.rearrange(from.layout);
  std::optional<HostArray> resized;
  if (from.shape != to.shape) resized.emplace(context_.world, to.layout, to.element);
  second_->run(
      direction, [&](const Region& slab) { array.load(slab); },
      [&](const Region& slab) {
        (resized ? *resized : array).store(slab);
        if (context_.report) context_.report(points_in(slab.layout));
      });
  if (resized) array = std::move(*resized);
}

void StreamedTransform::first_pass_inverse(HostArray array, const SlabTransfer& write) const {
  array.rearrange(first_.spectrum().layout);
  first_.run(
      Direction::inverse, [&](const Region& slab) { array.load(slab); }, write);
}

Options StreamedTransform::on_the_host(Options options) {
  return {.fields = options.fields,
          .axes = std::move(options.axes),
          .kinds = std::move(options.kinds),
          .norm = options.norm,
          .backend = Backend::host,
          .decomposition = Decomposition::slab};
}

}  // namespace fleetfft
