#include "geometry/box.hpp"

#include <algorithm>

namespace fleetfft {

Range split(Index length, int parts, int part) {
  const auto start = [&](Index index) { return length / parts * index + (length % parts * index + parts - 1) / parts; };
  return {start(part), start(part + 1)};
}

Box whole_box(const Extents& shape) {
  Box box;
  for (int axis = 0; axis < kMaxAxes; ++axis) box[axis] = {0, shape[axis]};
  return box;
}

Extents extents_of(const Box& box) {
  Extents extents{};
  for (int axis = 0; axis < kMaxAxes; ++axis) extents[axis] = box[axis].size();
  return extents;
}

Box intersect(const Box& a, const Box& b) {
  Box common;
  for (int axis = 0; axis < kMaxAxes; ++axis) {
    const Index begin = std::max(a[axis].begin, b[axis].begin);
    common[axis] = {begin, std::max(begin, std::min(a[axis].end, b[axis].end))};
  }
  return common;
}

bool is_rows(const Extents& shape, int axis) { return dense_strides(shape)[axis] == 1; }

Strides dense_strides(const Extents& extents) {
  Strides strides{};
  Index stride = 1;
  for (int axis = kMaxAxes - 1; axis >= 0; --axis) {
    strides[axis] = stride;
    stride *= extents[axis];
  }
  return strides;
}

Index span_of(const Extents& extents, const Strides& strides) {
  Index span = 1;
  for (int axis = 0; axis < kMaxAxes; ++axis) {
    if (extents[axis] == 0) return 0;
    span += (extents[axis] - 1) * strides[axis];
  }
  return span;
}

Index offset_in(const Box& whole, const Strides& strides, const Box& part) {
  Index offset = 0;
  for (int axis = 0; axis < kMaxAxes; ++axis) offset += (part[axis].begin - whole[axis].begin) * strides[axis];
  return offset;
}

}  // namespace fleetfft
