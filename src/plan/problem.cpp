#include "plan/problem.hpp"

#include <algorithm>
#include <cmath>

#include "support/fail.hpp"
#include "support/names.hpp"

namespace fleetfft {
namespace {

constexpr Index kLongestAxis = Index{1} << 30;
constexpr double kMostPoints = 0x1p56;  // so that byte counts fit 63 bits
constexpr Index kLongestTransform = 8192;

void check_shape(const Shape& shape, Index fields) {
  if (fields < 1) refuse("the number of fields is {}; it must be at least 1", fields);
  const std::size_t most_axes = kMaxAxes - (fields > 1 ? 1 : 0);
  if (shape.empty() || shape.size() > most_axes)
    refuse("the shape has {} axes; it must have 1 to {}{}", shape.size(), most_axes,
           fields > 1 ? " when there are several fields" : "");
  auto points = static_cast<double>(fields);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] < 1 || shape[axis] > kLongestAxis)
      refuse("axis {} of {} has length {}; it must be 1 to {}", axis, name_of(shape), shape[axis], kLongestAxis);
    points *= static_cast<double>(shape[axis]);
  }
  if (points > kMostPoints) refuse("{} has {:.3g} points; the limit is 2^56", name_of(shape), points);
}

// In the caller's order, whose last one a real transform halves.
std::vector<int> checked_axes(const Shape& shape, const std::vector<int>& given) {
  const int count = static_cast<int>(shape.size());
  std::vector<int> axes;
  for (int axis = 0; given.empty() && axis < count; ++axis) axes.push_back(axis);
  for (const int axis : given) {
    if (axis < -count || axis >= count) refuse("axis {} is out of range: {} has {} axes", axis, name_of(shape), count);
    const int index = (axis + count) % count;
    if (std::count(axes.begin(), axes.end(), index) != 0) refuse("axis {} is repeated", index);
    axes.push_back(index);
  }
  return axes;
}

void check_length(int axis, Index length) {
  Index rest = length;
  for (const int prime : {2, 3, 5, 7})
    while (rest % prime == 0) rest /= prime;
  if (rest != 1 || length > kLongestTransform)
    refuse("axis {} has length {}; transformed lengths must be products of 2, 3, 5 and 7, up to {}", axis, length,
           kLongestTransform);
}

}  // namespace

Index Problem::points() const {
  Index product = 1;
  for (const int axis : transformed) product *= shape[axis];
  return product;
}

double Problem::scale(Direction direction) const {
  const auto count = static_cast<long double>(points());
  if (norm == Norm::ortho) return static_cast<double>(1 / std::sqrt(count));
  const Norm scaled = direction == Direction::forward ? Norm::forward : Norm::backward;
  return norm == scaled ? static_cast<double>(1 / count) : 1;
}

std::string Problem::name() const {
  return fmt::format("{}{} {} {}", first_axis == 0 ? "" : fmt::format("{} fields of ", shape[0]),
                     name_of(Shape(shape.begin() + first_axis, shape.begin() + axes)),
                     name_of(real_axis < 0 ? Domain::complex : Domain::real), name_of(precision));
}

Problem make_problem(const Shape& shape, Domain domain, Precision precision, const Options& options) {
  check_shape(shape, options.fields);
  Problem problem;
  problem.first_axis = options.fields > 1 ? 1 : 0;
  problem.axes = problem.first_axis + static_cast<int>(shape.size());
  problem.shape[0] = options.fields;
  std::copy(shape.begin(), shape.end(), problem.shape.begin() + problem.first_axis);
  for (const int axis : checked_axes(shape, options.axes)) {
    check_length(axis, shape[axis]);
    problem.transformed.push_back(problem.first_axis + axis);
  }
  if (domain == Domain::real) problem.real_axis = problem.transformed.back();
  std::sort(problem.transformed.begin(), problem.transformed.end());
  problem.precision = precision;
  problem.norm = options.norm;
  problem.in_place = options.in_place;
  problem.overwrite_input = options.overwrite_input && !options.in_place;
  problem.spectrum_boxes = options.spectrum_boxes;
  return problem;
}

}  // namespace fleetfft
